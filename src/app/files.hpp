#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "lazaret/error.hpp"

namespace lazaret::app {

/// All of a file, or of standard input for `-`.
[[nodiscard]] Result<std::string> read_input(const std::string& path);

/// A new file that only its owner can read. It is deleted unless it is given its final name.
class DraftFile {
 public:
  /// Its name is `prefix` and six letters, then `suffix`.
  [[nodiscard]] static Result<std::unique_ptr<DraftFile>> create(const std::string& prefix,
                                                                 const std::string& suffix = {});

  DraftFile(std::string path, std::FILE* file) : path_(std::move(path)), file_(file) {}
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] Result<> write(std::string_view bytes);
  [[nodiscard]] Result<> sync();

  /// Syncs it and renames it, so that a file of that name is always whole.
  [[nodiscard]] Result<> publish(const std::string& name);

 private:
  std::string path_;
  std::FILE* file_;
};

}  // namespace lazaret::app

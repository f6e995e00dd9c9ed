#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <utility>

#include "lazaret/error.hpp"

namespace lazaret::handlers {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// A shell command in a process group of its own. The group cannot outlive this object, or this process.
class Process {
 public:
  Process() = default;
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { end(); }

  struct Pipes {
    Descriptor input;   ///< Writes to its standard input.
    Descriptor output;  ///< Reads its standard output.
  };

  [[nodiscard]] Result<Pipes> spawn(const std::string& command);

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] bool has_exited() const;

  /// Of it and its descendants.
  [[nodiscard]] std::uint64_t resident_bytes() const;

  void kill() const;

  /// Kills what is left of the group, and says how the process ended: "exited with 1".
  std::string end();

 private:
  pid_t pid_ = 0;
  Descriptor lifeline_;
};

/// The bytes that were written to a pipe and not yet read.
[[nodiscard]] std::size_t unread_bytes(int pipe);

}  // namespace lazaret::handlers

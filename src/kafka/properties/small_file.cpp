#include "kafka/properties/small_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <system_error>

namespace lazaret::kafka {

Result<std::string> read_small_file(const std::string& path) {
  std::string bytes(std::size_t{4} << 20U, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(bytes.data(), std::ssize(bytes));
  if (file.good()) return fail(fmt::format("{} has 4 MiB or more; is it the right file?", path), Error::Kind::usage);
  if (!file.eof()) {
    return fail(fmt::format("cannot read {}: {}", path, std::generic_category().message(errno)), Error::Kind::usage);
  }
  return bytes.substr(0, file.gcount());
}

Result<std::string> read_small_text(const std::string& path) {
  auto text = read_small_file(path);
  if (!text || !text->contains('\0')) return text;
  return fail(fmt::format("{} is binary or UTF-16; save it as UTF-8", path), Error::Kind::usage);
}

}  // namespace lazaret::kafka

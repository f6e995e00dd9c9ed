#include "app/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <system_error>
#include <tuple>

#include "core/try.hpp"

namespace lazaret::app {
namespace {

std::unexpected<Error> file_failure(std::string_view verb, std::string_view path) {
  const int code = errno;
  return fail(fmt::format("cannot {} {}: {}", verb, path, std::generic_category().message(code)),
              code == ENOENT ? Error::Kind::not_found : Error::Kind::failed);
}

}  // namespace

Result<std::string> read_input(const std::string& path) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return file_failure("read", path);
  std::string bytes;
  std::string buffer(std::size_t{64} << 10U, '\0');
  ssize_t got = 0;
  while ((got = read(descriptor, buffer.data(), buffer.size())) > 0) bytes.append(buffer, 0, got);
  Result<std::string> result = got == 0 ? Result<std::string>(std::move(bytes)) : file_failure("read", path);
  close(descriptor);
  return result;
}

Result<std::unique_ptr<DraftFile>> DraftFile::create(const std::string& prefix, const std::string& suffix) {
  std::string path = prefix + "XXXXXX" + suffix;
  const int descriptor = mkostemps(path.data(), static_cast<int>(suffix.size()), O_CLOEXEC);
  if (descriptor < 0) return file_failure("create", path);
  return std::make_unique<DraftFile>(std::move(path), fdopen(descriptor, "w"));
}

DraftFile::~DraftFile() {
  std::ignore = std::fclose(file_);
  unlink(path_.c_str());
}

Result<> DraftFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) return file_failure("write", path_);
  return {};
}

Result<> DraftFile::sync() {
  if (std::fflush(file_) != 0 || fsync(fileno(file_)) != 0) return file_failure("write", path_);
  return {};
}

Result<> DraftFile::publish(const std::string& name) {
  LAZARET_TRY(sync());
  if (std::rename(path_.c_str(), name.c_str()) != 0) return file_failure("write", name);
  return {};
}

}  // namespace lazaret::app

#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <utility>

namespace lazaret {

/// Something that went wrong in operation. The message says what happened, to what, and what to do next.
struct Error {
  enum class Kind : std::uint8_t {
    failed,     ///< Anything not named below.
    usage,      ///< A setting or an argument is wrong.
    not_found,  ///< A topic, group, case or file does not exist.
    denied,     ///< A credential was refused, or a right is missing.
    damaged,    ///< A batch in the broker fails its checksum, or does not decompress.
  };

  std::string message;
  Kind kind = Kind::failed;
};

template <class T = void>
using Result = std::expected<T, Error>;

[[nodiscard]] inline std::unexpected<Error> fail(std::string message, Error::Kind kind = Error::Kind::failed) {
  return std::unexpected(Error{.message = std::move(message), .kind = kind});
}

}  // namespace lazaret

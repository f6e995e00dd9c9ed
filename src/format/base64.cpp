#include "format/base64.hpp"

#include <boost/beast/core/detail/base64.hpp>

namespace lazaret::format {

namespace base64 = boost::beast::detail::base64;

std::string to_base64(std::string_view bytes) {
  std::string encoded(base64::encoded_size(bytes.size()), '\0');
  base64::encode(encoded.data(), bytes.data(), bytes.size());
  return encoded;
}

std::optional<std::string> from_base64(std::string_view encoded) {
  std::string bytes(encoded.size(), '\0');
  const auto [written, read] = base64::decode(bytes.data(), encoded.data(), encoded.size());
  if (encoded.size() % 4 != 0 || encoded.find_first_not_of('=', read) != std::string_view::npos) return std::nullopt;
  bytes.resize(written);
  return bytes;
}

}  // namespace lazaret::format

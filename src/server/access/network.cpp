#include "server/access/network.hpp"

#include <arpa/inet.h>

#include "format/fields.hpp"
#include "format/words.hpp"

namespace lazaret::access {

std::optional<Network> Network::parse(std::string_view text) {
  const auto slash = text.find('/');
  const std::string address(text.substr(0, slash));
  const bool is_v6 = address.contains(':');
  const int width = is_v6 ? 128 : 32;
  const auto bits =
      slash == std::string_view::npos ? width : format::number_from<int>(text.substr(slash + 1)).value_or(-1);
  Network network;
  if (address.contains('\0') || bits < 0 || bits > width ||
      inet_pton(AF_INET6, (is_v6 ? address : "::ffff:" + address).c_str(), network.bytes_.data()) != 1)
    return std::nullopt;
  network.bits_ = 128 - width + bits;
  return network;
}

bool Network::holds(std::string_view address) const {
  const auto other = parse(address);
  if (!other) return false;
  for (int bit = 0; bit < bits_; ++bit) {
    if (((bytes_.at(bit / 8) ^ other->bytes_.at(bit / 8)) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

std::string host_of(std::string_view authority) {
  authority = format::trim(authority);
  return format::lower(authority.starts_with('[') ? authority.substr(1, authority.find(']') - 1)
                                                  : authority.substr(0, authority.rfind(':')));
}

bool is_loopback(std::string_view host) {
  return host == "localhost" || Network::parse("127.0.0.0/8")->holds(host) || Network::parse("::1")->holds(host);
}

}  // namespace lazaret::access

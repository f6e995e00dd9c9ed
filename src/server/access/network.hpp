#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace lazaret::access {

/// A range of IP addresses.
class Network {
 public:
  /// `10.0.0.0/8`, `fd00::/8`, or one address.
  [[nodiscard]] static std::optional<Network> parse(std::string_view text);

  [[nodiscard]] bool holds(std::string_view address) const;

 private:
  std::array<unsigned char, 16> bytes_{};  ///< An IPv4 address is mapped into IPv6.
  int bits_ = 0;
};

/// Of `HOST`, `HOST:PORT` or `[IPV6]:PORT`: the host, in lower case and without brackets.
[[nodiscard]] std::string host_of(std::string_view authority);

[[nodiscard]] bool is_loopback(std::string_view host);

}  // namespace lazaret::access

#pragma once

#include "app/settings.hpp"
#include "server/access/credentials.hpp"
#include "server/access/network.hpp"
#include "server/access/problem.hpp"
#include "server/http/http.hpp"

namespace lazaret::access {

/// The options of `serve` that say who may reach it, and how.
[[nodiscard]] app::OptionTable access_options();

/// What can be told of a request without the store: by which way it came, and which site made it.
class Gate {
 public:
  [[nodiscard]] static Result<Gate> of(const app::Settings& settings);

  /// Whether any request can pass. If not, the server has only its metrics.
  [[nodiscard]] bool is_open() const { return private_ || !proxies_.empty(); }

  /// Refuses what may have crossed a network in the clear, and what names a host that is not ours.
  [[nodiscard]] std::optional<Problem> check_way(const http::Request& request) const;

  /// Refuses what another site has made a browser send.
  [[nodiscard]] std::optional<Problem> check_site(const http::Request& request) const;

  /// Whom a declared proxy vouches for.
  [[nodiscard]] std::optional<Person> vouched_for(const http::Request& request) const;
  [[nodiscard]] bool has_single_sign_on() const { return !identity_header_.empty(); }

  /// Whether the browser has reached us, or our proxy, through TLS.
  [[nodiscard]] bool is_https(const http::Request& request) const;

  /// Where people find a server that listens at this address.
  [[nodiscard]] std::string origin(std::string_view address) const;

 private:
  [[nodiscard]] bool is_from_proxy(const http::Request& request) const;

  bool tls_ = false;
  bool private_ = false;  ///< On loopback, or with TLS.
  std::vector<Network> proxies_;
  std::vector<std::string> public_origins_;
  std::string identity_header_;
  std::map<std::string, Role> roles_;  ///< By name in lower case, or `*`.
};

}  // namespace lazaret::access

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "lazaret/metrics.hpp"

// All that Lazaret uses of cpp-httplib, which only http.cpp includes.

namespace lazaret::http {

struct Response {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body{};
};

/// What answers a GET of each path. Several threads may call one at once.
using Routes = std::map<std::string, std::function<Response()>, std::less<>>;

/// `address` is `HOST:PORT`, `[IPV6]:PORT`, or `:PORT` for every interface.
[[nodiscard]] Result<std::unique_ptr<Listener>> listen(std::string_view address, Routes routes);

/// `/metrics` and `/healthz`.
[[nodiscard]] Routes probe_routes(std::function<std::string()> metrics, std::function<bool()> healthy);

struct Url {
  std::string origin;  ///< The scheme, the host and the port.
  std::string target;  ///< The path and the query, which may be a secret.
};

[[nodiscard]] Result<Url> parse_url(std::string_view text);

/// Posts JSON and gives the reply's status. It waits five seconds at each step, and follows no redirect.
[[nodiscard]] Result<int> post_json(const Url& url, const std::map<std::string, std::string>& headers,
                                    const std::string& body);

}  // namespace lazaret::http

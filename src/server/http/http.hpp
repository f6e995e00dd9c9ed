#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "lazaret/metrics.hpp"

// All that Lazaret uses of cpp-httplib, which only http.cpp includes.

namespace lazaret::http {

using Fields = std::multimap<std::string, std::string, std::less<>>;

struct Request {
  std::string method;
  std::string path;
  Fields query;
  Fields headers;    ///< Their names are in lower case.
  std::string peer;  ///< An IP address.

  /// Nothing is read before this is called. Gives nothing if the body is larger than `limit`, or is cut short.
  std::function<std::optional<std::string>(std::size_t limit)> read_body;

  /// Empty if there is none. Repeated ones are joined with commas.
  [[nodiscard]] std::string header(std::string_view name) const;
};

struct Response {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body{};
  Fields headers{};

  /// In place of `body`. `write` gives false once the client has gone. A stream that gives false is seen to be cut.
  std::function<bool(const std::function<bool(std::string_view)>& write)> stream{};
};

/// What answers a GET of each path. Several threads may call one at once.
using Routes = std::map<std::string, std::function<Response()>, std::less<>>;

/// What a listener does beyond its routes.
struct Site {
  std::function<Response(const Request&)> answer{};  ///< For every other request.
  std::string certificate{};                         ///< A PEM file, as is the key. With them, it speaks TLS.
  std::string key{};
};

/// `address` is `HOST:PORT`, `[IPV6]:PORT`, or `:PORT` for every interface.
[[nodiscard]] Result<std::unique_ptr<Listener>> listen(std::string_view address, Routes routes, Site site = {});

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

#include "server/access/gate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "format/words.hpp"

namespace lazaret::access {
namespace {

/// As a browser spells it in `Origin`.
Result<std::string> origin_in(std::string_view text) {
  LAZARET_ASSIGN(const auto url, http::parse_url(text));
  if (url.target != "/") return fail("the console must be at the root of its host, so it takes no path");
  std::string origin = format::lower(url.origin);
  if (origin.ends_with(origin.starts_with("https") ? ":443" : ":80")) origin.erase(origin.rfind(':'));
  return origin;
}

}  // namespace

app::OptionTable access_options() {
  using app::Repeat;
  using app::Type;
  return {{.name = "tls-cert",
           .type = Type::path,
           .help = "Serve HTTPS with this PEM certificate chain",
           .needs = "tls-key"},
          {.name = "tls-key", .type = Type::path, .help = "Its private key", .needs = "tls-cert"},
          {.name = "trusted-proxy",
           .value = "ADDRESS[/BITS]",
           .help = "A proxy that may reach the console without TLS",
           .repeat = Repeat::commas},
          {.name = "public-url",
           .value = "URL",
           .help = "Where browsers find it through a proxy",
           .repeat = Repeat::commas},
          {.name = "identity-header",
           .value = "NAME",
           .help = "The header in which that proxy names who is signed in",
           .needs = "trusted-proxy"},
          {.name = "identity-role",
           .value = "NAME=ROLE",
           .help = "The role of somebody so named; * is all others [default: *=viewer]",
           .repeat = Repeat::commas,
           .needs = "identity-header"},
          {.name = "approval",
           .type = Type::choice,
           .value = "required|off",
           .help = "Whether a second person approves each redrive. The store remembers it [default: off]"},
          {.name = "request-rate",
           .type = Type::count,
           .help = "Requests a second that one person may make",
           .fallback = "100"}};
}

Result<Gate> Gate::of(const app::Settings& settings) {
  Gate gate;
  gate.tls_ = settings.has("tls-cert");
  gate.private_ = gate.tls_ || is_loopback(host_of(settings.text("listen")));
  gate.identity_header_ = format::lower(format::trim(settings.text("identity-header")));
  for (const auto& text : settings.list("trusted-proxy")) {
    const auto network = Network::parse(text);
    if (!network)
      return settings.refuse("trusted-proxy",
                             fmt::format("'{}' is not an IP address, or a range such as 10.0.0.0/24", text));
    if (gate.has_single_sign_on() && text.ends_with("/0"))
      return settings.refuse("trusted-proxy", "with --identity-header, that range would let anybody claim any name");
    gate.proxies_.push_back(*network);
  }
  for (const auto& text : settings.list("public-url")) {
    const auto origin = origin_in(text);
    if (!origin) return settings.refuse("public-url", origin.error().message);
    gate.public_origins_.push_back(*origin);
  }
  gate.roles_["*"] = Role::viewer;
  for (const auto& text : settings.list("identity-role")) {
    const std::string rule = format::lower(text);
    const auto equals = rule.rfind('=');
    if (equals == std::string::npos || !parse_name(format::trim(rule.substr(equals + 1)),
                                                   gate.roles_[std::string(format::trim(rule.substr(0, equals)))]))
      return settings.refuse("identity-role",
                             fmt::format("'{}' is not NAME=viewer, NAME=operator or NAME=admin", text));
  }
  return gate;
}

bool Gate::is_from_proxy(const http::Request& request) const {
  return std::ranges::any_of(proxies_, [&](const Network& proxy) { return proxy.holds(request.peer); });
}

std::optional<Problem> Gate::check_way(const http::Request& request) const {
  if (!private_ && !is_from_proxy(request)) {
    return Problem{
        .code = Code::insecure_listener,
        .message = fmt::format("this server listens beyond loopback without TLS, so {} gets only /metrics and "
                               "/healthz. For the console and "
                               "the API, give it --tls-cert and --tls-key, or name its proxy with --trusted-proxy",
                               request.peer)};
  }
  // Another site can point a name of its own at our address. It cannot own an address, nor pass for our certificate.
  const std::string host = host_of(request.header("host"));
  const auto is_named = [&](std::string_view origin) { return host_of(origin.substr(origin.find("//") + 2)) == host; };
  if (tls_ || host == "localhost" || Network::parse(host) || std::ranges::any_of(public_origins_, is_named))
    return std::nullopt;
  return Problem{
      .code = Code::bad_host,
      .message = "this server does not answer to that host name. If it is meant to, name it with --public-url"};
}

std::optional<Problem> Gate::check_site(const http::Request& request) const {
  const std::string site = request.header("sec-fetch-site");
  const std::string origin = format::lower(request.header("origin"));
  const std::string host = format::lower(request.header("host"));
  const bool ours = !request.headers.contains("origin") || origin == (tls_ ? "https://" : "http://") + host ||
                    (is_from_proxy(request) && origin == "https://" + host) ||
                    std::ranges::contains(public_origins_, origin);
  if (ours && (site.empty() || site == "same-origin" || site == "none")) return std::nullopt;
  return Problem{.code = Code::cross_site,
                 .message =
                     "this request comes from another site's page. If that is the console behind a proxy, name it with "
                     "--public-url"};
}

std::optional<Person> Gate::vouched_for(const http::Request& request) const {
  if (!has_single_sign_on() || !is_from_proxy(request)) return std::nullopt;
  // A proxy that adds its header beside the client's gives two, which the comma between them makes no name.
  std::string person = request.header(identity_header_);
  if (!check_name(person)) return std::nullopt;
  const auto own = roles_.find(format::lower(person));
  return Person{.name = std::move(person), .role = own != roles_.end() ? own->second : roles_.at("*"), .via = "proxy"};
}

bool Gate::is_https(const http::Request& request) const {
  return tls_ || request.header("origin").starts_with("https://");
}

std::string Gate::origin(std::string_view address) const {
  if (!public_origins_.empty()) return public_origins_.front();
  const std::string host = host_of(address);
  const bool everywhere = host == "0.0.0.0" || host == "::";
  return fmt::format("{}://{}{}", tls_ ? "https" : "http", everywhere ? "localhost" : "",
                     address.substr(everywhere ? address.rfind(':') : 0));
}

}  // namespace lazaret::access

#include "server/http/http.hpp"

#include <fmt/format.h>
#include <httplib.h>

#include <thread>

#include "format/fields.hpp"
#include "format/words.hpp"

namespace lazaret::http {
namespace {

constexpr std::size_t kServerThreads = 4;
constexpr std::size_t kMostServerThreads = 64;
constexpr std::size_t kLargestBody = 64 << 10;
constexpr auto kStepTimeout = std::chrono::seconds(5);

class HttpListener final : public Listener {
 public:
  explicit HttpListener(Routes routes) : routes_(std::move(routes)) {
    server_.new_task_queue = [] { return new httplib::ThreadPool(kServerThreads, kMostServerThreads); };
    server_.set_payload_max_length(kLargestBody);
    // The library's default, SO_REUSEPORT, would let a second process take half of the requests.
    server_.set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    server_.set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& reply) {
      if (request.method != "GET" && request.method != "HEAD") return httplib::Server::HandlerResponse::Unhandled;
      const auto route = routes_.find(request.path);
      Response response = route != routes_.end() ? route->second() : Response{.status = 404, .body = "not found\n"};
      reply.status = response.status;
      reply.set_content(std::move(response.body), response.content_type);
      return httplib::Server::HandlerResponse::Handled;
    });
  }

  HttpListener(const HttpListener&) = delete;
  HttpListener& operator=(const HttpListener&) = delete;
  ~HttpListener() override { server_.stop(); }

  bool start(const std::string& host, int port) {
    const std::string bare = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
    if (port == 0) {
      port = server_.bind_to_any_port(bare);
    } else if (!server_.bind_to_port(bare, port)) {
      return false;
    }
    if (port < 0) return false;
    address_ = fmt::format("{}:{}", host, port);
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    server_.wait_until_ready();
    return true;
  }

  [[nodiscard]] std::string address() const override { return address_; }

 private:
  Routes routes_;
  std::string address_;
  httplib::Server server_;
  std::jthread thread_;
};

}  // namespace

Result<std::unique_ptr<Listener>> listen(std::string_view address, Routes routes) {
  address = format::trim(address);
  const auto colon = address.rfind(':');
  const auto port =
      colon == std::string_view::npos ? std::nullopt : format::number_from<std::uint16_t>(address.substr(colon + 1));
  if (!port || address.contains('/'))
    return fail("an address is HOST:PORT, such as 127.0.0.1:9380", Error::Kind::usage);
  auto listener = std::make_unique<HttpListener>(std::move(routes));
  if (listener->start(colon == 0 ? "0.0.0.0" : std::string(address.substr(0, colon)), *port)) return listener;
  return fail(
      fmt::format("cannot listen at {}: the port is taken or reserved, or the host is not this machine", address));
}

Result<Url> parse_url(std::string_view text) {
  text = format::trim(text);
  const auto host = text.find("://") + 3;
  const std::string scheme = format::lower(text.substr(0, host));
  const auto end = std::min(text.find_first_of("/?#", host), text.size());
  if ((scheme != "http://" && scheme != "https://") || end <= host ||
      text.find_first_of(" \t\r\n") != std::string_view::npos) {
    return fail("it is not an http:// or https:// URL", Error::Kind::usage);
  }
  Url url{.origin = scheme + std::string(text.substr(host, end - host)),
          .target = std::string(text.substr(end, text.find('#') - end))};
  if (url.origin.contains('@')) return fail("a user and a password in the URL are not supported", Error::Kind::usage);
  if (!url.target.starts_with('/')) url.target.insert(0, "/");
  if (!httplib::Client(url.origin).is_valid()) return fail("its host or its port is not valid", Error::Kind::usage);
  return url;
}

Result<int> post_json(const Url& url, const std::map<std::string, std::string>& headers, const std::string& body) {
  httplib::Client client(url.origin);
  client.set_connection_timeout(kStepTimeout);
  client.set_read_timeout(kStepTimeout);
  client.set_write_timeout(kStepTimeout);
  client.set_max_timeout(3 * kStepTimeout);
  client.set_path_encode(false);
  const auto reply =
      client.Post(url.target, httplib::Headers(headers.begin(), headers.end()), body, "application/json");
  if (!reply) return fail(httplib::to_string(reply.error()));
  return reply->status;
}

}  // namespace lazaret::http

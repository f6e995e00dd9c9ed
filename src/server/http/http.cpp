#include "server/http/http.hpp"

#include <fmt/format.h>
#include <httplib.h>

#include <thread>

#include "format/fields.hpp"
#include "format/words.hpp"

namespace lazaret::http {
namespace {

constexpr std::size_t kServerThreads = 4;
constexpr std::size_t kMostServerThreads = 256;  // An idle connection holds one for five seconds.
constexpr std::size_t kLongestRoutedPath = 200;  // The library routes by a regular expression, which recurses.
constexpr auto kStepTimeout = std::chrono::seconds(5);

/// A body that was refused is still read and thrown away up to this size, so that its sender hears why.
constexpr std::size_t kLargestBody = 64 << 20;

Request request_of(const httplib::Request& given, const httplib::ContentReader* reader) {
  Request request{.method = given.method,
                  .path = given.path,
                  .query = {given.params.begin(), given.params.end()},
                  .peer = given.remote_addr};
  for (const auto& [name, value] : given.headers) request.headers.emplace(format::lower(name), value);
  request.read_body = [&given, reader](std::size_t limit) -> std::optional<std::string> {
    if (reader == nullptr || given.is_multipart_form_data() || given.get_header_value_u64("Content-Length") > limit)
      return std::nullopt;
    std::string body;
    bool fits = true;
    const bool whole = (*reader)([&](const char* data, std::size_t size) {
      fits = fits && body.size() + size <= limit;
      if (fits) body.append(data, size);
      return true;
    });
    if (!whole || !fits) return std::nullopt;
    return body;
  };
  return request;
}

/// A stream is cut once `stop` is requested.
void send_response(Response response, httplib::Response& reply, std::stop_token stop) {
  reply.status = response.status;
  for (const auto& [name, value] : response.headers) reply.set_header(name, value);
  if (!response.stream) return reply.set_content(std::move(response.body), response.content_type);
  reply.set_chunked_content_provider(
      response.content_type,
      [stream = std::move(response.stream), stop = std::move(stop)](std::size_t, httplib::DataSink& sink) {
        const bool whole = stream([&](std::string_view text) {
          return !stop.stop_requested() && (text.empty() || sink.write(text.data(), text.size()));
        });
        if (whole) sink.done();
        return whole;
      });
}

class HttpListener final : public Listener {
 public:
  HttpListener(std::unique_ptr<httplib::Server> server, Routes routes, Site site)
      : routes_(std::move(routes)), site_(std::move(site)), server_(std::move(server)) {
    server_->new_task_queue = [] { return new httplib::ThreadPool(kServerThreads, kMostServerThreads); };
    server_->set_payload_max_length(kLargestBody);
    server_->set_tcp_nodelay(true);
    // The library's default, SO_REUSEPORT, would let a second process take half of the requests.
    server_->set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    server_->set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& reply) {
      if (request.method == "POST" && request.path.size() <= kLongestRoutedPath)
        return httplib::Server::HandlerResponse::Unhandled;
      send_response(answer(request, nullptr), reply, stop_.get_token());
      return httplib::Server::HandlerResponse::Handled;
    });
    server_->Post("[\\s\\S]*", [this](const httplib::Request& request, httplib::Response& reply,
                                      const httplib::ContentReader& reader) {
      send_response(answer(request, &reader), reply, stop_.get_token());
    });
  }

  HttpListener(const HttpListener&) = delete;
  HttpListener& operator=(const HttpListener&) = delete;
  ~HttpListener() override {
    stop_.request_stop();
    server_->stop();
  }

  bool start(const std::string& host, int port) {
    const std::string bare = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
    if (port == 0) {
      port = server_->bind_to_any_port(bare);
    } else if (!server_->bind_to_port(bare, port)) {
      return false;
    }
    if (port < 0) return false;
    address_ = fmt::format("{}:{}", host, port);
    thread_ = std::jthread([this] { server_->listen_after_bind(); });
    server_->wait_until_ready();
    return true;
  }

  [[nodiscard]] std::string address() const override { return address_; }

 private:
  Response answer(const httplib::Request& request, const httplib::ContentReader* reader) const {
    const auto route = routes_.find(request.path);
    if (route != routes_.end() && (request.method == "GET" || request.method == "HEAD")) return route->second();
    return site_.answer ? site_.answer(request_of(request, reader)) : Response{.status = 404, .body = "not found\n"};
  }

  Routes routes_;
  Site site_;
  std::stop_source stop_;
  std::string address_;
  std::unique_ptr<httplib::Server> server_;
  std::jthread thread_;
};

}  // namespace

std::string Request::header(std::string_view name) const {
  const auto [first, last] = headers.equal_range(name);
  std::string joined;
  for (auto each = first; each != last; ++each) joined.append(each == first ? "" : ", ").append(each->second);
  return joined;
}

Result<std::unique_ptr<Listener>> listen(std::string_view address, Routes routes, Site site) {
  address = format::trim(address);
  const auto colon = address.rfind(':');
  const auto port =
      colon == std::string_view::npos ? std::nullopt : format::number_from<std::uint16_t>(address.substr(colon + 1));
  if (!port || address.contains('/'))
    return fail("an address is HOST:PORT, such as 127.0.0.1:9380", Error::Kind::usage);
  std::unique_ptr<httplib::Server> server =
      site.certificate.empty() ? std::make_unique<httplib::Server>()
                               : std::make_unique<httplib::SSLServer>(site.certificate.c_str(), site.key.c_str());
  if (!server->is_valid()) {
    return fail(fmt::format("cannot serve TLS: {} must be a certificate chain and {} its key, both readable, in PEM "
                            "and without a password",
                            site.certificate, site.key),
                Error::Kind::usage);
  }
  auto listener = std::make_unique<HttpListener>(std::move(server), std::move(routes), std::move(site));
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

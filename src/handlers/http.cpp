#include "handlers/http.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <array>
#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <optional>

#include "clock/clock.hpp"
#include "handlers/http_reply.hpp"
#include "handlers/http_request.hpp"
#include "handlers/pool.hpp"
#include "tls/client_context.hpp"

namespace lazaret::handlers {
namespace {

using asio::ip::tcp;
using boost::system::error_code;

/// Gateways drop an idle connection without a word, and a request on it would look like a death or a hang.
constexpr std::chrono::seconds kLongestIdle{30};

struct Site {
  RequestWriter writer;
  ReplyTable table;
  std::optional<asio::ssl::context> tls;
};

class Connection {
 public:
  Connection(asio::io_context& io, Site& site) : site_(&site), resolver_(io), socket_(io) {}

  asio::awaitable<Verdict> handle(const Record& record) {
    interrupted_ = false;
    if (!is_usable()) {
      if (const error_code error = co_await connect()) co_return unreachable(error);
    }
    site_->writer.write_head(head_, record);
    const std::array<asio::const_buffer, 2> request{asio::buffer(head_), asio::buffer(record.value.value_or(""))};
    error_code write_error;
    if (tls_) {
      write_error = std::get<0>(co_await asio::async_write(*tls_, request, kNoThrow));
    } else {
      write_error = std::get<0>(co_await asio::async_write(socket_, request, kNoThrow));
    }

    // Read even after a failed write: a server may answer 413 and close before it has the whole body.
    reader_.reset();
    auto state = ReplyReader::State::more;
    error_code error;
    while (state == ReplyReader::State::more && !error) {
      std::size_t size = 0;
      if (tls_) {
        std::tie(error, size) = co_await tls_->async_read_some(asio::buffer(incoming_), kNoThrow);
      } else {
        std::tie(error, size) = co_await socket_.async_read_some(asio::buffer(incoming_), kNoThrow);
      }
      state = reader_.feed({incoming_.data(), size});
    }
    if (write_error || state != ReplyReader::State::reusable) close();
    co_return conclude(error);
  }

  void interrupt() {
    interrupted_ = true;
    resolver_.cancel();
    close();
  }

  void retire() { close(); }

 private:
  void close() {
    error_code ignored;
    std::ignore = socket_.close(ignored);
  }

  /// Between requests a healthy connection has nothing to read: anything there is the peer's goodbye.
  bool is_usable() {
    pollfd probe{.fd = socket_.native_handle(), .events = POLLIN, .revents = 0};
    return socket_.is_open() && now() - last_used_ < kLongestIdle && poll(&probe, 1, 0) == 0;
  }

  asio::awaitable<error_code> connect() {
    const auto& [secure, host, port, shown] = site_->writer.endpoint();
    close();
    error_code error;
    std::ignore = asio::ip::make_address(host, error);
    tcp::resolver::results_type addresses;
    if (error) {  // It is a name.
      std::tie(error, addresses) = co_await resolver_.async_resolve(host, port, kNoThrow);
    } else {
      addresses = resolver_.resolve(host, port, tcp::resolver::numeric_host, error);
    }
    if (!error && !interrupted_) error = std::get<0>(co_await asio::async_connect(socket_, addresses, kNoThrow));
    if (!error) std::ignore = socket_.set_option(tcp::no_delay(true), error);
    if (error || !secure) co_return error;

    tls_.emplace(socket_, *site_->tls);
    if (!tls::name_server(tls_->native_handle(), host)) co_return asio::error::invalid_argument;
    co_return std::get<0>(co_await tls_->async_handshake(asio::ssl::stream_base::client, kNoThrow));
  }

  Verdict unreachable(const error_code& error) {
    close();
    auto why = interrupted_ ? "no connection in time" : error.message();
    if (const auto refusal = tls_ ? tls::refusal_of(tls_->native_handle()) : std::nullopt)
      why = *refusal + ". Check the host name, or give its authority with --ca-file";
    tls_.reset();
    return Verdict({.failure_class = FailureClass::down,
                    .reason = fmt::format("cannot reach {}: {}", site_->writer.endpoint().shown, why),
                    .type = "unreachable"});
  }

  /// A status is the handler's answer, whatever became of the body after it.
  Verdict conclude(const error_code& error) {
    last_used_ = now();
    if (auto& reply = reader_.reply(); reply.status != 0) {
      site_->writer.hide_secrets(reply.body);
      return site_->table.verdict(reply, last_used_);
    }
    const auto failed = [&](FailureClass failure_class, const char* type, std::string_view what) {
      return Verdict({.failure_class = failure_class,
                      .reason = fmt::format("{} {}", site_->writer.endpoint().shown, what),
                      .type = type});
    };
    if (interrupted_) return retry("interrupted");
    if (!error) return failed(FailureClass::transient, "bad reply", "did not answer in HTTP/1.1");
    // In TLS 1.3 the refusal of our certificate comes only after the handshake, as an alert.
    if (error.category() == asio::error::get_ssl_category() && error.message().contains("alert"))
      return unreachable(error);
    return failed(FailureClass::fatal, "connection lost",
                  fmt::format("dropped the connection before it answered: {}", error.message()));
  }

  Site* site_;
  tcp::resolver resolver_;
  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  std::string head_;
  std::array<char, 4096> incoming_{};
  ReplyReader reader_;
  Time last_used_{};
  bool interrupted_ = false;
};

}  // namespace

Result<std::unique_ptr<Handler>> http_handler(const HttpOptions& options) {
  auto writer = RequestWriter::make(options);
  if (!writer) return std::unexpected(writer.error());
  const auto table = ReplyTable::make(options.replies);
  if (!table) return std::unexpected(table.error());
  Site site{.writer = *std::move(writer), .table = *table, .tls = {}};
  if (site.writer.endpoint().tls) {
    auto context =
        tls::client_context({.ca_file = options.ca_file, .cert_file = options.cert_file, .key_file = options.key_file});
    ERR_clear_error();
    if (!context) return std::unexpected(context.error());
    site.tls = *std::move(context);
  } else if (!options.ca_file.empty() || !options.cert_file.empty()) {
    return fail("--ca-file and --cert-file need an https:// URL", Error::Kind::usage);
  }
  return std::make_unique<Pool<Connection, Site>>(std::move(site));
}

}  // namespace lazaret::handlers

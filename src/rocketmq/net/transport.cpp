#include "rocketmq/net/transport.hpp"

#include <fmt/format.h>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/connect.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <thread>

#include "core/notices.hpp"
#include "core/try.hpp"
#include "tls/client_context.hpp"

namespace lazaret::rocketmq {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Steady = std::chrono::steady_clock;

constexpr auto kAsTuple = asio::as_tuple(asio::use_awaitable);

struct Dialling {
  Access access;
  std::shared_ptr<void> gathering = std::make_shared<bool>();  ///< Each gathered call that is under way has a copy.
  asio::io_context io{1};
  std::optional<asio::ssl::context> tls{};
};

/// Lives until its first error, which fails every call on it.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Dialling& site, std::string address)
      : site_(site), address_(std::move(address)), socket_(site.io), timer_(site.io) {}

  void open() { asio::co_spawn(site_.io, receive(shared_from_this()), asio::detached); }
  [[nodiscard]] bool closed() const { return closed_; }

  void send(std::int32_t opaque, std::string_view bytes, Transport::Then then, Transport::Manner manner) {
    const auto now = Steady::now();
    pending_.emplace(opaque, Pending{.then = std::move(then),
                                     .sent = now,
                                     .patience = site_.access.timeout + manner.longer,
                                     .gathering = manner.gathered ? site_.gathering : nullptr});
    queued_ += bytes;
    write();
    if (!std::exchange(timing_, true)) watch();
  }

 private:
  struct Pending {
    Transport::Then then;
    Steady::time_point sent;
    Duration patience;
    std::shared_ptr<void> gathering;
  };

  /// Returns why it failed, or an empty string.
  asio::awaitable<std::string> connect() {
    const auto colon = address_.rfind(':');
    std::string host = address_.substr(0, colon);
    std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
    tcp::resolver resolver(site_.io);
    const std::string port = address_.substr(colon + 1);
    error_code error;
    tcp::resolver::results_type endpoints;
    std::tie(error, endpoints) = co_await resolver.async_resolve(host, port, kAsTuple);
    if (!error && !closed_) error = std::get<0>(co_await asio::async_connect(socket_, endpoints, kAsTuple));
    if (!error) error = socket_.set_option(tcp::no_delay(true), error);
    if (error) co_return error.message();
    if (!site_.tls) co_return "";

    SSL* session = tls_.emplace(socket_, *site_.tls).native_handle();
    if (!tls::name_server(session, host, site_.access.verify_host)) co_return "that is not a host name";
    std::tie(error) = co_await tls_->async_handshake(asio::ssl::stream_base::client, kAsTuple);
    if (const auto refusal = tls::refusal_of(session)) co_return *refusal + ". Check ssl.ca.location";
    co_return error ? "TLS failed: " + error.message() : "";
  }

  asio::awaitable<void> receive(std::shared_ptr<Connection> /*alive*/) {
    constexpr std::size_t kReadSize = 256 << 10;
    if (const auto why = co_await connect(); !why.empty()) co_return close(why);
    writing_ = false;
    write();
    std::string in;
    for (std::size_t size = 0; !closed_;) {
      if (size == in.size() || (size == 0 && in.size() > kReadSize))
        in = in.substr(0, size).append(std::max(size, kReadSize), '\0');
      const auto room = asio::buffer(in) + size;
      error_code error;
      std::size_t count = 0;
      if (tls_) {
        std::tie(error, count) = co_await tls_->async_read_some(room, kAsTuple);
      } else {
        std::tie(error, count) = co_await socket_.async_read_some(room, kAsTuple);
      }
      if (error)
        co_return close(heard_ == Steady::time_point()
                            ? "it hung up without a reply. Check the port, and whether it needs TLS"
                            : "the connection was lost");
      heard_ = Steady::now();
      const auto rest = deliver(std::string_view(in).substr(0, size + count));
      if (rest.data() != in.data()) std::ranges::copy(rest, in.begin());
      size = rest.size();
    }
  }

  /// Returns what is left after the whole frames.
  std::string_view deliver(std::string_view bytes) {
    while (bytes.size() >= 4 && !closed_) {
      const auto size = frame_size(bytes);
      if (size && *size > bytes.size()) break;
      auto frame = size ? decode(bytes.substr(0, *size)) : std::unexpected(size.error());
      if (!frame) {
        close(frame.error().message);
        break;
      }
      bytes.remove_prefix(*size);
      if (!frame->is_reply) continue;
      if (auto call = pending_.extract(frame->opaque)) call.mapped().then(std::move(frame));
    }
    return bytes;
  }

  void write() {
    if (writing_ || queued_.empty() || closed_) return;
    writing_ = true;
    written_ = std::exchange(queued_, {});
    auto then = [self = shared_from_this()](error_code error, std::size_t) {
      self->writing_ = false;
      if (error) return self->close("the connection was lost");
      self->write();
    };
    if (tls_) return asio::async_write(*tls_, asio::buffer(written_), then);
    asio::async_write(socket_, asio::buffer(written_), then);
  }

  void watch() {
    timer_.expires_after(std::min<Duration>(site_.access.timeout / 4, std::chrono::seconds(1)));
    timer_.async_wait([self = shared_from_this()](error_code) {
      self->expire();
      self->timing_ = !self->pending_.empty();
      if (self->timing_) self->watch();
    });
  }

  void expire() {
    const auto now = Steady::now();
    for (auto next = pending_.begin(); next != pending_.end();) {
      const auto call = next++;
      if (now < call->second.sent + call->second.patience) continue;
      const auto why = fmt::format("no reply in {}", core::spoken(call->second.patience));
      // Other replies would be lost with the connection, so it is kept while any come.
      if (heard_ < call->second.sent) return close(why);
      pending_.extract(call).mapped().then(fail(fmt::format("{}: {}", address_, why)));
    }
  }

  void close(std::string_view why) {
    closed_ = true;
    error_code ignored;
    std::ignore = socket_.close(ignored);
    for (auto& [opaque, call] : std::exchange(pending_, {})) call.then(fail(fmt::format("{}: {}", address_, why)));
  }

  Dialling& site_;
  std::string address_;
  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  asio::steady_timer timer_;
  std::map<std::int32_t, Pending> pending_;
  std::string queued_;
  std::string written_;
  Steady::time_point heard_;
  bool writing_ = true;  ///< Also until it is connected.
  bool timing_ = false;
  bool closed_ = false;
};

class AsioTransport final : public Transport {
 public:
  explicit AsioTransport(const Access& access) : site_{.access = access} {}
  ~AsioTransport() override { site_.io.stop(); }

  Result<> use_tls() {
    const Access& access = site_.access;
    LAZARET_ASSIGN(
        site_.tls,
        tls::client_context({.ca_file = access.ca_file, .cert_file = access.cert_file, .key_file = access.key_file}));
    return {};
  }

  void start(const std::string& address, Call call, Then then, Manner manner) override {
    const auto opaque = static_cast<std::int32_t>(++calls_ & 0x7FFFFFFFU);
    auto bytes = encode(std::move(call), opaque, site_.access.credentials);
    asio::post(site_.io, [this, address, opaque, manner, bytes = std::move(bytes), then = std::move(then)]() mutable {
      auto& connection = connections_[address];
      if (!connection || connection->closed()) {
        connection = std::make_shared<Connection>(site_, address);
        connection->open();
      }
      connection->send(opaque, bytes, std::move(then), manner);
    });
  }

 private:
  void serve() {
    constexpr auto kNap = std::chrono::milliseconds(1);
    while (site_.io.run_one() > 0) {
      site_.io.poll();
      // Asleep on the sockets, it would be woken by every reply.
      if (site_.gathering.use_count() > 1) std::this_thread::sleep_for(kNap);
    }
  }

  Dialling site_;
  std::map<std::string, std::shared_ptr<Connection>> connections_;
  std::atomic<std::uint32_t> calls_ = 0;
  asio::executor_work_guard<asio::io_context::executor_type> work_ = asio::make_work_guard(site_.io);
  std::jthread thread_{[this] { serve(); }};
};

}  // namespace

Result<std::unique_ptr<Transport>> Transport::open(const Access& access) {
  auto transport = std::make_unique<AsioTransport>(access);
  if (access.tls) LAZARET_TRY(transport->use_tls());
  return transport;
}

}  // namespace lazaret::rocketmq

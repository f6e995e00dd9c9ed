#include "kafka/client/client.hpp"

#include <fmt/format.h>
#include <syslog.h>

#include <array>
#include <tuple>

#include "clock/clock.hpp"
#include "core/try.hpp"

namespace lazaret::kafka {

Result<std::unique_ptr<Client>> Client::create(const ClientSpec& spec,
                                               const std::function<void(rd_kafka_conf_t*)>& prepare, void* owner) {
  LAZARET_ASSIGN(ConfHandle conf, make_conf(spec));
  std::unique_ptr<Client> client(new Client(spec, owner));
  rd_kafka_conf_set_opaque(conf.get(), client.get());
  rd_kafka_conf_set_log_cb(conf.get(), on_log);
  rd_kafka_conf_set_error_cb(conf.get(), on_error);
  if (prepare) prepare(conf.get());

  std::array<char, 512> why{};
  const auto type = spec.role == Role::producer ? RD_KAFKA_PRODUCER : RD_KAFKA_CONSUMER;
  client->handle_.reset(rd_kafka_new(type, conf.get(), why.data(), why.size()));
  if (!client->handle_) {
    return fail("the Kafka properties cannot be used: " + without_secrets(why.data(), spec.user), Error::Kind::usage);
  }
  std::ignore = conf.release();  // The client owns it now.
  return client;
}

Client::Trouble Client::trouble() const {
  const std::scoped_lock lock(mutex_);
  return trouble_;
}

void Client::restart_log(Log log) {
  const std::scoped_lock lock(mutex_);
  notices_ = core::Notices(std::move(log));
  trouble_ = {};
}

void Client::log(LogLevel level, std::string_view line) {
  std::string shape(line);
  std::erase_if(shape, [](char c) { return c >= '0' && c <= '9'; });
  const std::scoped_lock lock(mutex_);
  notices_.repeated(level, shape, now(), [&] { return without_secrets(fmt::format("kafka: {}", line), user_); });
}

void Client::on_log(const rd_kafka_t* handle, int level, const char* facility, const char* text) {
  auto& client = *static_cast<Client*>(rd_kafka_opaque(handle));
  if (level == LOG_DEBUG) {
    // Asked for with the `debug` property, so every line is wanted.
    const std::scoped_lock lock(client.mutex_);
    client.notices_.say(LogLevel::info, without_secrets(fmt::format("kafka: {}", text), client.user_));
    return;
  }
  // A failed connection and a fatal state also come as errors, and the notices are about routine reconnections.
  const std::string_view kind = facility;
  if (level > LOG_WARNING || (level <= LOG_ERR && (kind == "FAIL" || kind == "FATAL"))) return;
  client.log(level == LOG_WARNING ? LogLevel::warning : LogLevel::error, text);
}

void Client::on_error(rd_kafka_t* /*handle*/, int code, const char* text, void* opaque) {
  auto& client = *static_cast<Client*>(opaque);
  {
    const std::scoped_lock lock(client.mutex_);
    if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
      client.trouble_.all_down = true;
      return;
    }
    client.trouble_.latest = without_secrets(text, client.user_);
    client.trouble_.refused = code == RD_KAFKA_RESP_ERR__AUTHENTICATION || code == RD_KAFKA_RESP_ERR__SSL;
  }
  client.log(LogLevel::warning, text);
}

}  // namespace lazaret::kafka

#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "core/notices.hpp"
#include "kafka/client/properties.hpp"

namespace lazaret::kafka {

/// A librdkafka client whose log lines and errors go to a `Log`. It takes the client's opaque pointer for itself.
class Client {
 public:
  /// What has gone wrong with connections. Errors arrive only while somebody polls the client's main queue.
  struct Trouble {
    std::string latest{};
    bool refused = false;   ///< A broker refused the credentials, or TLS failed.
    bool all_down = false;  ///< Every known broker has failed at least once.
  };

  /// `prepare` sets callbacks. They find `owner` again with `Client::owner<T>(opaque)`.
  [[nodiscard]] static Result<std::unique_ptr<Client>> create(const ClientSpec& spec,
                                                              const std::function<void(rd_kafka_conf_t*)>& prepare = {},
                                                              void* owner = nullptr);

  template <class Owner>
  [[nodiscard]] static Owner& owner(void* opaque) {
    return *static_cast<Owner*>(static_cast<Client*>(opaque)->owner_);
  }

  [[nodiscard]] rd_kafka_t* get() const { return handle_.get(); }
  [[nodiscard]] Trouble trouble() const;

  /// Replaces the log, and forgets the trouble so far.
  void restart_log(Log log);

  /// Logs a line, unless one that differs only in its numbers was logged lately. Those are counted.
  void log(LogLevel level, std::string_view line);

 private:
  Client(const ClientSpec& spec, void* owner) : user_(spec.user), owner_(owner), notices_(spec.log) {}
  static void on_log(const rd_kafka_t* handle, int level, const char* facility, const char* text);
  static void on_error(rd_kafka_t* handle, int code, const char* text, void* opaque);

  Properties user_;
  void* owner_;
  mutable std::mutex mutex_;
  core::Notices notices_;
  Trouble trouble_;
  Handle<rd_kafka_t, rd_kafka_destroy> handle_;  ///< Last, because its threads log until it is destroyed.
};

}  // namespace lazaret::kafka

#include "kafka/member/join.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>

#include "core/try.hpp"
#include "kafka/client/connect.hpp"
#include "kafka/member/member.hpp"

namespace lazaret::kafka {
namespace {

// A member that is left to end by itself may still be in OpenSSL when the process exits, so OpenSSL must not free its
// state then. Only the first call into OpenSSL can ask for that.
[[maybe_unused]] const int kOpenSslStays = OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);

}  // namespace

Result<std::shared_ptr<Membership>> join_group(const Options& options, std::function<void()> wake) {
  LAZARET_TRY(check_topic_names(options));
  LAZARET_TRY(check_properties(options.properties));
  if (const auto id = options.properties.find("group.id");
      id != options.properties.end() && id->second != options.group) {
    return fail(
        fmt::format("the Kafka property group.id={} contradicts the group {}; remove it", id->second, options.group),
        Error::Kind::usage);
  }
  const auto line = std::make_shared<LineToCaller>(options.log, std::move(wake));
  Options own = options;
  own.log = [line](LogLevel level, std::string_view text) { line->log(level, text); };
  LAZARET_ASSIGN(auto cluster, connect(own.brokers, own.properties, own.log));
  LAZARET_ASSIGN(auto topics, prepare_topics(*cluster, own));
  auto member = std::make_shared<Member>(std::move(own), line, std::move(cluster), std::move(topics));
  LAZARET_TRY(member->subscribe());
  return member;
}

}  // namespace lazaret::kafka

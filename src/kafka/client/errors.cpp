#include "kafka/client/errors.hpp"

#include <fmt/format.h>

#include "kafka/client/admin_dialect.hpp"

namespace lazaret::kafka {
namespace {

std::string missing_right(std::string_view right, std::string_view kind, std::string_view name) {
  return fmt::format("the {} right on {} {} is missing; an administrator grants it with `{}`", right, kind, name,
                     grant_command(right, fmt::format("--{} {}", kind, name)));
}

}  // namespace

Error to_error(rd_kafka_resp_err_t code, const Attempt& attempt, std::string_view detail) {
  const auto because = [&](std::string_view cause, Error::Kind kind) {
    return Error{.message = fmt::format("cannot {}: {}", attempt.action, cause), .kind = kind};
  };
  if (detail.empty()) detail = rd_kafka_err2str(code);
  switch (code) {
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
      return because(missing_right(attempt.topic_right, "topic", attempt.topic), Error::Kind::denied);
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
      return because(missing_right(attempt.group_right, "group", attempt.group), Error::Kind::denied);
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
      // An idempotent producer is refused its id unless it may write some topic.
      return because(attempt.topic_right == "Write" ? missing_right("Write", "topic", attempt.topic)
                                                    : "a right on the cluster is missing",
                     Error::Kind::denied);
    case RD_KAFKA_RESP_ERR_POLICY_VIOLATION:
    case RD_KAFKA_RESP_ERR__AUTHENTICATION:
    case RD_KAFKA_RESP_ERR_SASL_AUTHENTICATION_FAILED: return because(detail, Error::Kind::denied);
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
      return because("it does not exist; check the name and the cluster", Error::Kind::not_found);
    case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
      return because("the topic has no such partition", Error::Kind::not_found);
    case RD_KAFKA_RESP_ERR_GROUP_ID_NOT_FOUND: return because("the group does not exist", Error::Kind::not_found);
    case RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION:
      return because("a topic's name is at most 249 letters, digits, `.`, `_` and `-`", Error::Kind::usage);
    case RD_KAFKA_RESP_ERR__BAD_MSG:
    case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
      return because(detail, attempt.topic_right == "Read" ? Error::Kind::damaged : Error::Kind::failed);
    default: break;
  }
  if (!is_too_large(code)) return because(detail, Error::Kind::failed);
  return because("a record is larger than the topic takes; raise the topic's max.message.bytes", Error::Kind::failed);
}

bool is_too_large(rd_kafka_resp_err_t code) {
  return code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE || code == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE;
}

}  // namespace lazaret::kafka

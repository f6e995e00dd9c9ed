#pragma once

#include <librdkafka/rdkafka.h>

#include <string_view>

#include "lazaret/error.hpp"

namespace lazaret::kafka {

/// What was being tried, for the words of an error.
struct Attempt {
  std::string_view action;  ///< Completes "cannot ...", such as "write to topic orders".
  std::string_view topic{};
  std::string_view topic_right = "Describe";  ///< The ACL operation that it needs on the topic.
  std::string_view group{};
  std::string_view group_right = "Describe";
};

/// A refusal becomes `denied` and names the right; a missing topic or group becomes `not_found`.
/// `detail` is the broker's or the client's own text, where there is one.
[[nodiscard]] Error to_error(rd_kafka_resp_err_t code, const Attempt& attempt, std::string_view detail = {});

/// Whether the broker or the client refused a record, or its batch, for its size.
[[nodiscard]] bool is_too_large(rd_kafka_resp_err_t code);

}  // namespace lazaret::kafka

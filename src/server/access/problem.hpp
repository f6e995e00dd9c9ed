#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lazaret::access {

/// Why a request is refused. Clients rely on the names: docs/api.md.
enum class Code : std::uint8_t {
  bad_request,
  unauthenticated,
  bad_credentials,
  forbidden,
  cross_site,
  bad_host,
  insecure_listener,
  not_found,
  method_not_allowed,
  failed,
  stale_revision,
  approval_required,
  same_person,
  too_large,
  unsupported_media_type,
  rate_limited,
  broker_denied,
  brokers_unavailable,
  store_unavailable,
  busy,
};

[[nodiscard]] std::string_view name(Code code);
[[nodiscard]] int status_of(Code code);

struct Problem {
  Code code = Code::failed;
  std::string message{};
};

}  // namespace lazaret::access

#include "server/access/problem.hpp"

#include <array>
#include <utility>

namespace lazaret::access {
namespace {

/// In the order of `Code`.
constexpr auto kCodes = std::to_array<std::pair<std::string_view, int>>({
    {"bad_request", 400},
    {"unauthenticated", 401},
    {"bad_credentials", 401},
    {"forbidden", 403},
    {"cross_site", 403},
    {"bad_host", 403},
    {"insecure_listener", 403},
    {"not_found", 404},
    {"method_not_allowed", 405},
    {"failed", 409},
    {"stale_revision", 409},
    {"approval_required", 403},
    {"same_person", 403},
    {"too_large", 413},
    {"unsupported_media_type", 415},
    {"rate_limited", 429},
    {"broker_denied", 502},
    {"brokers_unavailable", 503},
    {"store_unavailable", 503},
    {"busy", 503},
});
static_assert(kCodes.size() == std::to_underlying(Code::busy) + 1);

}  // namespace

std::string_view name(Code code) { return kCodes.at(std::to_underlying(code)).first; }
int status_of(Code code) { return kCodes.at(std::to_underlying(code)).second; }

}  // namespace lazaret::access

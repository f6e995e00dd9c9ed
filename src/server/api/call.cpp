#include "server/api/call.hpp"

#include <algorithm>

#include "app/command_line.hpp"

namespace lazaret::api {

access::Problem Call::problem_of(const Error& error) const {
  const auto classify = [&] {
    if (error.kind == Error::Kind::usage) return Code::bad_request;
    if (error.kind == Error::Kind::not_found) return Code::not_found;
    if (error.kind == Error::Kind::denied) return Code::broker_denied;
    if (!desk || !server::is_alive(*desk)) return Code::store_unavailable;
    const bool blind = std::ranges::contains(post().board.failing(), "watching", &server::FailingDuty::duty);
    return blind ? Code::brokers_unavailable : Code::failed;
  };
  return {.code = code ? *code : classify(), .message = error.message};
}

std::string Call::command() const { return app::command_line(words) + app::connection_flags(post().context.settings); }

}  // namespace lazaret::api

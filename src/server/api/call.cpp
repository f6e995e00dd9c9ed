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
    return brokers_are_down() ? Code::brokers_unavailable : Code::failed;
  };
  return {.code = code ? *code : classify(), .message = error.message};
}

bool Call::brokers_are_down() const {
  return std::ranges::contains(post().board.failing(), "watching", &server::FailingDuty::duty);
}

std::string Call::command() const {
  auto all = words;
  all.append_range(last_words);
  return app::command_line(all) + app::connection_flags(post().context.settings);
}

}  // namespace lazaret::api

#include "server/api/api.hpp"

#include <fmt/format.h>

#include "app/case_desk.hpp"
#include "app/text.hpp"
#include "format/bytes.hpp"
#include "format/words.hpp"
#include "server/api/parameters.hpp"
#include "server/api/reply.hpp"

namespace lazaret::api {
namespace {

constexpr std::string_view kBasePath = "/api/v1";
constexpr auto kRatePeriod = std::chrono::seconds(2);
constexpr auto kUseWriteInterval = std::chrono::seconds(5);

/// What stands for `{id}`, if the path fits the pattern.
std::optional<std::string_view> match_path(std::string_view pattern, std::string_view path) {
  constexpr std::string_view kHole = "{id}";
  const auto hole = pattern.find(kHole);
  if (hole == std::string_view::npos) return pattern == path ? std::optional<std::string_view>("") : std::nullopt;
  const auto rest = pattern.substr(hole + kHole.size());
  if (path.size() <= hole + rest.size() || !path.starts_with(pattern.substr(0, hole)) || !path.ends_with(rest))
    return std::nullopt;
  const auto id = path.substr(hole, path.size() - hole - rest.size());
  return id.contains('/') || !format::is_text(id) ? std::nullopt : std::optional(id);
}

std::string cookie_in(const http::Request& request, const std::string& name) {
  const std::string header = request.header("cookie");
  for (const auto pair : format::split(header, ';')) {
    if (pair.starts_with(name + "=")) return std::string(pair.substr(name.size() + 1));
  }
  return "";
}

std::string bearer_in(const http::Request& request) {
  constexpr std::string_view kScheme = "bearer ";
  const std::string header = request.header("authorization");
  return format::lower(header).starts_with(kScheme)
             ? std::string(format::trim(std::string_view(header).substr(kScheme.size())))
             : "";
}

Result<Reply> carry_out(const Route& route, Call& call) {
  if (is_given(call, "unmask") && call.settings().has("mask"))
    LAZARET_TRY(cases::record_intent(*call.desk, "unmask", 0,
                                     std::string(format::trim(fmt::format("{} {}", route.path, call.id)))));
  auto reply = route.handle(call);
  if (call.context.execute) call.memo.forget();
  return reply;
}

}  // namespace

std::string cookie_name(const cases::Desk& desk) { return "lazaret_" + desk.store_id.substr(0, 6); }

Api::Api(Grounds grounds)
    : grounds_(std::move(grounds)),
      requests_(std::min<std::int64_t>(*grounds_.post.context.settings.integer("request-rate"), 1 << 30) *
                    kRatePeriod.count(),
                kRatePeriod),
      memo_(grounds_.desks) {
  for (const auto family :
       {session_routes, watching_routes, finding_routes, payload_routes, repair_routes, plan_routes, job_routes})
    routes_.append_range(family());
}

http::Response Api::answer(const http::Request& request) {
  Call call{.grounds = grounds_, .jobs = jobs_, .memo = memo_, .https = grounds_.gate.is_https(request)};
  auto reply = serve(call, request);
  if (!reply) {
    auto problem = call.problem_of(reply.error());
    note_denial(call, request, problem);
    return problem_response(problem);
  }
  if (auto* response = std::get_if<http::Response>(&*reply)) return std::move(*response);
  auto& value = std::get<app::Value>(*reply);
  if (!call.sees_payloads()) hide_error_filters(value);
  return json_response(std::move(value));
}

Result<Reply> Api::serve(Call& call, const http::Request& request) {
  if (auto problem = grounds_.gate.check_way(request).or_else([&] { return grounds_.gate.check_site(request); }))
    return call.refuse(problem->code, problem->message);
  LAZARET_ASSIGN(const Route* route, find_route(call, request));
  if (route->role) {
    LAZARET_TRY(identify(call, request));
    if (!requests_.take(call.person.name))
      return call.refuse(Code::rate_limited, "you make more requests than --request-rate allows; slow down");
    if (call.person.role < *route->role)
      return call.refuse(Code::forbidden, fmt::format("this needs the role {}, and yours is {}", name(*route->role),
                                                      name(call.person.role)));
  }
  // A client that is slow to send its body must not hold a connection to the store meanwhile.
  if (request.method == "POST") call.desk.reset();
  LAZARET_TRY(take_parameters(call, *route, request));
  LAZARET_TRY(borrow_desk(call));
  call.context.person = call.person.name;
  call.context.log = [&call](LogLevel, std::string_view line) { call.notes.emplace_back(line); };
  app::hand_over(*call.desk, call.context);
  if (!is_given(call, "background")) return carry_out(*route, call);
  return jobs_.start(call, [route](Call& later) { return carry_out(*route, later); });
}

Result<> Api::borrow_desk(Call& call) {
  if (call.desk) return {};
  auto desk = grounds_.desks.borrow();
  if (!desk) {
    // The caller may be a stranger, and the error may name the database and its user.
    grounds_.post.context.log(LogLevel::error, desk.error().message);
    return call.refuse(Code::store_unavailable, "the server cannot reach its case store; its log says why");
  }
  if (!*desk) return call.refuse_as_busy();
  call.desk = *std::move(desk);
  return {};
}

Result<const Route*> Api::find_route(Call& call, const http::Request& request) const {
  std::string methods;
  for (const Route& route : routes_) {
    const auto id = request.path.starts_with(kBasePath)
                        ? match_path(route.path, std::string_view(request.path).substr(kBasePath.size()))
                        : std::nullopt;
    if (!id) continue;
    call.id = *id;
    if (route.method == request.method) return &route;
    methods += fmt::format("{}{}", methods.empty() ? "" : " or ", route.method);
  }
  if (!methods.empty()) return call.refuse(Code::method_not_allowed, "this path takes " + methods);
  return call.refuse(Code::not_found, "the API has no such path; docs/openapi.yaml lists those under /api/v1");
}

Result<> Api::identify(Call& call, const http::Request& request) {
  const std::string bearer = bearer_in(request);
  // A proxy may pass on a token of its own.
  auto person = bearer.starts_with(access::kSecretPrefix) ? std::nullopt : grounds_.gate.vouched_for(request);
  if (!person) {
    LAZARET_TRY(borrow_desk(call));
    if (bearer.empty()) call.cookie = cookie_in(request, cookie_name(*call.desk));
    LAZARET_ASSIGN(person, bearer.empty() ? access::holder_of_session(*call.desk, call.cookie)
                                          : access::holder_of_token(*call.desk, bearer));
  }
  if (!person && !bearer.empty()) return call.refuse(Code::bad_credentials, "the token is unknown, revoked or expired");
  if (!person)
    return call.refuse(Code::unauthenticated,
                       "sign in, or send the header Authorization: Bearer TOKEN; `lazaret tokens` makes one");
  call.person = *std::move(person);
  const std::scoped_lock lock(mutex_);
  if (call.person.via != "proxy") uses_[call.person.name] = now();
  return {};
}

void Api::note_denial(const Call& call, const http::Request& request, access::Problem& problem) {
  const int status = status_of(problem.code);
  // The console asks this whenever it is opened.
  if ((status != 401 && status != 403) || (problem.code == Code::unauthenticated && request.path.ends_with("/session")))
    return;
  const bool known = !call.person.name.empty();
  if (!denials_.take(known ? "person " + call.person.name : request.peer)) {
    if (problem.code == Code::bad_credentials)
      problem = {.code = Code::rate_limited,
                 .message = "too many wrong secrets have come from your address; wait a minute"};
    return;
  }
  const auto what =
      fmt::format("{} {}: {}", request.method, app::clip(app::printable(request.path), 100), name(problem.code));
  const Log& log = grounds_.post.context.log;
  log(LogLevel::warning,
      fmt::format("denied {}, to {} at {}", what, known ? call.person.name : "a stranger", request.peer));
  if (!known) return;
  auto desk = call.desk ? call.desk : grounds_.desks.borrow().value_or(nullptr);
  if (!desk) return;
  desk->person = call.person.name;
  if (const auto noted = cases::record_intent(*desk, "denied", 0, what); !noted)
    log(LogLevel::error, noted.error().message);
}

Result<> Api::tidy(const cases::Desk& desk) {
  std::unique_lock lock(mutex_);
  if (now() - uses_written_at_ < kUseWriteInterval) return {};
  uses_written_at_ = now();
  const auto uses = std::exchange(uses_, {});
  lock.unlock();
  for (const auto& [person, at] : uses) LAZARET_TRY(access::note_use(desk, person, at));
  return forget_old_jobs(desk);
}

}  // namespace lazaret::api

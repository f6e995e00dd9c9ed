// Signing in and out, and tokens.

#include <fmt/format.h>

#include "app/routing.hpp"
#include "cases/approval.hpp"
#include "format/words.hpp"
#include "server/api/api.hpp"
#include "server/api/reply.hpp"

namespace lazaret::api {

struct ServerFacts {
  std::string_view version = LAZARET_VERSION;
  std::string_view broker;
  std::string cluster;
  std::string_view store;
  bool approval_required = false;
  bool masks = false;
  bool decodes = false;
  Duration interval{};
};

namespace {

Result<app::Value> session_of(const Call& call) {
  const app::Settings& server = call.post().context.settings;
  LAZARET_ASSIGN(const bool approval, cases::is_approval_required(*call.desk));
  auto session = std::get<app::Object>(app::to_value(call.person).data);
  session.push_back(field("server", ServerFacts{.broker = app::is_rocketmq(*call.post().cluster) ? "rocketmq" : "kafka",
                                                .cluster = call.post().cluster->id(),
                                                .store = call.desk->db().choose("sqlite", "postgresql"),
                                                .approval_required = approval,
                                                .masks = server.has("mask"),
                                                .decodes = server.has("decoder"),
                                                .interval = *server.duration("interval")}));
  return object(std::move(session));
}

Reply with_cookie(const Call& call, app::Value value, std::string_view secret, Duration life) {
  auto response = json_response(std::move(value));
  response.headers.emplace(
      "Set-Cookie", fmt::format("{}={}; Path=/api/v1; Max-Age={}; HttpOnly; SameSite=Strict{}", cookie_name(*call.desk),
                                secret, life / std::chrono::seconds(1), call.https ? "; Secure" : ""));
  return response;
}

Result<Reply> get_session(Call& call) { return session_of(call); }

Result<Reply> sign_in(Call& call) {
  LAZARET_ASSIGN(const auto session, access::open_session(*call.desk, format::trim(call.settings().text("secret"))));
  if (!session)
    return call.refuse(
        Code::bad_credentials,
        "that token or link is unknown, used, revoked or expired; `lazaret tokens --link` gives a new link");
  call.person = {.name = session->token.name,
                 .role = session->token.role,
                 .via = "cookie",
                 .expires_at = session->token.expires_at};
  LAZARET_ASSIGN(auto facts, session_of(call));
  return with_cookie(call, std::move(facts), session->secret, *session->token.expires_at - now());
}

Result<Reply> sign_out(Call& call) {
  LAZARET_TRY(access::close_session(*call.desk, call.cookie));
  return with_cookie(call, object({}), "", {});
}

Result<Reply> list_tokens(Call& call) {
  LAZARET_ASSIGN(const auto window, window_of(call));
  LAZARET_ASSIGN(const auto tokens, access::list_tokens(*call.desk));
  return object({field("items", window.of(tokens)), window.next(std::ssize(tokens)), field("command", call.command())});
}

Result<Reply> create_token(Call& call) {
  const app::Settings& settings = call.settings();
  Role role{};
  if (!parse_name(settings.text("role"), role))
    return fail("role is required: viewer, operator or admin", Error::Kind::usage);
  LAZARET_ASSIGN(const auto made,
                 access::create_token(*call.desk, settings.text("name"), role, settings.duration("expires")));
  call.words.insert(call.words.end(), {"--create", made.token.name});
  if (settings.has("expires")) call.words.insert(call.words.end(), {"--expires", settings.text("expires")});
  return action_reply(call, made);
}

Result<Reply> revoke_token(Call& call) {
  LAZARET_TRY(access::revoke(*call.desk, call.id));
  return action_reply(call, app::Object{field("name", call.id)});
}

}  // namespace

std::vector<Route> session_routes() {
  return {{"GET", "/session", Role::viewer, get_session},
          {"POST", "/session", std::nullopt, sign_in, "", "+secret"},
          {"DELETE", "/session", Role::viewer, sign_out},
          {"GET", "/tokens", Role::admin, list_tokens, "tokens", "+limit +after"},
          {"POST", "/tokens", Role::admin, create_token, "tokens", "+name role +expires"},
          {"DELETE", "/tokens/{id}", Role::admin, revoke_token, "tokens --revoke {id}"}};
}

}  // namespace lazaret::api

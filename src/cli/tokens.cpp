#include <fmt/format.h>

#include "app/case_desk.hpp"
#include "cli/commands.hpp"
#include "server/access/credentials.hpp"

namespace lazaret::cli {

struct IssuedSecret {
  std::string name;
  access::Role role;
  std::optional<Time> expires_at;
  std::string secret;
  std::optional<std::string> link{};
};

namespace {

Result<> issue_secret(const cases::Desk& desk, const app::Settings& settings, Output& out) {
  const bool is_link = settings.has("link");
  if (!is_link && !settings.has("role")) return settings.refuse("role", "a token needs one: viewer, operator or admin");
  auto role = access::Role::admin;
  parse_name(settings.text("role"), role);
  LAZARET_ASSIGN(const auto made,
                 is_link ? access::create_link(desk, settings.has("name") ? settings.text("name") : "admin", role)
                         : access::create_token(desk, settings.text("create"), role, settings.duration("expires")));
  IssuedSecret issued{
      .name = made.token.name, .role = role, .expires_at = made.token.expires_at, .secret = made.secret};
  if (is_link) issued.link = access::link_url(settings.text("url"), made);
  out.object(issued);
  out.note(is_link ? "The link signs one browser in."
                   : "The store keeps only a hash of the secret, so it cannot be shown again.");
  return {};
}

Result<> run_tokens(const app::Context& context, Output& out) {
  const app::Settings& settings = context.settings;
  LAZARET_ASSIGN(const auto desk, app::open_desk(context, nullptr));
  if (settings.has("create") || settings.has("link")) return issue_secret(desk, settings, out);
  if (settings.has("revoke")) {
    LAZARET_TRY(access::revoke(desk, settings.text("revoke")));
    out.note(fmt::format("The token, links and sessions of {} are ended.", settings.text("revoke")));
  }
  LAZARET_ASSIGN(const auto tokens, access::list_tokens(desk));
  out.list(tokens);
  if (tokens.empty()) out.hint("There is no token. To make one", {"tokens", "--create", "NAME", "--role", "operator"});
  return {};
}

}  // namespace

Command tokens_command() {
  return {.name = "tokens",
          .summary = "List, make and revoke the tokens of the console and the API",
          .details =
              "It works on the store that `serve` uses, and takes effect at once. A viewer sees no keys, values or "
              "error messages. "
              "An operator fixes and redrives. An admin also purges, and manages tokens.",
          .options = {{.name = "create",
                       .value = "NAME",
                       .help = "Make a token for this person or script",
                       .flag_only = true,
                       .excludes = "link|revoke"},
                      {.name = "role",
                       .type = Type::choice,
                       .value = "viewer|operator|admin",
                       .help = "Its role [default for a link: admin]",
                       .flag_only = true},
                      {.name = "expires",
                       .type = Type::duration,
                       .help = "How long it lasts [default: for ever]",
                       .flag_only = true,
                       .needs = "create"},
                      {.name = "revoke",
                       .value = "NAME",
                       .help = "End the token, links and sessions of this name",
                       .flag_only = true,
                       .excludes = "link"},
                      {.name = "link",
                       .type = Type::flag,
                       .help = "Make a link that signs one browser in, within an hour",
                       .flag_only = true},
                      {.name = "name",
                       .value = "NAME",
                       .help = "Whom the link signs in [default: admin]",
                       .flag_only = true,
                       .needs = "link"},
                      {.name = "url",
                       .value = "URL",
                       .help = "Where the console is",
                       .fallback = "http://127.0.0.1:9380",
                       .flag_only = true,
                       .needs = "link"}},
          .examples = {{"A token for the on-call engineer", "tokens --create oncall --role operator --expires 90d"},
                       {"Locked out", "tokens --link"},
                       {"End it", "tokens --revoke oncall"}},
          .run = run_tokens};
}

}  // namespace lazaret::cli

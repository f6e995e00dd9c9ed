#include "server/access/credentials.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <ranges>

#include "app/text.hpp"
#include "cases/approval.hpp"
#include "format/words.hpp"

namespace lazaret::access {

/// A row of `credentials`. A time of 0 is never.
struct Credential {
  std::string hash{};
  std::string kind{};  ///< `token`, `link` or `session`.
  std::string name{};
  Role role = Role::viewer;
  Time created_at{};
  std::string created_by{};  ///< Empty for the link of a first start.
  Time expires_at{};
  Time used_at{};
};

namespace {

using cases::Desk;

constexpr auto kRoleNames = std::to_array<std::string_view>({"viewer", "operator", "admin"});
constexpr auto kLinkLife = std::chrono::hours(1);
constexpr auto kSessionLife = std::chrono::hours(12);

/// On once somebody has had a way in, so that no later start writes an admin's link to a log.
constexpr std::string_view kClaimedPolicy = "claimed";

std::string hash_of(std::string_view secret) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::optional<Time> unless_never(Time time) { return time == Time{} ? std::nullopt : std::optional(time); }

Token token_of(const Credential& row) {
  return {.name = row.name,
          .role = row.role,
          .created_at = row.created_at,
          .created_by = row.created_by,
          .expires_at = unless_never(row.expires_at),
          .last_used_at = unless_never(row.used_at)};
}

Result<NewToken> issue(const Desk& desk, Credential row) {
  std::array<unsigned char, 32> bits{};
  if (RAND_bytes(bits.data(), bits.size()) != 1)
    return fail("the system gives no random numbers, so no secret can be made");
  auto secret = fmt::format("{}{:02x}", kSecretPrefix, fmt::join(bits, ""));
  row.hash = hash_of(secret);
  row.created_at = cases::present();
  LAZARET_TRY(desk.db().run("DELETE FROM credentials WHERE kind <> 'token' AND expires_at < $1", {row.created_at}));
  LAZARET_TRY(sql::insert(desk.db(), "credentials", row));
  return NewToken{.token = token_of(row), .secret = std::move(secret)};
}

Result<std::optional<Credential>> live_credential(const Desk& desk, std::string_view secret) {
  LAZARET_ASSIGN(auto rows, sql::select<Credential>(
                                desk.db(), "credentials WHERE hash = $1 AND (expires_at = 0 OR expires_at > $2)",
                                {hash_of(secret), cases::present()}));
  if (rows.empty()) return std::nullopt;
  return std::move(rows.front());
}

Result<std::optional<Person>> holder_of(const Desk& desk, std::string_view secret, std::string_view kind,
                                        std::string via) {
  LAZARET_ASSIGN(const auto row, live_credential(desk, secret));
  if (!row || row->kind != kind) return std::nullopt;
  return Person{
      .name = row->name, .role = row->role, .via = std::move(via), .expires_at = unless_never(row->expires_at)};
}

/// In the transaction that makes the change.
Result<> audit_access(const Desk& desk, std::string action, std::string detail) {
  LAZARET_TRY(cases::append_audit(desk, {.id = cases::random_id(),
                                         .made_at = cases::present(),
                                         .person = desk.person,
                                         .action = std::move(action),
                                         .detail = std::move(detail)}));
  return cases::set_policy(desk, kClaimedPolicy, true);
}

Result<NewToken> grant(const Desk& desk, Credential row) {
  LAZARET_TRY(check_name(row.name));
  row.created_by = app::printable(desk.person);
  NewToken made;
  LAZARET_TRY(desk.db().exclusively([&]() -> Result<> {
    LAZARET_ASSIGN(
        const auto namesakes,
        desk.db().integer("SELECT count(*) FROM credentials WHERE kind = 'token' AND lower(name) = lower($1)",
                          {row.name}));
    if (row.kind == "token" && namesakes > 0)
      return fail(fmt::format("there is a token named {} already; revoke it first, or choose another name", row.name));
    LAZARET_TRY(audit_access(desk, "create-" + row.kind, fmt::format("{}, as {}", row.name, name(row.role))));
    LAZARET_ASSIGN(made, issue(desk, row));
    return {};
  }));
  return made;
}

}  // namespace

std::string_view name(Role role) { return kRoleNames.at(std::to_underlying(role)); }
bool parse_name(std::string_view text, Role& role) { return cases::parse_among(kRoleNames, text, role); }

Result<> check_name(std::string_view person) {
  constexpr std::size_t kLongestName = 100;
  if (!person.empty() && person.size() <= kLongestName && format::trim(person) == person &&
      app::printable(person) == person && person.find_first_of("/,") == std::string_view::npos && person != "." &&
      person != "..")
    return {};
  return fail("a name is 1 to 100 bytes of printable text, without a slash, a comma, or a space at either end",
              Error::Kind::usage);
}

Result<NewToken> create_token(const Desk& desk, const std::string& person, Role role, std::optional<Duration> life) {
  if (life == Duration{})
    return fail("a token cannot expire at once; for one that never does, give no expiry", Error::Kind::usage);
  return grant(desk,
               {.kind = "token", .name = person, .role = role, .expires_at = life ? cases::present() + *life : Time{}});
}

Result<NewToken> create_link(const Desk& desk, const std::string& person, Role role) {
  return grant(desk, {.kind = "link", .name = person, .role = role, .expires_at = cases::present() + kLinkLife});
}

Result<std::optional<NewToken>> create_first_link(const Desk& desk) {
  LAZARET_ASSIGN(const bool claimed, cases::has_policy(desk, kClaimedPolicy));
  if (claimed) return std::nullopt;
  return issue(desk,
               {.kind = "link", .name = "admin", .role = Role::admin, .expires_at = cases::present() + kLinkLife});
}

std::string link_url(std::string_view origin, const NewToken& link) {
  if (origin.ends_with('/')) origin.remove_suffix(1);
  return fmt::format("{}/sign-in#{}", origin, link.secret);
}

Result<std::vector<Token>> list_tokens(const Desk& desk) {
  LAZARET_ASSIGN(const auto rows, sql::select<Credential>(desk.db(), "credentials WHERE kind = 'token' ORDER BY name"));
  return rows | std::views::transform(token_of) | std::ranges::to<std::vector>();
}

Result<> revoke(const Desk& desk, const std::string& person) {
  LAZARET_TRY(check_name(person));
  return desk.db().exclusively([&]() -> Result<> {
    LAZARET_ASSIGN(const auto ended, desk.db().run("DELETE FROM credentials WHERE lower(name) = lower($1)", {person}));
    if (ended == 0) return fail(fmt::format("no token, link or session is named {}", person), Error::Kind::not_found);
    return audit_access(desk, "revoke", person);
  });
}

Result<std::optional<Person>> holder_of_token(const Desk& desk, std::string_view secret) {
  return holder_of(desk, secret, "token", "token");
}

Result<std::optional<Person>> holder_of_session(const Desk& desk, std::string_view secret) {
  return holder_of(desk, secret, "session", "cookie");
}

Result<std::optional<NewToken>> open_session(Desk& desk, std::string_view secret) {
  // Asked first without the store's lock, so that a stranger's guesses hold up nobody.
  LAZARET_ASSIGN(auto row, live_credential(desk, secret));
  std::optional<NewToken> session;
  if (!row || row->kind == "session") return session;
  LAZARET_TRY(desk.db().exclusively([&]() -> Result<> {
    LAZARET_ASSIGN(row, live_credential(desk, secret));
    if (!row) return {};
    if (row->kind == "link")
      LAZARET_TRY(
          desk.db().run("DELETE FROM credentials WHERE kind = 'link' AND (hash = $1 OR created_by = '')", {row->hash}));
    desk.person = row->name;
    LAZARET_TRY(audit_access(desk, "sign-in", fmt::format("with a {}, as {}", row->kind, name(row->role))));
    const Time end =
        std::min<Time>(cases::present() + kSessionLife,
                       row->kind == "token" ? unless_never(row->expires_at).value_or(Time::max()) : Time::max());
    LAZARET_ASSIGN(
        session,
        issue(desk,
              {.kind = "session", .name = row->name, .role = row->role, .created_by = row->name, .expires_at = end}));
    return {};
  }));
  return session;
}

Result<> close_session(const Desk& desk, std::string_view secret) {
  LAZARET_TRY(desk.db().run("DELETE FROM credentials WHERE kind = 'session' AND hash = $1", {hash_of(secret)}));
  return {};
}

Result<> note_use(const Desk& desk, const std::string& person, Time at) {
  LAZARET_TRY(desk.db().run("UPDATE credentials SET used_at = $2 WHERE kind = 'token' AND name = $1", {person, at}));
  return {};
}

}  // namespace lazaret::access

#pragma once

#include "cases/desk.hpp"

// Tokens, one-time links and sessions. Each is 256 random bits, of which the store keeps only the SHA-256.

namespace lazaret::access {

/// Each may do all that those before it may.
enum class Role : std::uint8_t { viewer, operator_, admin };

[[nodiscard]] std::string_view name(Role role);
bool parse_name(std::string_view text, Role& role);

struct Person {
  std::string name{};
  Role role = Role::viewer;
  std::string via{};  ///< `token`, `cookie` or `proxy`.
  std::optional<Time> expires_at{};
};

struct Token {
  std::string name;
  Role role = Role::viewer;
  Time created_at{};
  std::string created_by;
  std::optional<Time> expires_at;
  std::optional<Time> last_used_at;
};

struct NewToken {
  Token token;
  std::string secret;
};

inline constexpr std::string_view kSecretPrefix = "lzt_";

/// Fails unless it can stand in the audit trail as one person's name.
[[nodiscard]] Result<> check_name(std::string_view person);

[[nodiscard]] Result<NewToken> create_token(const cases::Desk& desk, const std::string& person, Role role,
                                            std::optional<Duration> life);

/// By name.
[[nodiscard]] Result<std::vector<Token>> list_tokens(const cases::Desk& desk);

/// Ends the token, the links and the sessions of that name.
[[nodiscard]] Result<> revoke(const cases::Desk& desk, const std::string& person);

/// Signs one browser in, within an hour.
[[nodiscard]] Result<NewToken> create_link(const cases::Desk& desk, const std::string& person, Role role);

/// An admin's link, if the store has never had a token or a sign-in.
[[nodiscard]] Result<std::optional<NewToken>> create_first_link(const cases::Desk& desk);

/// The secret is in the fragment, which a browser sends to nobody.
[[nodiscard]] std::string link_url(std::string_view origin, const NewToken& link);

/// These give nothing for a secret that is unknown or has expired.
[[nodiscard]] Result<std::optional<Person>> holder_of_token(const cases::Desk& desk, std::string_view secret);
[[nodiscard]] Result<std::optional<Person>> holder_of_session(const cases::Desk& desk, std::string_view secret);

/// Trades a token or a link for a session. A link is used up.
[[nodiscard]] Result<std::optional<NewToken>> open_session(cases::Desk& desk, std::string_view secret);
[[nodiscard]] Result<> close_session(const cases::Desk& desk, std::string_view secret);

[[nodiscard]] Result<> note_use(const cases::Desk& desk, const std::string& person, Time at);

}  // namespace lazaret::access

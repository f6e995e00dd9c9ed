#pragma once

#include <stop_token>

#include "app/value.hpp"
#include "server/access/gate.hpp"
#include "server/desks.hpp"
#include "server/duties.hpp"
#include "server/logbook.hpp"

namespace lazaret::api {

using access::Code;
using access::Role;

/// Of a parameter, unless it is a record's value, and of a word in a command line.
inline constexpr std::size_t kLongestWord = 4096;

/// What the API stands on.
struct Grounds {
  const server::Post& post;
  const access::Gate& gate;
  const server::Logbook& logbook;
  server::Desks& desks;
  app::Catalog catalog;
};

class Jobs;
class Memo;

/// One request that has been let in. Its parameters are the settings of a command, so that it can call what the command
/// line calls.
struct Call {
  const Grounds& grounds;
  Jobs& jobs;
  Memo& memo;
  access::Person person{};
  std::string id{};      ///< From the path.
  std::string cookie{};  ///< The session's secret.
  bool https = false;
  std::shared_ptr<cases::Desk> desk{};
  app::Context context{};
  std::vector<std::string> words{};       ///< Of the command line that does the same.
  std::vector<std::string> last_words{};  ///< Those that execute it.
  std::vector<std::string> notes{};
  std::stop_token stop{};
  std::optional<Code> code{};

  [[nodiscard]] const app::Settings& settings() const { return context.settings; }
  [[nodiscard]] const server::Post& post() const { return grounds.post; }
  [[nodiscard]] bool sees_payloads() const { return person.role >= Role::operator_; }

  /// An error with a code that its kind would not give it.
  [[nodiscard]] std::unexpected<Error> refuse(Code why, std::string message) {
    code = why;
    return fail(std::move(message));
  }

  [[nodiscard]] std::unexpected<Error> refuse_as_busy() {
    return refuse(Code::busy, "the server has too much to do; try again in a moment");
  }

  [[nodiscard]] bool brokers_are_down() const;
  [[nodiscard]] access::Problem problem_of(const Error& error) const;
  [[nodiscard]] std::string command() const;
};

/// JSON, or a response of the handler's own making.
using Reply = std::variant<app::Value, http::Response>;

struct Route {
  std::string_view method;
  std::string_view path;     ///< Under `/api/v1`. `{id}` stands for one step.
  std::optional<Role> role;  ///< The least. Nothing for anybody.
  Result<Reply> (*handle)(Call&);
  std::string_view command{};  ///< The words that it stands for. The first names the table of options.

  /// The only options that a caller may give, so none may run a program or name a file. `FILTER` is the filters of
  /// cases. One that begins with `+` is the API's own, and has no place in the command line.
  std::string_view takes{};
};

/// Each is defined in the file of its name.
[[nodiscard]] std::vector<Route> session_routes();
[[nodiscard]] std::vector<Route> watching_routes();
[[nodiscard]] std::vector<Route> finding_routes();
[[nodiscard]] std::vector<Route> payload_routes();
[[nodiscard]] std::vector<Route> repair_routes();
[[nodiscard]] std::vector<Route> plan_routes();

}  // namespace lazaret::api

#include "loans.hpp"

#include <sqlite3.h>

#include <stdexcept>

namespace libraryd {
namespace {

using lazaret::Inbox;

template <class T>
T or_throw(lazaret::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

std::unique_ptr<sqlite3, int (*)(sqlite3*)> open_database(const std::string& file) {
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(file.c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr);
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database(opened, sqlite3_close);
  if (result != SQLITE_OK) throw std::runtime_error("cannot open " + file + ": " + sqlite3_errstr(result));
  sqlite3_busy_timeout(opened, 5000);
  return database;
}

}  // namespace

Loans::Loans(const std::string& file)
    : database_(open_database(file)), inbox_(or_throw(Inbox::open(database_.get(), {.scope = "libraryd"}))) {}

Loans::Outcome Loans::mark_returned(const LoanReturned& event) {
  execute("BEGIN IMMEDIATE");
  try {
    const Outcome outcome = apply(event);
    // An event that has had no effect must leave no trace in the inbox, or its retry would pass for a duplicate.
    execute(outcome == Outcome::returned || outcome == Outcome::corrected ? "COMMIT" : "ROLLBACK");
    return outcome;
  } catch (...) {
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

Loans::Outcome Loans::apply(const LoanReturned& event) {
  const std::int64_t correction = event.correction.value_or(0);
  const std::string name = event.loanId + ":returned:" + std::to_string(correction);
  if (or_throw(inbox_.claim(name)) == Inbox::Seen::before) return Outcome::duplicate;
  if (or_throw(inbox_.advance(event.loanId, correction)) != Inbox::Age::newer) return Outcome::outdated;

  const auto change = or_throw(inbox_.apply({.table = "loans",
                                             .key_column = "loan_id",
                                             .key = event.loanId,
                                             .column = "state",
                                             .from = {"out"},
                                             .to = "returned"}));
  if (change == Inbox::Change::missing) return Outcome::unknown;
  if (change == Inbox::Change::illegal) return Outcome::written_off;

  execute("UPDATE loans SET fine = ?2 WHERE loan_id = ?1", event);
  execute("INSERT INTO receipts (loan_id, fine, member_id) VALUES (?1, ?2, ?3)", event);
  return change == Inbox::Change::applied ? Outcome::returned : Outcome::corrected;
}

void Loans::execute(const char* sql, const LoanReturned& event) {
  sqlite3_stmt* statement = nullptr;
  const bool prepared = sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr) == SQLITE_OK;
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  const int wanted = sqlite3_bind_parameter_count(statement);
  if (wanted >= 1)
    sqlite3_bind_text(statement, 1, event.loanId.data(), static_cast<int>(event.loanId.size()), SQLITE_STATIC);
  if (wanted >= 2) sqlite3_bind_int64(statement, 2, event.fine);
  if (wanted >= 3) sqlite3_bind_int64(statement, 3, event.memberId);
  if (!prepared || sqlite3_step(statement) != SQLITE_DONE) {
    throw std::runtime_error(std::string("the loans database: ") + sqlite3_errmsg(database_.get()));
  }
}

}  // namespace libraryd

#include "loans.hpp"

#include <sqlite3.h>

#include <stdexcept>

namespace libraryd {

Loans::Loans(const std::string& file) : database_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(file.c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr);
  database_.reset(opened);
  if (result != SQLITE_OK) throw std::runtime_error("cannot open " + file + ": " + sqlite3_errstr(result));
  sqlite3_busy_timeout(opened, 5000);
}

Loans::Outcome Loans::mark_returned(const LoanReturned& event) {
  if (finds_a_row("UPDATE loans SET state = 'returned', fine = ?3"
                  " WHERE loan_id = ?1 AND member_id = ?2 AND state = 'out' RETURNING 1",
                  event)) {
    return Outcome::returned;
  }
  const bool before =
      finds_a_row("SELECT 1 FROM loans WHERE loan_id = ?1 AND member_id = ?2 AND state <> 'out'", event);
  return before ? Outcome::returned_before : Outcome::unknown;
}

bool Loans::finds_a_row(const char* sql, const LoanReturned& event) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr) == SQLITE_OK);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  sqlite3_bind_text(statement, 1, event.loanId.data(), static_cast<int>(event.loanId.size()), SQLITE_STATIC);
  sqlite3_bind_int64(statement, 2, event.memberId);
  if (sqlite3_bind_parameter_count(statement) == 3) sqlite3_bind_int64(statement, 3, event.fine);

  // An update is committed only by the step that ends it.
  bool found = false;
  int step = SQLITE_ROW;
  while ((step = sqlite3_step(statement)) == SQLITE_ROW) found = true;
  check(step == SQLITE_DONE);
  return found;
}

void Loans::check(bool succeeded) const {
  if (!succeeded) throw std::runtime_error(std::string("the loans database: ") + sqlite3_errmsg(database_.get()));
}

}  // namespace libraryd

#pragma once

#include <cstdint>
#include <lazaret/inbox.hpp>
#include <memory>
#include <optional>
#include <string>

namespace libraryd {

/// What a branch publishes when a book comes back. The record's key is the loan's id.
struct LoanReturned {
  std::string loanId;
  std::int64_t memberId = 0;
  std::int64_t fine = 0;  ///< In cents.
  std::optional<std::string> note;
  std::optional<std::int64_t> correction;  ///< A branch corrects a fine by publishing again with 1, then 2...
};

/// The library's loans, in SQLite. Throws std::runtime_error if the database fails.
class Loans {
 public:
  enum class Outcome : std::uint8_t { returned, corrected, duplicate, outdated, written_off, unknown };

  explicit Loans(const std::string& file);

  /// Gives an event its effect at most once, however often and however late it is delivered.
  Outcome mark_returned(const LoanReturned& event);

 private:
  Outcome apply(const LoanReturned& event);
  void execute(const char* sql, const LoanReturned& event = {});

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
  lazaret::Inbox inbox_;
};

}  // namespace libraryd

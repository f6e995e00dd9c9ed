#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

struct sqlite3;

namespace libraryd {

/// What a branch publishes when a book comes back. The record's key is the loan's id.
struct LoanReturned {
  std::string loanId;
  std::int64_t memberId = 0;
  std::int64_t fine = 0;  ///< In cents.
  std::optional<std::string> note;
};

/// The library's loans, in SQLite. Throws std::runtime_error if the database fails.
class Loans {
 public:
  enum class Outcome : std::uint8_t { returned, returned_before, unknown };

  explicit Loans(const std::string& file);

  /// Changes a loan at most once, since Kafka may deliver a record twice.
  Outcome mark_returned(const LoanReturned& event);

 private:
  bool finds_a_row(const char* sql, const LoanReturned& event);
  void check(bool succeeded) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace libraryd

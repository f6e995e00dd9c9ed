#pragma once

#include "cases/desk.hpp"
#include "format/business_key.hpp"

namespace lazaret::cases {

/// Reads a case's business key, producer and version out of its record, by its source's rules.
class Labeller {
 public:
  [[nodiscard]] static Result<Labeller> of(const Source& source);

  void label(Case& head, const Message& message) const;

 private:
  format::BusinessKey business_key_;
  std::vector<std::string> producer_headers_;
  std::vector<std::string> version_headers_;
};

/// Stores the labels of cases. Needs a transaction.
[[nodiscard]] Result<> save_labels(const Desk& desk, std::span<const FullCase> page);

/// Labels all of a source's cases again, and then stores its rules.
[[nodiscard]] Result<> change_rules(const Desk& desk, const Source& source);

struct Cause {
  std::string id;
  std::int64_t fingerprint = 0;  ///< The version of the rule that made the pattern.
  std::string error_class;
  std::string error_type;
  std::string pattern;
};

/// Finds the causes of cases, and remembers the new ones until they are saved.
class CauseBook {
 public:
  [[nodiscard]] const std::string& cause_of(const Case& head);
  [[nodiscard]] std::vector<Cause> take();

 private:
  std::map<std::string, Cause> causes_;
};

[[nodiscard]] Result<> save_causes(const Desk& desk, std::span<const Cause> causes);

}  // namespace lazaret::cases

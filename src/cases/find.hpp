#pragma once

#include "cases/tally.hpp"

namespace lazaret::cases {

struct CauseSummary {
  std::string id;
  std::int64_t cases = 0;
  std::int64_t open = 0;  ///< Open or fixed: those that wait for a person.
  Time first_seen{};
  Time last_seen{};
  std::vector<std::string> topics{};  ///< The most frequent first, and a few at most, as in the next two.
  std::vector<std::string> groups{};
  std::vector<std::string> producers{};  ///< Each with its version behind it.
  std::string class_{};
  std::string type{};
  std::string pattern{};
  std::int64_t fingerprint = 0;
};

/// Those with the most open cases first. The same pass fills `trends`, if given.
[[nodiscard]] Result<std::vector<CauseSummary>> find_causes(const Desk& desk, const Filter& filter,
                                                            Trends* trends = nullptr);

/// Everything that the store knows about a case.
struct Dossier {
  FullCase item{};
  Source source{};
  std::vector<Revision> revisions{};
  std::vector<Delivery> deliveries{};
  std::vector<AuditEntry> audit{};
};

/// For cases in the order of their numbers.
[[nodiscard]] Result<std::vector<Dossier>> load_dossiers(const Desk& desk, std::vector<FullCase> page);
[[nodiscard]] Result<Dossier> find_case(const Desk& desk, const std::string& id);

struct AuditQuery {
  std::string case_id{};
  std::string person{};  ///< A part of the name.
  std::string action{};
  std::optional<Time> since{};
  std::optional<std::int64_t> newest{};  ///< Only this many.
  std::string before{};                  ///< Only those older than the entry of this id.
};

/// Oldest first.
[[nodiscard]] Result<std::vector<AuditEntry>> find_audit(const Desk& desk, const AuditQuery& query);

}  // namespace lazaret::cases

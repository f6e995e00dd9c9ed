#pragma once

#include "cases/display.hpp"
#include "cases/find.hpp"
#include "cases/pages.hpp"

// Cases as people and scripts see them. What is not known is null.

namespace lazaret::app {

struct CaseRow {
  std::string id;
  cases::State state = cases::State::open;
  std::optional<std::string> topic;
  std::optional<std::int64_t> partition;
  std::optional<std::int64_t> offset;
  std::optional<std::string> group;
  std::optional<std::string> key;
  std::optional<std::string> business_key;
  std::string cause;
  std::string class_;
  std::string type;
  std::string reason;
  std::int64_t attempts = 0;
  Time first_failure{};
  Time last_failure{};
  std::optional<Time> timestamp;  ///< The record's own.
  std::string producer;
  std::string version;
  std::string decoder;
  std::string why;
  std::string operator_;
  std::int64_t revision = 0;
  std::string plan;
  std::string format;
  std::string from;
  std::int64_t from_partition = 0;
  std::int64_t from_offset = 0;
  std::optional<std::string> queue;  ///< On RocketMQ, as is the id.
  std::optional<std::string> message_id;
};

[[nodiscard]] Result<> list_cases(const cases::Desk& desk, const cases::Filter& filter, cases::Walk walk,
                                  const cases::Display& display, const std::function<void(const CaseRow&)>& each);

struct CaseDetail {
  struct Event {
    Time at{};
    std::string person;
    std::string action;
    std::string detail;
    std::string reason;
  };
  struct Redrive {
    std::string plan;
    std::int64_t revision = 0;
    cases::Outcome outcome = cases::Outcome::pending;
  };

  std::vector<Header> headers{};
  std::string value_form{};
  std::optional<std::string> value{};  ///< As it would be redriven.
  std::string original_form{};
  std::optional<std::string> original{};  ///< Only of a case that has been fixed.
  std::string stack{};
  std::vector<Redrive> redrives{};
  std::vector<Event> history{};
};

[[nodiscard]] Result<std::pair<CaseRow, CaseDetail>> show_case(cases::Dossier dossier, const cases::Display& display);

using WriteText = std::function<Result<>(std::string_view)>;

/// A list for a spreadsheet, without values. Returns the number of cases.
[[nodiscard]] Result<std::int64_t> export_csv(const cases::Desk& desk, const cases::Filter& filter,
                                              const cases::Display& display, const WriteText& write);

struct AuditRow {
  Time at{};
  std::string person;
  std::string action;
  std::int64_t cases = 0;
  std::string detail;
  std::string reason;
  std::string id;
};

[[nodiscard]] AuditRow audit_row(const cases::AuditEntry& entry);

}  // namespace lazaret::app

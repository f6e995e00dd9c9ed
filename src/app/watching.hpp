#pragma once

#include "app/context.hpp"
#include "cases/display.hpp"
#include "watch/dead_letters.hpp"
#include "watch/doctor.hpp"
#include "watch/ledger.hpp"
#include "watch/watcher.hpp"

// What src/watch needs to know of Kafka and of the settings.

namespace lazaret::app {

[[nodiscard]] watch::Halt halt_of(std::string_view metadata);

/// From `--quarantine-topic`.
[[nodiscard]] watch::QuarantineOf quarantine_of(const Settings& settings);

/// Watches for one window, with a progress bar.
[[nodiscard]] Result<std::vector<watch::Reading>> watch_for(const Context& context, broker::Cluster& cluster,
                                                            watch::Scope scope, Duration window);

/// Collects `--from`, what the store remembers, and the topic's dead-letter topics of the usual names.
/// Gives the names of all these.
[[nodiscard]] Result<std::vector<std::string>> collect_for(const Context& context, const cases::Desk& desk,
                                                           const watch::Subscription& subscription);

/// Empty unless Lazaret has run the group on the topic. Without the right to tell, it warns.
[[nodiscard]] Result<watch::Waits> waits_of(const Context& context, broker::Cluster& cluster,
                                            const watch::Subscription& subscription, const watch::Stretch& stretch);

[[nodiscard]] Result<watch::Retries> retries_of(const Context& context, broker::Cluster& cluster,
                                                const watch::Subscription& subscription);

/// A record for a person to recognise.
struct RecordView {
  std::int64_t offset = 0;
  Time timestamp{};
  std::optional<std::string> key{};
  std::int64_t bytes = 0;
  std::string form{};
  std::string value{};  ///< Its first thousand bytes or so, masked.
};

[[nodiscard]] RecordView view_of(const broker::StoredRecord& record, const cases::Display& display);

}  // namespace lazaret::app

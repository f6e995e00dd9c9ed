#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "watch/doctor.hpp"

namespace lazaret::watch {
namespace {

constexpr std::int64_t kRepeatsThatMatter = 5;
constexpr std::int64_t kPileThatMatters = 100;
constexpr std::size_t kPartitionsNamed = 10;

class Triage {
 public:
  explicit Triage(const Patient& patient) : patient_(patient) {}

  std::vector<Finding> run() && {
    ask("lag", "no partition is behind", &Triage::lag);
    ask("cause", "no cause repeats in the dead letters of the last hour", &Triage::cause);
    ask("stuck", "no partition is stuck", &Triage::stuck);
    ask("dependency", "nothing points to a failing dependency", &Triage::dependency);
    ask("pile-up", "retries and dead letters are not piling up", &Triage::pile_up);
    return std::move(findings_);
  }

 private:
  using Level = Finding::Level;

  void ask(std::string_view check, std::string_view if_fine, void (Triage::*look)()) {
    check_ = check;
    const auto before = findings_.size();
    (this->*look)();
    if (findings_.size() == before) find(Level::ok, patient_.group, std::string(if_fine));
  }

  void find(Level level, const std::string& subject, std::string finding, std::string fix = {}) {
    findings_.push_back({.check = std::string(check_),
                         .level = level,
                         .subject = subject,
                         .finding = std::move(finding),
                         .fix = std::move(fix)});
  }

  [[nodiscard]] std::int64_t count(Diagnosis status) const {
    return std::ranges::count(patient_.readings, status, &Reading::status);
  }

  /// No record stops every partition at once, unless one thread serves them all.
  [[nodiscard]] bool all_stand_still() const {
    return count(Diagnosis::stuck) > 1 &&
           std::ranges::none_of(patient_.readings, [](const Reading& each) { return each.consumed > 0; });
  }

  void lag() {
    std::int64_t total = 0;
    std::int64_t behind = 0;
    std::int64_t growing = 0;
    for (const Reading& each : patient_.readings) {
      if (each.status == Diagnosis::ok || each.lag <= 0) continue;
      total += *each.lag;
      ++behind;
      growing += each.status == Diagnosis::backlog && each.produced > each.consumed ? 1 : 0;
    }
    if (behind == 0) return;
    const auto partitions = std::ssize(patient_.readings);
    const bool global = 2 * behind > partitions;
    const auto extent = fmt::format("the lag is {}: {} of {} partitions are behind, by {} offsets in all",
                                    global ? "global" : "local", behind, partitions, total);
    if (const auto stopped = count(Diagnosis::stopped); stopped > 0) {
      find(Level::problem, patient_.group, fmt::format("{}, and no member holds {} of them", extent, stopped),
           "Start the consumers. If they keep exiting, their log names the record");
    } else if (growing > 0) {
      find(Level::warning, patient_.group,
           fmt::format("{}, and {} move more slowly than they are written", extent, growing),
           global ? "Add consumers, up to one a partition, or make the handler faster"
                  : "Look for a hot key, or a slow member: " + patient_.command({"lag", "--group", patient_.group}));
    } else {
      find(Level::warning, patient_.group, extent,
           "See each partition, and its time to drain: " + patient_.command({"lag", "--group", patient_.group}));
    }
  }

  void cause() {
    for (const auto& [topic, recent] : patient_.recent) {
      if (!recent) {
        find(Level::unknown, topic, recent.error().message, "Give this user the Read right on the topic");
      } else if (recent->of_commonest >= kRepeatsThatMatter) {
        find(Level::warning, topic,
             fmt::format("one cause repeats in {} of the latest {} dead letters: {}", recent->of_commonest,
                         recent->sampled, recent->commonest),
             "See since when, and from which producer: " + patient_.command({"causes", "--from", topic}));
      }
    }
  }

  [[nodiscard]] std::string cure(const Reading& each) const {
    switch (each.status) {
      case Diagnosis::stuck:
        if (all_stand_still())
          return "Every partition stands still, so rule out the dependency before you isolate a record";
        return "Preview setting the record aside: " +
               patient_.command({"isolate", "--group", patient_.group, "--topic", each.seen.where.topic, "--partition",
                                 each.seen.partition()});
      case Diagnosis::blocked:
        return "The consumer's log names the topic and the cause. It goes on by itself once that is put right";
      case Diagnosis::open_transaction:
        return "Find its producer with kafka-transactions.sh describe-producers, or find-hanging. It ends by itself at "
               "transaction.timeout.ms";
      case Diagnosis::offsets_gone:
        return fmt::format(
            "Those records cannot be recovered from {}. Choose where to go on with {}, and lengthen the retention",
            patient_.dialect.name, patient_.dialect.reset_offsets);
      case Diagnosis::unavailable: return "Bring back a broker that has a replica of it";
      default: return {};
    }
  }

  void stuck() {
    std::size_t found = 0;
    for (const Reading& each : patient_.readings) {
      auto fix = cure(each);
      if (fix.empty() || ++found > kPartitionsNamed) continue;
      const auto at = each.head_offset ? each.head_offset : each.seen.committed;
      find(Level::problem, each.seen.where.topic,
           fmt::format("partition {} is {}{}{}{}", each.seen.partition(), name(each.status),
                       at ? fmt::format(" at offset {}", *at) : "", each.note.empty() ? "" : ": ", each.note),
           std::move(fix));
    }
    if (found > kPartitionsNamed)
      find(Level::problem, patient_.group, fmt::format("and {} more partitions", found - kPartitionsNamed),
           "See all: " + patient_.command({"lag", "--group", patient_.group}));
  }

  void dependency() {
    const auto paused = std::ranges::find(patient_.readings, Diagnosis::paused, &Reading::status);
    if (paused != patient_.readings.end()) {
      find(Level::problem, patient_.group, paused->note,
           paused->seen.halt == Halt::outage
               ? "The consumer's log names the failure. Repair what it calls; it resumes by itself"
               : "Stop the producer of the bad records, or repair the handler; then restart the consumer");
    } else if (all_stand_still()) {
      find(Level::problem, patient_.group,
           fmt::format("all {} partitions with work stand still, which points to the consumer or to what it calls",
                       count(Diagnosis::stuck)),
           "Read the consumer's log and check its database. If it commits less often than was watched, give a longer "
           "--for");
    }
  }

  void pile_up() {
    for (const Retries& each : patient_.retries) {
      const auto list = patient_.command({"waiting", "--group", patient_.group, "--topic", each.topic});
      if (each.unowned > 0) {
        find(Level::problem, each.topic,
             fmt::format("{} records wait for a retry, and no Lazaret member will make it", each.unowned),
             "Start one, or add --quarantine-now to: " + list);
      } else if (std::cmp_greater_equal(each.waiting, kPileThatMatters)) {
        find(Level::warning, each.topic,
             fmt::format("{} records wait for a retry, most often after: {}", each.waiting, each.commonest),
             "Once that is cured, add --retry-now to: " + list);
      }
    }
    for (const auto& [topic, recent] : patient_.recent) {
      if (!recent || recent->last_hour < kPileThatMatters) continue;
      find(Level::warning, topic, fmt::format("{} dead letters came in the last hour", recent->last_hour),
           "Group them by cause: " + patient_.command({"causes", "--from", topic}));
    }
  }

  const Patient& patient_;
  std::string_view check_;
  std::vector<Finding> findings_;
};

}  // namespace

std::string_view name(Finding::Level level) {
  return std::to_array<std::string_view>({"ok", "unknown", "warning", "problem"}).at(std::to_underlying(level));
}

std::vector<Finding> triage(const Patient& patient) { return Triage(patient).run(); }

}  // namespace lazaret::watch

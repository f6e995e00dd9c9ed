#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "watch/doctor.hpp"
#include "watch/isolate.hpp"

namespace lazaret::watch {
namespace {

class SetupCheck {
 public:
  SetupCheck(broker::Cluster& cluster, const Patient& patient, Time now)
      : cluster_(cluster), patient_(patient), now_(now) {}

  std::vector<Finding> run() && {
    for (const auto& topic : patient_.topics) source(topic);
    for (const auto& [topic, origin] : patient_.dead_letter_topics) {
      traceable(topic);
      collected(topic);
      keeps(topic, origin);
      no_loop(topic);
    }
    weaknesses();
    deduplication();
    return std::move(findings_);
  }

 private:
  using Level = Finding::Level;

  void find(std::string_view check, Level level, const std::string& subject, std::string finding,
            std::string fix = {}) {
    findings_.push_back({.check = std::string(check),
                         .level = level,
                         .subject = subject,
                         .finding = std::move(finding),
                         .fix = std::move(fix)});
  }

  /// Whether it has a value. If not, that is the finding.
  template <class T>
  bool known(std::string_view check, const std::string& subject, const Result<T>& result) {
    if (!result) find(check, Level::unknown, subject, result.error().message, "Put that right, and run this again");
    return result.has_value();
  }

  [[nodiscard]] std::string keep_twice_the_period(const std::string& topic) const {
    const Duration wanted = 2 * patient_.reconcile_every;
    return fmt::format(fmt::runtime(patient_.dialect.set_retention), fmt::arg("topic", topic),
                       fmt::arg("ms", wanted / std::chrono::milliseconds(1)),
                       fmt::arg("hours", std::chrono::ceil<std::chrono::hours>(wanted).count()));
  }

  void weaknesses() {
    auto topics = patient_.topics;
    topics.append_range(patient_.dead_letter_topics | std::views::keys);
    const auto found = cluster_.weaknesses(patient_.group, topics);
    if (!known("broker", "", found)) return;
    for (const auto& each : *found)
      find(each.check, each.severe ? Level::problem : Level::warning, each.subject, each.finding, each.fix);
  }

  void may_stop(const std::string& topic) {
    if (const auto may = may_commit(cluster_, patient_.group, topic)) {
      find("stop", Level::ok, topic, "you may move the group's commit, which `isolate` needs");
    } else {
      find("stop", Level::warning, topic, "you could not free a stuck partition", may.error().message);
    }
  }

  void recoverable(const std::string& topic) {
    const auto origins = patient_.dead_letter_topics | std::views::values;
    if (std::ranges::contains(origins, topic) || std::ranges::contains(origins, "")) return;
    if (!patient_.dialect.dead_letter_prefix.empty() && !patient_.group.empty()) {
      return find("recover", Level::ok, topic,
                  fmt::format("there is no dead letter yet; the broker creates {}{} for the first",
                              patient_.dialect.dead_letter_prefix, patient_.group));
    }
    find("recover", Level::warning, topic,
         "no dead-letter topic was found, so a bad record either stalls its partition or is dropped",
         "Name it with --from TOPIC. If there is none, give the consumer one, or put `lazaret run` in front of it");
  }

  void may_redrive(const std::string& topic) {
    const auto log = patient_.retry_logs.find(topic);
    const std::string& destination = log != patient_.retry_logs.end() ? log->second : topic;
    if (const auto rights = cluster_.topic_rights(destination); known("redrive", destination, rights)) {
      find("redrive", rights->write ? Level::ok : Level::warning, destination,
           rights->write ? "you may write where a redrive goes" : "you could not redrive a case",
           rights->write ? "" : patient_.dialect.grant_command("Write", "--topic " + destination));
    }
  }

  void source(const std::string& topic) {
    const bool tells_rights = patient_.dialect.grant_command != nullptr;
    if (!patient_.group.empty()) detectable(topic);
    if (!patient_.group.empty() && tells_rights) may_stop(topic);
    recoverable(topic);
    if (tells_rights) may_redrive(topic);
    const auto settings = cluster_.settings(topic);
    if (const auto kept = settings ? retention_of(*settings) : std::nullopt; kept && *kept < patient_.reconcile_every) {
      find("retention", Level::warning, topic,
           fmt::format("it keeps records for {}, so a loss that reconciling finds after {} cannot be recovered",
                       patient_.spell(*kept), patient_.spell(patient_.reconcile_every)),
           "Reconcile more often, or run " + keep_twice_the_period(topic));
    }
  }

  void detectable(const std::string& topic) {
    const auto blind = std::ranges::count_if(patient_.readings, [&](const Reading& each) {
      return each.seen.where.topic == topic && each.status == Diagnosis::no_commit;
    });
    if (blind > 0) {
      return find(
          "detect", Level::warning, topic,
          fmt::format("{} partition(s) hold records and have no commit, so their lag cannot be seen", blind),
          "Have the consumer commit its offsets to the broker. If it does, it may be stuck on the first record");
    }
    find("detect", Level::ok, topic,
         fmt::format("the group commits to {}, so `lag` and `serve` can see a stall{}", patient_.dialect.name,
                     patient_.dialect.retry_prefix.empty()
                         ? ""
                         : ", unless it is an unordered POP group, whose offset moves at delivery"));
  }

  void traceable(const std::string& topic) {
    const auto& recent = patient_.recent.at(topic);
    if (!known("trace", topic, recent) || recent->sampled == 0) return;
    if (recent->without_origin == 0)
      return find("trace", Level::ok, topic, "its dead letters say where they came from");
    find("trace", Level::warning, topic,
         fmt::format("{} of the latest {} dead letters do not say where they came from", recent->without_origin,
                     recent->sampled),
         patient_.dialect.dead_letter_prefix.empty()
             ? "Have their writer add the headers original-topic, original-partition and original-offset"
             : "The broker's index of message ids says so while it holds the original: set messageIndexEnable=true, "
               "and give this user Get on the topic");
  }

  void collected(const std::string& topic) {
    const auto pile = pile_of(cluster_, topic);
    if (!known("collect", topic, pile)) return;
    const auto fix = fmt::format("Keep this running: {}", patient_.command({"serve", "--from", topic}));
    if (pile->is_near_expiry(now_)) {
      const auto left = std::max(*pile->oldest_uncollected + *pile->retention - now_, Duration{});
      find("collect", Level::problem, topic,
           fmt::format("{} dead letters are uncollected, and the oldest may be deleted in {}", pile->uncollected,
                       patient_.spell(left)),
           fix);
    } else if (!pile->ever_collected) {
      find("collect", pile->uncollected > 0 ? Level::problem : Level::warning, topic,
           fmt::format("nobody collects it into a case store, and it holds {} dead letters", pile->uncollected), fix);
    } else if (pile->oldest_uncollected && now_ - *pile->oldest_uncollected > std::chrono::hours(1)) {
      find("collect", Level::warning, topic,
           fmt::format("{} dead letters are uncollected, the oldest for {}", pile->uncollected,
                       patient_.spell(now_ - *pile->oldest_uncollected)),
           fix);
    } else {
      find("collect", Level::ok, topic, "a case store collects it");
    }
  }

  void keeps(const std::string& topic, const std::string& origin) {
    const auto settings = cluster_.settings(topic);
    if (!known("retention", topic, settings)) return;
    const auto kept = retention_of(*settings);
    if (settings->compacts.value_or(false)) {
      find("retention", Level::problem, topic, "it is compacted, so it keeps only the last failure of each key",
           patient_.dialect.alter_command(topic, "cleanup.policy=delete,retention.ms=-1"));
    } else if (kept && patient_.dialect.alter_command == nullptr) {
      // No topic can be told to keep them, so it is the check `collect` that can fail.
      find("retention", Level::ok, topic,
           fmt::format("the broker deletes dead letters after {}, or sooner if its disk fills; a case store keeps "
                       "those that it has collected",
                       patient_.spell(*kept)));
    } else if (kept && *kept < 2 * patient_.reconcile_every) {
      find("retention", Level::problem, topic,
           fmt::format("its retention is {}, less than twice the reconciliation period of {}", patient_.spell(*kept),
                       patient_.spell(patient_.reconcile_every)),
           keep_twice_the_period(topic));
    } else if (settings->retention_bytes >= 0) {
      find("retention", Level::warning, topic, "it has a limit of size, so a surge deletes older dead letters",
           patient_.dialect.alter_command(topic, "retention.bytes=-1"));
    } else {
      find("retention", Level::ok, topic,
           kept ? "it keeps dead letters for " + patient_.spell(*kept) : "it keeps dead letters for ever");
    }
    if (!origin.empty() && settings->max_record_bytes) headroom(topic, *settings, origin);
    replicated(topic, origin);
  }

  void headroom(const std::string& topic, const broker::TopicSettings& settings, const std::string& origin) {
    constexpr std::int64_t kRoomForAStack = 65'536;
    const auto of_origin = cluster_.settings(origin);
    if (!known("size", origin, of_origin) || !of_origin->max_record_bytes || !settings.max_record_bytes) return;
    const std::int64_t wanted = std::min<std::int64_t>(*of_origin->max_record_bytes + kRoomForAStack, INT32_MAX);
    if (*settings.max_record_bytes >= wanted)
      return find("size", Level::ok, topic, "it has room for the largest record and its headers");
    find("size", *settings.max_record_bytes < *of_origin->max_record_bytes ? Level::problem : Level::warning, topic,
         fmt::format("it takes {} bytes and {} takes {}, so a large record with a stack trace would be refused",
                     *settings.max_record_bytes, origin, *of_origin->max_record_bytes),
         patient_.dialect.alter_command(topic, fmt::format("max.message.bytes={}", wanted)));
  }

  void replicated(const std::string& topic, const std::string& origin) {
    const auto info = cluster_.topic(topic);
    if (!known("replication", topic, info)) return;
    const std::int32_t of_origin = origin.empty() ? 1 : cluster_.topic(origin).value_or(broker::TopicInfo{}).replicas;
    if (info->replicas >= std::max(of_origin, 2))
      return find("replication", Level::ok, topic, fmt::format("it has {} replicas", info->replicas));
    find("replication", info->replicas < of_origin ? Level::problem : Level::warning, topic,
         info->replicas < of_origin
             ? fmt::format("it has {} replica(s), and {} has {}", info->replicas, origin, of_origin)
             : "it has one replica, so a lost disk loses dead letters",
         std::string(patient_.dialect.add_replicas));
  }

  void no_loop(const std::string& topic) {
    const auto& recent = patient_.recent.at(topic);
    const std::string fix = "Unsubscribe the consumer from it, and send records back only with `lazaret redrive`";
    if (recent && recent->from_itself > 0) {
      find("loop", Level::problem, topic,
           fmt::format("{} of its latest dead letters were read from it and failed again", recent->from_itself), fix);
    } else if (std::ranges::any_of(patient_.readings,
                                   [&](const Reading& each) { return each.seen.where.topic == topic; })) {
      find("loop", Level::problem, topic,
           fmt::format("group {} reads its own dead-letter topic, so a bad record can loop", patient_.group), fix);
    } else if (recent) {
      find("loop", Level::ok, topic, "nothing shows a loop");
    }
  }

  void deduplication() {
    const auto window = patient_.spell(patient_.redrive_window);
    if (!patient_.dedup_ttl) {
      find("dedup", Level::unknown, patient_.group,
           "the broker cannot tell how long the handler remembers what it has processed", "Say so with --dedup-ttl");
    } else if (*patient_.dedup_ttl < patient_.redrive_window) {
      find("dedup", Level::problem, patient_.group,
           fmt::format(
               "the dedup TTL of {} is shorter than the redrive window of {}, so a late redrive can take effect twice",
               patient_.spell(*patient_.dedup_ttl), window),
           fmt::format("Keep processed keys for more than {}, or redrive nothing older than {}", window,
                       patient_.spell(*patient_.dedup_ttl)));
    } else {
      find("dedup", Level::ok, patient_.group, "the dedup TTL covers the redrive window of " + window);
    }
  }

  broker::Cluster& cluster_;
  const Patient& patient_;
  Time now_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> check_setup(broker::Cluster& cluster, const Patient& patient, Time now) {
  return SetupCheck(cluster, patient, now).run();
}

}  // namespace lazaret::watch

#include "rocketmq/source/filing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "clock/clock.hpp"
#include "rocketmq/net/origins.hpp"
#include "rocketmq/wire/names.hpp"

namespace lazaret::rocketmq {
namespace {

using namespace std::chrono_literals;

/// A broker's timer reaches three days by default, and its retention can be two. A longer wait takes several.
constexpr Duration kLongestTimer = 12h;

/// A broker hangs up on a frame over 16 MiB, instead of refusing it.
constexpr std::size_t kLargestParcel = 15 << 20;
constexpr std::size_t kMostParts = 1024;

/// Sends one step of each filing together.
class Mail {
 public:
  explicit Mail(Client& client) : client_(client) {}

  void add(Filing& filing, const std::string& topic, std::int32_t queue, const Message& message, Duration delay = {}) {
    auto payload = payload_of(message);
    if (payload && payload->body.size() > kLargestParcel)
      payload = fail("it is too large for a broker", Error::Kind::usage);
    if (!payload) {
      filing.result = std::unexpected(payload.error());
      return;
    }
    // Not as a time of day, since the broker's clock may differ from ours.
    if (delay >= 1ms) add_property(payload->properties, "TIMER_DELAY_MS", std::to_string(delay / 1ms));
    parcels_.push_back({.broker = filing.site.broker,
                        .address = filing.site.address,
                        .topic = topic,
                        .queue = queue,
                        .payload = std::move(*payload)});
    senders_.push_back(&filing);
  }

  void send() {
    auto results = client_.send(std::exchange(parcels_, {}));
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (!results[i]) senders_[i]->result = std::unexpected(results[i].error());
    }
    senders_.clear();
  }

 private:
  Client& client_;
  std::vector<Parcel> parcels_;
  std::vector<Filing*> senders_;
};

void add_receipts(Mail& mail, std::span<Filing> filings) {
  for (Filing& filing : filings) {
    if (filing.result && filing.receipt)
      mail.add(filing, filing.site.retry_topic, kEntryQueue, to_message(*filing.receipt));
  }
}

/// A case is better without its first place than not at all, so a failure is left to the write that follows.
void place_origins(Client& client, std::span<Filing> filings) {
  std::map<std::pair<std::string, std::string>, std::vector<format::Origin*>> by_broker;
  for (Filing& filing : filings) {
    if (filing.entry) by_broker[{filing.site.broker, filing.site.address}].push_back(&filing.entry->envelope.origin);
  }
  for (const auto& [broker, origins] : by_broker)
    std::ignore = find_origins(client, {.broker = broker.first, .address = broker.second}, origins);
}

void keep_cases(const KeepCases& keep, std::span<Filing> filings) {
  std::map<std::string, std::vector<format::Envelope>> by_topic;
  for (const Filing& filing : filings) {
    if (filing.entry) by_topic[filing.site.quarantine_topic].push_back(filing.entry->envelope);
  }
  for (auto& [topic, envelopes] : by_topic) {
    const auto kept = keep(topic, std::move(envelopes));
    for (Filing& filing : filings) {
      if (!kept && filing.site.quarantine_topic == topic)
        filing.result = fail("cannot write to the case store: " + kept.error().message);
    }
  }
}

bool is_too_large(const Result<>& result) { return !result && result.error().kind == Error::Kind::usage; }

}  // namespace

void file_entries(Client& client, std::span<Filing> filings) {
  Mail mail(client);
  for (Filing& filing : filings) {
    if (!filing.entry) continue;
    const Duration delay = std::min(filing.entry->due - now(), kLongestTimer);
    const std::int32_t queue = filing.entry->deaths_if_lapsed > 0 ? kTrialQueue : kEntryQueue;
    mail.add(filing, filing.site.retry_topic, queue, to_message(std::move(*filing.entry)), delay);
  }
  add_receipts(mail, filings);
  mail.send();
}

void file_quarantines(Client& client, const KeepCases& keep, std::span<Filing> filings) {
  place_origins(client, filings);
  keep_cases(keep, filings);  // First, because it is the one that can be repeated without a trace.
  Mail mail(client);
  for (Filing& filing : filings) {
    if (filing.result && filing.entry)
      mail.add(filing, filing.site.quarantine_topic, 0, format::seal(filing.entry->envelope));
  }
  mail.send();
  for (Filing& filing : filings) {
    for (std::size_t parts = 2; filing.entry && is_too_large(filing.result) && parts <= kMostParts; parts *= 2) {
      filing.result = {};
      for (const Message& part : format::split(filing.entry->envelope, parts)) {
        if (filing.result) mail.add(filing, filing.site.quarantine_topic, 0, part);
        mail.send();
      }
    }
  }
  add_receipts(mail, filings);
  mail.send();
}

}  // namespace lazaret::rocketmq

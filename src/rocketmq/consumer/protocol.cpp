// Puts the POP source on a cluster and a case store.

#include "consumer/protocol.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cases/direct.hpp"
#include "core/try.hpp"
#include "format/words.hpp"
#include "lazaret/rocketmq.hpp"
#include "rocketmq/cluster/connect.hpp"
#include "rocketmq/source/source.hpp"

namespace lazaret::rocketmq {
namespace {

using namespace std::chrono_literals;

/// Opens the store again after a failure, which may have been its connection's.
class ReopeningStore {
 public:
  ReopeningStore(std::string location, std::shared_ptr<broker::Cluster> cluster)
      : location_(std::move(location)), cluster_(std::move(cluster)) {}

  Result<> open() {
    LAZARET_ASSIGN(desk_, cases::open_store(location_));
    desk_->cluster = cluster_;
    return {};
  }

  Result<> keep(const std::string& topic, std::vector<format::Envelope> envelopes) {
    if (!desk_) LAZARET_TRY(open());
    auto kept = cases::file_quarantined(*desk_, topic, std::move(envelopes));
    if (!kept) desk_.reset();
    return kept;
  }

 private:
  std::string location_;
  std::shared_ptr<broker::Cluster> cluster_;
  std::optional<cases::Desk> desk_;
};

class PopMembership final : public Protocol::Membership {
 public:
  PopMembership(const Protocol::Joining& joining, std::shared_ptr<Client> client, PopSource::Settings settings,
                Scout scout, std::vector<Site> sites)
      : client_(std::move(client)),
        source_(joining.options, std::move(settings), *client_, std::move(scout), std::move(sites), joining.notices) {}

  broker::Source& source() override { return source_; }
  void leave() override {}  // A broker forgets a member whose connection has closed.

 private:
  std::shared_ptr<Client> client_;
  PopSource source_;
};

/// Also takes RocketMQ's own spellings, `a || b` and `*`.
std::vector<std::string> tags_of(const std::vector<std::string>& given) {
  std::vector<std::string> tags;
  for (std::string_view rest : given) {
    while (!rest.empty()) {
      const auto end = std::min(rest.find("||"), rest.size());
      if (const auto tag = format::trim(rest.substr(0, end)); !tag.empty()) tags.emplace_back(tag);
      rest.remove_prefix(std::min(end + 2, rest.size()));
    }
  }
  if (std::ranges::find(tags, "*") != tags.end()) tags.clear();
  return tags;
}

void fit_to_order(const Protocol::Joining& joining, std::span<const Site> sites) {
  std::map<std::string_view, bool> topics;
  for (const Site& site : sites) topics[site.topic] = site.fifo;
  for (const auto& [topic, fifo] : topics) {
    joining.notices.say(LogLevel::info, fmt::format("topic {} is read {}", topic,
                                                    fifo ? "in the order of each queue"
                                                         : "in no order; ordering `partition` keeps each queue's"));
  }
  // A whole queue waits with its record, so even the doubled delays after an exception total under a minute.
  auto& delays = joining.options.retry.delays;
  if (std::ranges::any_of(sites, &Site::fifo) && delays == RetryPolicy().delays) delays = {1s, 2s, 4s, 8s, 10s};
}

class PopProtocol final : public Protocol {
 public:
  explicit PopProtocol(Settings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] Result<std::unique_ptr<Membership>> join(const Joining& joining) const override {
    if (settings_.invisible_time < 3s || settings_.invisible_time > 12h) {
      return fail("the invisible time must be from 3s to 12h", Error::Kind::usage);
    }
    const auto tags = tags_of(settings_.tags);
    LAZARET_ASSIGN(auto client, Client::open(joining.options.brokers, joining.options.properties));
    Scout scout(*client, joining.options, tags);
    LAZARET_ASSIGN(auto sites, scout.begin());
    LAZARET_ASSIGN(auto cluster, connect(client));
    LAZARET_ASSIGN(auto store, cases::store_location(settings_.store));
    const auto keeper = std::make_shared<ReopeningStore>(std::move(store), std::move(cluster));
    LAZARET_TRY(keeper->open());
    fit_to_order(joining, sites);
    PopSource::Settings settings{.traits = joining.traits,
                                 .tags = tags,
                                 .invisible = settings_.invisible_time,
                                 .keep = std::bind_front(&ReopeningStore::keep, keeper),
                                 .leave_note = std::bind_front(leave_note, std::ref(*client), joining.options.group),
                                 .wake = joining.wake};
    return std::make_unique<PopMembership>(joining, std::move(client), std::move(settings), std::move(scout),
                                           std::move(sites));
  }

 private:
  Settings settings_;
};

}  // namespace

std::shared_ptr<const Protocol> protocol(Settings settings) {
  return std::make_shared<PopProtocol>(std::move(settings));
}

}  // namespace lazaret::rocketmq

#include "rocketmq/source/feeds.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/try.hpp"
#include "rocketmq/wire/names.hpp"

namespace lazaret::rocketmq {
namespace {

using namespace std::chrono_literals;

/// A stop waits for the POPs that are under way, since what they bring would stay away for a whole lease.
constexpr Duration kLongPoll = 1s;
constexpr Duration kPopBackOff = 1s;
constexpr Duration kCrowdBackOff = 100ms;
constexpr Duration kLookInterval = 5s;
constexpr Duration kTrialInterval = 1s;

/// A POP that does not wait can claim any later time, and its reply tells the broker's. A time of 0
/// should mean the broker's own, but with ACLs, brokers up to 5.3 then drop every POP.
constexpr Duration kAnySkew = 24h * 365;

/// A POP brings at most 32 messages, and waking three threads for each would cost more than handling them. So while a
/// backlog keeps many under way, their replies are gathered.
constexpr Duration kGathering = 2ms;
constexpr std::size_t kPopsToGather = 4;
constexpr std::size_t kPopsAFeed = 48;

constexpr std::size_t kMostParked = 4096;
constexpr std::size_t kMostUnsettled = 16'384;

}  // namespace

Feeds::Feeds(Loop& loop, Leases& leases, Scout scout, std::vector<Site> sites, Settings settings,
             std::function<void(Batch&)> arrived)
    : loop_(loop),
      leases_(leases),
      scout_(std::move(scout)),
      settings_(std::move(settings)),
      arrived_(std::move(arrived)),
      lookout_(loop, [this](std::span<Look> looks) { look(looks.front()); }) {
  take_in(std::move(sites));
  loop_.at({}, [this] { look_again(); });
}

void Feeds::take_in(std::vector<Site> sites) {
  for (Site& site : sites) {
    const auto known = std::ranges::find_if(
        stations_, [&](const Station& each) { return each.topic == site.topic && each.broker == site.broker; });
    Station& station = known == stations_.end() ? stations_.emplace_back() : *known;
    const bool is_new = station.topic.empty();
    if (is_new) static_cast<Site&>(station) = site;  // Only once, because records point at its topic.
    station.address = site.address;
    station.queues = site.queues;
    station.listed = true;
    if (!is_new) continue;
    station.first_partition = partition_of(site.broker, 0);
    const auto feed = [&](Feed::Kind kind, const std::string& topic) {
      return Feed{.station = &station,
                  .kind = kind,
                  .reading = {.group = settings_.options.group, .topic = topic, .broker = site.broker}};
    };
    feeds_.push_back(feed(Feed::Kind::source, site.topic));
    feeds_.push_back(feed(Feed::Kind::entries, site.retry_topic));
    trial_feeds_.push_back(feed(Feed::Kind::trials, site.retry_topic));
  }
}

void Feeds::look(Look& look) {
  look.sites = scout_.look(look.trouble);
  if (left_note_ == look.note) return;
  const auto leave = [&](const std::string& topic) { return settings_.leave_note(topic, look.note).has_value(); };
  if (std::ranges::all_of(settings_.options.topics, leave)) left_note_ = look.note;
}

void Feeds::look_again() {
  const auto then = [this](Look& look) {
    if (look.trouble) loop_.warn("look", look.trouble->message);
    for (Station& station : stations_) station.listed = look.trouble.has_value();
    take_in(std::move(look.sites));
    look_again();
  };
  loop_.at(loop_.now() + kLookInterval, [this, then] { lookout_.add({.note = std::string(note_), .then = then}); });
}

/// A name server may forget a broker that works, so one is given up only when both say that it is gone.
bool Feeds::is_readable(const Feed& feed) const {
  return loop_.now() >= feed.not_before && (feed.station->listed || feed.station->trouble.empty());
}

Time Feeds::next() const {
  if (gathering_ > 0) return loop_.now() + kGathering;
  return next_trial_ > loop_.now() ? next_trial_ : Time::max();
}

void Feeds::pop(std::size_t window) {
  if (leases_.bytes() > settings_.options.memory_budget || leases_.unsettled() >= kMostUnsettled) return;
  const std::size_t open = leases_.count(Held::Stage::open);
  if (open >= window) return;
  pop_trial();
  for (Feed& feed : feeds_) {
    if (feed.kind == Feed::Kind::entries && leases_.count(Held::Stage::parked) >= kMostParked) continue;
    // A FIFO batch is all of one queue, and each worker needs a queue of its own.
    const std::size_t share = feed.fifo() ? window / (2 * settings_.options.concurrency) : window - open;
    const std::size_t count = std::clamp<std::size_t>(share, 1, kLargestPop);
    for (auto freed = std::min(std::exchange(feed.freed, 0), kPopsAFeed); freed > 0 && is_readable(feed); --freed) {
      start(feed, count, Pace::at_once);
    }
    const std::size_t pops =
        feed.backlog && !feed.fifo() ? std::clamp<std::size_t>((window - open) / count, 1, kPopsAFeed) : 1;
    while (feed.waiting_pops < pops && is_readable(feed))
      start(feed, count, pops >= kPopsToGather ? Pace::gathered : Pace::waiting);
  }
}

/// One at a time from all brokers together, so that a death has one culprit.
void Feeds::pop_trial() {
  if (leases_.trials() > 0 || loop_.now() < next_trial_ || std::ranges::any_of(trial_feeds_, &Feed::pops)) return;
  Feed& feed = trial_feeds_[trial_turn_ % trial_feeds_.size()];
  next_trial_ = loop_.now() + (kTrialInterval / std::ssize(trial_feeds_));
  if (is_readable(feed)) return start(feed, 1, Pace::at_once);
  ++trial_turn_;
}

void Feeds::start(Feed& feed, std::size_t count, Pace pace) {
  const bool gather = pace == Pace::gathered;
  const bool waits = pace != Pace::at_once;
  const bool source = feed.kind == Feed::Kind::source;
  const bool trials = feed.kind == Feed::Kind::trials;
  const std::int32_t own_queue = trials ? kTrialQueue : kEntryQueue;
  const Pop pop{.queue = source ? kEveryQueue : own_queue,
                .count = static_cast<std::int32_t>(count),
                .invisible = settings_.invisible,
                .wait = waits ? kLongPoll : Duration(),
                .sent = loop_.now() + (waits ? feed.station->clock_ahead : kAnySkew),
                .tags = source ? scout_.tag_expression() : "*",
                .fifo = feed.fifo()};
  ++feed.pops;
  feed.waiting_pops += waits ? 1 : 0;
  ++under_way_;
  gathering_ += gather ? 1 : 0;
  const auto then = [this, &feed, gather, waits, asked = loop_.now()](Result<Frame> reply) {
    gathering_ -= gather ? 1 : 0;
    feed.waiting_pops -= waits ? 1 : 0;
    on_popped(feed, asked, std::move(reply));
  };
  loop_.ask(feed.station->address, pop_call(feed.reading, pop), then, {.longer = pop.wait, .gathered = gather});
}

void Feeds::on_popped(Feed& feed, Time asked, Result<Frame> reply) {
  --feed.pops;
  --under_way_;
  const bool found = reply && reply->code == Reply::ok;
  // A broker lets 1,024 POPs of a group wait, which many members can reach as a backlog ends.
  const bool crowded = reply && reply->code == Reply::polling_full;
  if (crowded) feed.not_before = loop_.now() + kCrowdBackOff;
  const bool empty =
      crowded || (reply && (reply->code == Reply::polling_timeout || reply->code == Reply::nothing_to_pull) &&
                  !reply->remark.contains("too much"));
  feed.backlog = found && reply->number("restNum") > 0;
  if (feed.kind == Feed::Kind::trials) {
    if (found) expect_trial();
    if (!found) ++trial_turn_;
    if (const auto time = reply ? reply->number("popTime") : std::nullopt)
      feed.station->clock_ahead = format::from_epoch_ms(*time) - asked;
  }

  const auto taken = empty ? Result<>() : take_reply(feed, asked, std::move(reply));
  if (feed.kind == Feed::Kind::source) feed.station->trouble = taken ? "" : taken.error().message;
  if (taken) return;
  loop_.warn("pop " + feed.reading.broker, taken.error().message + ". Trying again");
  feed.not_before = loop_.now() + kPopBackOff;
}

Result<> Feeds::take_reply(Feed& feed, Time asked, Result<Frame> reply) {
  const Reading& reading = feed.reading;
  if (!reply || reply->code != Reply::ok) {
    LAZARET_TRY(expect_ok(reply, {.action = fmt::format("read topic {} on {}", reading.topic, reading.broker),
                                  .right = fmt::format("Sub on Topic:{} and Group:{}", reading.topic, reading.group)}));
  }
  const auto frame = std::make_shared<const Frame>(std::move(*reply));
  LAZARET_ASSIGN(const auto popped, read_popped(*frame));
  for (auto first = popped.begin(); first != popped.end();) {
    const auto last = std::find_if(first, popped.end(), [&](const Popped& each) { return each.lease != first->lease; });
    const auto batch = std::make_shared<Batch>();
    batch->feed = &feed;
    batch->reply = frame;
    batch->records.resize(last - first);
    for (Held& held : batch->records) {
      held.batch = batch.get();
      held.stored = first->stored;
      held.lease = first->lease;
      held.lapses = first++->lapses;
    }
    leases_.add(batch, asked);
    arrived_(*batch);
  }
  return {};
}

}  // namespace lazaret::rocketmq

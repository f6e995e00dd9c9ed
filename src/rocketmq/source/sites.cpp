#include "rocketmq/source/sites.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/try.hpp"
#include "rocketmq/wire/names.hpp"

namespace lazaret::rocketmq {

Scout::Scout(Client& client, const Options& options, const std::vector<std::string>& tags)
    : client_(client), options_(options), tag_expression_(tags.empty() ? "*" : fmt::to_string(fmt::join(tags, "||"))) {}

Result<std::vector<Site>> Scout::begin() {
  LAZARET_TRY(check_names());
  std::vector<Site> all;
  for (const std::string& topic : std::set(options_.topics.begin(), options_.topics.end())) {
    LAZARET_ASSIGN(auto sites, sites_of(topic));
    // One broker that is down must not keep a consumer from the others.
    std::optional<Error> silence;
    std::erase_if(sites, [&](const Site& site) {
      const auto reply = client_.call(site.address, max_offset_call(topic, 0));
      if (!reply) silence = reply.error();
      return !reply;
    });
    if (sites.empty())
      return fail(fmt::format("no broker of topic {} can be read{}", topic, silence ? ": " + silence->message : ""));

    // Before the group is made, so that a mistyped name leaves nothing behind.
    LAZARET_ASSIGN(auto commits, starting_commits(sites));
    LAZARET_ASSIGN(fifo_[topic], is_ordered(sites.front()));
    for (Site& site : sites) {
      site.fifo = fifo_[topic];
      LAZARET_TRY(prepare(site));
      all.push_back(site);
    }
    for (auto& reply : client_.call_all(std::move(commits))) {
      LAZARET_TRY(expect_ok(std::move(reply), {.action = "set where group " + options_.group + " starts"}));
    }
  }
  show_presence(all);
  return all;
}

std::vector<Site> Scout::look(std::optional<Error>& trouble) {
  std::vector<Site> all;
  for (const auto& [topic, fifo] : fifo_) {
    auto sites = sites_of(topic);
    if (!sites) trouble = sites.error();
    for (Site& site : std::move(sites).value_or(std::vector<Site>())) {
      site.fifo = fifo;
      if (const auto ready = prepare(site)) {
        all.push_back(std::move(site));
      } else {
        trouble = ready.error();
      }
    }
  }
  show_presence(all);
  return all;
}

/// A pull or push consumer keeps its retries in a topic that POP does not read.
void Scout::mention_leftovers(const Site& site) {
  const std::string topic = "%RETRY%" + options_.group;
  const auto offset = [&](Call call) {
    return client_.call(site.address, std::move(call)).value_or(Frame()).number("offset").value_or(0);
  };
  const auto left =
      offset(max_offset_call(topic, 0)) -
      std::max(offset(committed_offset_call(options_.group, topic, 0)), offset(min_offset_call(topic, 0)));
  if (left <= 0 || !options_.log) return;
  options_.log(LogLevel::warning,
               fmt::format("an earlier consumer left {} retries in {} on {}, and this one does not read them. Run that "
                           "consumer until they are done, or make them cases with `lazaret cases --from {}`",
                           left, topic, site.broker, topic));
}

/// POP needs no heartbeat, but without one every tool would say that the group has no members.
void Scout::show_presence(std::span<const Site> sites) {
  std::map<std::string, std::vector<std::string>> topics;
  for (const Site& site : sites) topics[site.address].push_back(site.topic);
  std::vector<Addressed> calls;
  calls.reserve(topics.size());
  for (const auto& [address, read] : topics) {
    calls.push_back({.address = address, .call = heartbeat_call(options_.group, read, tag_expression_)});
  }
  client_.call_all(std::move(calls));
}

Result<> Scout::check_names() const {
  LAZARET_TRY(check_name("group", options_.group));
  for (const std::string& topic : options_.topics) {
    const auto quarantine = quarantine_topic(options_.quarantine_topic, topic, options_.group);
    LAZARET_TRY(check_name("topic", topic));
    LAZARET_TRY(check_name("quarantine topic", quarantine));
    for (const auto& ours : {quarantine, retry_topic(topic, options_.group)}) {
      if (std::ranges::find(options_.topics, ours) == options_.topics.end()) continue;
      return fail(fmt::format("topic {} would feed itself: the consumer reads it, and writes the failures of {} to it",
                              ours, topic),
                  Error::Kind::usage);
    }
  }
  return {};
}

Result<std::vector<Site>> Scout::sites_of(const std::string& topic) {
  LAZARET_ASSIGN(const auto shards, client_.route(topic));
  std::vector<Site> sites;
  for (const Shard& shard : shards) {
    if (shard.address.empty() || !shard.readable) continue;
    sites.push_back({.topic = topic,
                     .broker = shard.broker,
                     .address = shard.address,
                     .retry_topic = retry_topic(topic, options_.group),
                     .quarantine_topic = quarantine_topic(options_.quarantine_topic, topic, options_.group),
                     .queues = shard.read_queues});
  }
  return sites;
}

/// What to commit for a group that has never read the topic. POP's own "latest" reads what is still in memory.
Result<std::vector<Addressed>> Scout::starting_commits(std::span<const Site> sites) {
  const std::string& topic = sites.front().topic;
  std::vector<Addressed> calls;
  for (const Site& site : sites) {
    for (std::int32_t queue = 0; queue < site.queues; ++queue) {
      calls.push_back({.address = site.address, .call = committed_offset_call(options_.group, topic, queue)});
      calls.push_back({.address = site.address, .call = min_offset_call(topic, queue)});
      calls.push_back({.address = site.address, .call = max_offset_call(topic, queue)});
    }
  }
  const Doing doing{.action = fmt::format("read the offsets of group {} on topic {}", options_.group, topic),
                    .right = fmt::format("Sub and Get on Topic:{} and Group:{}", topic, options_.group)};
  auto replies = client_.call_all(std::move(calls));
  auto reply = replies.begin();
  std::vector<Addressed> commits;
  std::int64_t records = 0;
  for (const Site& site : sites) {
    for (std::int32_t queue = 0; queue < site.queues; ++queue) {
      const auto committed = expect_ok(std::move(*reply++), doing);
      if (committed) return {};
      if (committed.error().kind != Error::Kind::not_found) return std::unexpected(committed.error());
      LAZARET_ASSIGN(const Frame first, expect_ok(std::move(*reply++), doing));
      LAZARET_ASSIGN(const Frame last, expect_ok(std::move(*reply++), doing));
      const auto begin = first.number("offset").value_or(0);
      const auto end = last.number("offset").value_or(0);
      records += end - begin;
      commits.push_back(
          {.address = site.address,
           .call = commit_offset_call(options_.group, topic, queue, options_.start == Start::latest ? end : begin)});
    }
  }
  if (records == 0 || options_.start) return commits;
  return fail(
      fmt::format(
          "group {} has never read topic {}, which holds {} messages. If the name is right, say where to start: "
          "earliest or latest (--start, or Options::start)",
          options_.group, topic, records),
      Error::Kind::usage);
}

Result<bool> Scout::is_ordered(const Site& site) {
  LAZARET_ASSIGN(const bool fifo_topic, client_.is_fifo(site.address, site.topic));
  if (options_.ordering != Ordering::key) return options_.ordering == Ordering::partition;
  LAZARET_ASSIGN(const bool orderly_group, client_.ensure_group(site.address, options_.group, false));
  return fifo_topic || orderly_group;
}

Result<> Scout::prepare(const Site& site) {
  if (prepared_.contains({site.topic, site.broker})) return {};
  LAZARET_TRY(client_.ensure_group(site.address, options_.group, options_.ordering == Ordering::partition));
  LAZARET_TRY(client_.ensure_topic(site.address, site.retry_topic, kRetryQueues));
  LAZARET_TRY(client_.ensure_topic(site.address, site.quarantine_topic, 1));
  mention_leftovers(site);
  prepared_.emplace(site.topic, site.broker);
  return {};
}

}  // namespace lazaret::rocketmq

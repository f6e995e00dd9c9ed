#include "rocketmq/net/client.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <condition_variable>
#include <mutex>

#include "clock/clock.hpp"
#include "core/try.hpp"
#include "rocketmq/wire/compression.hpp"

namespace lazaret::rocketmq {
namespace {

/// The first line, without the link that brokers append to many.
std::string_view gist_of(std::string_view remark) {
  constexpr std::size_t kLongest = 300;
  return remark.substr(0, std::min({remark.find('\n'), remark.find(" See http"), kLongest}));
}

Call send_call(Parcel parcel) {
  return {.request = Request::send,
          .fields = {{"a", "lazaret"},  // The producer's group.
                     {"b", std::move(parcel.topic)},
                     {"c", "lazaret-no-template"},  // With the usual one, a broker would create a mistyped topic.
                     {"d", "1"},
                     {"e", std::to_string(parcel.queue)},
                     {"f", std::to_string(parcel.payload.compressed ? kCompressedFlag : 0)},
                     {"g", std::to_string(format::epoch_ms(now()))},
                     {"h", std::to_string(parcel.payload.user_flag)},
                     {"i", std::move(parcel.payload.properties)},
                     {"j", "0"},
                     {"k", "false"},
                     {"m", parcel.batch ? "true" : "false"},
                     {"n", std::move(parcel.broker)}},
          .body = std::move(parcel.payload.body)};
}

Call queue_call(Request request, const std::string& topic, std::int32_t queue, Fields fields = {}) {
  fields.insert({{"topic", topic}, {"queueId", std::to_string(queue)}});
  return {.request = request, .fields = std::move(fields)};
}

}  // namespace

Result<Frame> expect_ok(Result<Frame> reply, const Doing& doing) {
  const auto cannot = [&](std::string_view why, Error::Kind kind = Error::Kind::failed) {
    return fail(fmt::format("cannot {}: {}", doing.action, why), kind);
  };
  if (!reply) return cannot(reply.error().message, reply.error().kind);
  const auto said = fmt::format("the broker says {:?}", gist_of(reply->remark));
  switch (reply->code) {
    case Reply::ok: return reply;
    case Reply::flush_timeout: return cannot("the broker has it, but did not get it onto its disk in time");
    case Reply::no_replica:
    case Reply::replica_timeout: return cannot("the broker has it, but its replica does not");
    case Reply::illegal_message: return cannot(said, Error::Kind::usage);
    case Reply::denied:
      return cannot(fmt::format("{}. Check access.key and secret.key{}{}", said,
                                doing.right.empty() ? "" : ", and that the user has ", doing.right),
                    Error::Kind::denied);
    case Reply::no_topic:
    case Reply::no_group:
    case Reply::not_found: return cannot(said, Error::Kind::not_found);
    default: return cannot(fmt::format("{} (code {})", said, std::to_underlying(reply->code)));
  }
}

Result<std::shared_ptr<Client>> Client::open(std::string_view name_servers, const Properties& properties) {
  LAZARET_ASSIGN(auto access, access_from(name_servers, properties));
  LAZARET_ASSIGN(auto transport, Transport::open(access));
  return std::make_shared<Client>(std::move(access), std::move(transport));
}

Result<Frame> Client::call(const std::string& address, Call call) {
  std::vector<Addressed> calls;
  calls.push_back({.address = address, .call = std::move(call)});
  return std::move(call_all(std::move(calls)).front());
}

std::vector<Result<Frame>> Client::call_all(std::vector<Addressed> calls) {
  constexpr std::size_t kUnderWay = 64;  // A broker refuses what has queued in it for 200 ms.
  std::vector<Result<Frame>> replies(calls.size());
  std::map<std::string, Error> silent;  // So that a dead broker costs one timeout, however many calls are for it.
  std::mutex mutex;
  std::condition_variable answered;
  std::size_t under_way = 0;
  std::unique_lock lock(mutex);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    answered.wait(lock, [&] { return under_way < kUnderWay; });
    const std::string& address = calls[i].address;
    if (address.empty()) {
      replies[i] = fail("the broker has no master");
    } else if (const auto known = silent.find(address); known != silent.end()) {
      replies[i] = std::unexpected(known->second);
    } else {
      ++under_way;
      const auto then = [&, i](Result<Frame> reply) {
        const std::scoped_lock held(mutex);
        if (!reply) silent.emplace(calls[i].address, reply.error());
        replies[i] = std::move(reply);
        --under_way;
        if (under_way == 0 || under_way == kUnderWay / 2) answered.notify_one();
      };
      transport_->start(address, std::move(calls[i].call), then, {});
    }
  }
  answered.wait(lock, [&] { return under_way == 0; });
  return replies;
}

Result<Frame> Client::call_name_server(const Call& call) {
  std::optional<Frame> refusal;
  std::vector<std::string> errors;
  const std::size_t first = name_server_;
  for (std::size_t i = 0; i < access_.name_servers.size(); ++i) {
    const std::size_t turn = (first + i) % access_.name_servers.size();
    auto reply = this->call(access_.name_servers[turn], call);
    if (reply && !refusal) name_server_ = turn;
    if (reply && reply->code == Reply::ok) return reply;
    if (!reply) errors.push_back(reply.error().message);
    if (reply) refusal = std::move(*reply);
  }
  if (refusal) return std::move(*refusal);
  return fail(
      fmt::format("no name server answers ({}). Check the address, and that one runs there", fmt::join(errors, "; ")));
}

std::vector<Result<std::int64_t>> Client::send(std::vector<Parcel> parcels) {
  std::vector<Addressed> calls;
  std::vector<std::string> topics;
  for (Parcel& parcel : parcels) {
    topics.push_back(parcel.topic);
    calls.push_back({.address = parcel.address, .call = send_call(std::move(parcel))});
  }
  std::vector<Result<std::int64_t>> results;
  for (auto& reply : call_all(std::move(calls))) {
    const std::string& topic = topics[results.size()];
    const auto sent =
        expect_ok(std::move(reply), {.action = "write to topic " + topic, .right = "Pub on Topic:" + topic});
    results.push_back(sent ? Result<std::int64_t>(sent->number("queueOffset").value_or(0))
                           : std::unexpected(sent.error()));
  }
  return results;
}

Call min_offset_call(const std::string& topic, std::int32_t queue) {
  return queue_call(Request::min_offset, topic, queue);
}
Call max_offset_call(const std::string& topic, std::int32_t queue) {
  return queue_call(Request::max_offset, topic, queue);
}

Call committed_offset_call(const std::string& group, const std::string& topic, std::int32_t queue) {
  return queue_call(Request::committed_offset, topic, queue,
                    {{"consumerGroup", group}, {"setZeroIfNotFound", "false"}});
}

Call commit_offset_call(const std::string& group, const std::string& topic, std::int32_t queue, std::int64_t offset) {
  return queue_call(Request::commit_offset, topic, queue,
                    {{"consumerGroup", group}, {"commitOffset", std::to_string(offset)}});
}

}  // namespace lazaret::rocketmq

// Carrying out what the group decides. librdkafka waits for as long as that takes, and the loop goes on meanwhile.

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "kafka/member/member.hpp"

namespace lazaret::kafka {

void Member::on_rebalance(rd_kafka_t* client, rd_kafka_resp_err_t code, rd_kafka_topic_partition_list_t* list,
                          void* opaque) {
  auto& self = Client::owner<Member>(opaque);
  Change change{.assigns = code == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS};
  for (const auto& each : elements(list)) change.partitions.push_back({self.topic_index(each.topic), each.partition});
  std::ranges::sort(change.partitions);
  self.change_ = change;
  if (self.left_ || change.partitions.empty()) return self.carry_out(self.list_of(change.partitions));
  if (change.assigns) return self.plan_assignment(std::move(change.partitions));

  const bool lost = rd_kafka_assignment_lost(client) != 0;
  if (lost) {
    self.client_->log(LogLevel::warning,
                      fmt::format("the group has given {} partitions to others while this member was "
                                  "out of touch; their latest records will be handled again",
                                  change.partitions.size()));
  }
  self.site_.errands.post(
      [partitions = change.partitions, lost](GroupEvents& events) { events.on_revoking(partitions, lost); });
}

void Member::plan_assignment(std::vector<PartitionId> partitions) {
  site_.errands.run([this, partitions = std::move(partitions)] {
    std::vector<Assignment> all;
    for (auto first = partitions.begin(); first != partitions.end();) {
      const auto last = std::find_if(first, partitions.end(), [&](PartitionId id) { return id.topic != first->topic; });
      const auto planned = takeover(first->topic).plan({first, last});
      if (!planned && planned.error().kind == Error::Kind::failed) {
        client_->log(LogLevel::warning, planned.error().message + "; trying again");
        std::this_thread::sleep_for(std::chrono::milliseconds(250));
        return plan_assignment(partitions);
      }
      if (!planned)
        return site_.errands.post([error = planned.error()](GroupEvents& events) { events.on_error(error); });
      all.insert(all.end(), planned->begin(), planned->end());
      first = last;
    }
    site_.errands.post([this, all = std::move(all)](GroupEvents& events) { assign(all, events); });
  });
}

void Member::assign(const std::vector<Assignment>& assignments, GroupEvents& events) {
  const PartitionList list(rd_kafka_topic_partition_list_new(0));
  for (const Assignment& each : assignments) {
    const char* topic = site_.options.topics[each.id.topic].c_str();
    rd_kafka_topic_partition_list_add(list.get(), topic, each.id.partition)->offset = each.offset;
    // librdkafka undoes this at every revocation.
    const QueueHandle queue(rd_kafka_queue_get_partition(handle(), topic, each.id.partition));
    rd_kafka_queue_forward(queue.get(), records_.get());
    owned_[each.id] = {.next = each.offset};
  }
  refused_since_.reset();
  carry_out(list);
  for (const Assignment& each : assignments) events.on_assigned(each);
}

void Member::revoked() {
  if (!change_ || change_->assigns) return;
  const PartitionList list = list_of(change_->partitions);
  for (const PartitionId id : change_->partitions) {
    owned_.erase(id);
    follower_.stop(id);
    loader_.stop(id);
  }
  rd_kafka_resume_partitions(handle(), list.get());  // A pause would outlive the assignment.
  carry_out(list);
}

void Member::carry_out(const PartitionList& list) {
  const bool assigns = std::exchange(change_, std::nullopt).value_or(Change{}).assigns;
  if (std::string_view(rd_kafka_rebalance_protocol(handle())) != "COOPERATIVE") {
    rd_kafka_assign(handle(), assigns ? list.get() : nullptr);
    return;
  }
  const ErrorHandle error(
      (assigns ? rd_kafka_incremental_assign : rd_kafka_incremental_unassign)(handle(), list.get()));
  if (!error || left_) return;
  site_.errands.post([text = fmt::format("cannot follow a rebalance of group {}: {}", site_.options.group,
                                         rd_kafka_error_string(error.get()))](GroupEvents& events) {
    events.on_error({.message = text});
  });
}

/// Under KIP-848 the broker refuses a static member until its killed predecessor's session has ended, and librdkafka
/// takes that for fatal. Returns whether that is what happened, and a new client is to try again.
bool Member::plan_rejoin() {
  constexpr auto kLongestWait = std::chrono::minutes(2);  // Twice the longest session that a broker allows by default.
  if (rd_kafka_fatal_error(handle(), nullptr, 0) != RD_KAFKA_RESP_ERR_UNRELEASED_INSTANCE_ID) return false;
  const auto now = Clock::now();
  if (!owned_.empty() || change_ || now - refused_since_.value_or(now) > kLongestWait) return false;
  if (!refused_since_) {
    refused_since_ = now;
    site_.options.log(
        LogLevel::warning,
        fmt::format("group {} still has a member with this group.instance.id, so this one waits up to two "
                    "minutes for that session to end. If the other is running, give each its own id",
                    site_.options.group));
  }
  rejoin_at_ = now + std::chrono::seconds(1);
  return true;
}

/// Returns whether there is a client to poll.
bool Member::rejoin(GroupEvents& events) {
  site_.errands.deliver(events);
  if (checking_ || Clock::now() < rejoin_at_) return false;  // A check uses the old client.
  rejoin_at_.reset();
  if (auto subscribed = subscribe(); !subscribed) events.on_error(std::move(subscribed.error()));
  return true;
}

}  // namespace lazaret::kafka

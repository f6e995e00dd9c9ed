#pragma once

#include <boost/intrusive/list.hpp>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "core/delivery.hpp"
#include "kafka/log/entry.hpp"
#include "kafka/log/group_client.hpp"
#include "kafka/log/marks.hpp"

namespace lazaret::kafka {

class Partition;

/// A record that is lent to the engine, or whose offset may not be committed yet, or both. It lives while either holds.
struct Held : core::Delivery, boost::intrusive::list_base_hook<> {
  Partition* partition = nullptr;  ///< Null once verdicts on it no longer count.
  RecordId id = 0;
  std::shared_ptr<Entry> entry;  ///< The bytes of a retry-log entry. Null for a source record.
  std::uint32_t generation = 0;  ///< For an entry: see `Waiting::is_current`.
  std::uint32_t bytes = 0;
  bool lent = false;
};

/// About what an entry takes in memory.
[[nodiscard]] std::size_t bytes_of(const Entry& entry);

/// Recycles `Held`s, so that a healthy record costs no allocation, and counts the memory behind those that are lent.
class HeldPool {
 public:
  explicit HeldPool(GroupClient& client) : client_(client), backing_(&client.backing()) {}
  ~HeldPool();
  HeldPool(const HeldPool&) = delete;
  HeldPool& operator=(const HeldPool&) = delete;

  Held& lend(std::string_view topic, const Fetched& fetched) {
    Held& held = spare();
    held.record = {.topic = topic,
                   .partition = fetched.from.partition,
                   .offset = fetched.offset,
                   .key = fetched.key,
                   .value = fetched.value,
                   .internal = {.backing = backing_, .handle = fetched.handle}};
    held.id = fetched.offset;
    held.bytes = static_cast<std::uint32_t>(bytes_of(fetched));
    fresh_bytes_ += held.bytes;
    return held;
  }

  Held& lend(std::string_view topic, RecordId id, std::shared_ptr<Entry> entry);

  /// The engine has given it back, so its bytes may go.
  void take_back(Held& held) {
    if (held.entry) {
      retry_bytes_ -= held.bytes;
      held.entry.reset();
    } else if (held.record.internal.handle != nullptr) {
      release_bytes(held);
    }
    held.history.reset();
    held.lent = false;
    if (!held.is_linked()) spare_.push_back(&held);
  }

  /// For a source record. One that no call will read again need not wait for `take_back`.
  void release_bytes(Held& held) {
    fresh_bytes_ -= held.bytes;
    // NOLINTNEXTLINE(*-const-cast): it was never const.
    client_.release(const_cast<void*>(std::exchange(held.record.internal.handle, nullptr)));
  }

  /// It has just been taken out of its list.
  void unlinked(Held& held) {
    if (!held.lent) spare_.push_back(&held);
  }

  [[nodiscard]] std::size_t fresh_bytes() const { return fresh_bytes_; }
  [[nodiscard]] std::size_t retry_bytes() const { return retry_bytes_; }

  /// About what a source record takes in memory, with the client's bookkeeping and ours.
  [[nodiscard]] static std::size_t bytes_of(const Fetched& fetched) {
    constexpr std::size_t kOverhead = 640;
    return kOverhead + fetched.key.value_or("").size() + fetched.value.value_or("").size();
  }

 private:
  Held& spare() {
    if (spare_.empty()) spare_.push_back(&all_.emplace_back());
    Held& held = *spare_.back();
    spare_.pop_back();
    held.lent = true;
    held.suspect = held.died = false;
    return held;
  }

  GroupClient& client_;
  const detail::Backing* backing_;
  std::deque<Held> all_;
  std::vector<Held*> spare_;
  std::size_t fresh_bytes_ = 0;
  std::size_t retry_bytes_ = 0;
};

/// `Held`s in the order in which they were added. Taking one out costs the same wherever it is.
class HeldList {
 public:
  explicit HeldList(HeldPool& pool) : pool_(pool) {}
  HeldList(const HeldList&) = delete;
  HeldList& operator=(const HeldList&) = delete;
  ~HeldList() {
    while (!list_.empty()) remove(list_.front());
  }

  void add(Held& held) { list_.push_back(held); }

  void remove(Held& held) {
    list_.erase(list_.iterator_to(held));
    held.partition = nullptr;
    pool_.unlinked(held);
  }

  [[nodiscard]] bool empty() const { return list_.empty(); }
  [[nodiscard]] const Held& front() const { return list_.front(); }
  [[nodiscard]] auto begin() { return list_.begin(); }
  [[nodiscard]] auto end() { return list_.end(); }

 private:
  HeldPool& pool_;
  boost::intrusive::list<Held, boost::intrusive::constant_time_size<false>> list_;
};

}  // namespace lazaret::kafka

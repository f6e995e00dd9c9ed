#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <list>
#include <memory>
#include <utility>

#include "kafka/log/held.hpp"

namespace lazaret::kafka {

/// The bytes of some stored entries, so that a short delay needs no read of the log. The oldest goes first.
class EntryCache {
 public:
  using Key = std::pair<std::uint64_t, RecordId>;  ///< The owning partition's serial number, and the entry.

  void put(Key key, std::shared_ptr<Entry> entry) {
    erase(key);
    const std::size_t bytes = bytes_of(*entry);
    bytes_ += bytes;
    index_.emplace(key, order_.insert(order_.end(), {.key = key, .entry = std::move(entry), .bytes = bytes}));
  }

  [[nodiscard]] std::shared_ptr<Entry> find(Key key) const {
    const auto found = index_.find(key);
    return found == index_.end() ? nullptr : found->second->entry;
  }

  void erase(Key key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return;
    bytes_ -= found->second->bytes;
    order_.erase(found->second);
    index_.erase(found);
  }

  void trim(std::size_t limit) {
    while (bytes_ > limit) erase(order_.front().key);
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  struct Item {
    Key key;
    std::shared_ptr<Entry> entry;
    std::size_t bytes;
  };

  std::list<Item> order_;
  boost::unordered_flat_map<Key, std::list<Item>::iterator> index_;
  std::size_t bytes_ = 0;
};

}  // namespace lazaret::kafka

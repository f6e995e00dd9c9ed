#pragma once

#include <boost/container_hash/hash.hpp>
#include <cstdint>
#include <string_view>

#include "lazaret/options.hpp"

namespace lazaret::core {

/// Records of one lane are handled one at a time, in order. A lane is a hash, so two keys that collide only wait for
/// each other; an unordered record has a lane to itself.
using Lane = std::uint64_t;

/// The lanes of one partition.
class Lanes {
 public:
  Lanes(Ordering ordering, std::string_view topic, std::int32_t partition) : ordering_(ordering) {
    boost::hash_combine(seed_, topic);
    boost::hash_combine(seed_, partition);
  }

  [[nodiscard]] Lane of(Bytes key, std::int64_t offset) const {
    std::size_t lane = seed_;
    if (ordering_ == Ordering::key && key) {
      boost::hash_combine(lane, *key);
    } else if (ordering_ != Ordering::partition) {
      boost::hash_combine(lane, offset);
    }
    return lane;
  }

 private:
  Ordering ordering_;
  std::size_t seed_ = 0;
};

inline Lane lane_of(Ordering ordering, std::string_view topic, std::int32_t partition, Bytes key, std::int64_t offset) {
  return Lanes(ordering, topic, partition).of(key, offset);
}

/// For maps keyed by lane, which is well mixed already.
struct LaneHash {
  using is_avalanching = std::true_type;
  std::size_t operator()(Lane lane) const { return lane; }
};

}  // namespace lazaret::core

#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

#include "core/delivery.hpp"
#include "core/evidence.hpp"

namespace lazaret::core {

/// The records that may have killed a handler, whether that was this process, a child or an HTTP server.
///
/// Each runs alone, so that a death has one culprit. A second or third death counts only if another record succeeded
/// since the one before, so a handler that dies on everything convicts nobody.
class Suspects {
 public:
  /// A run alone.
  struct Trial {
    Delivery* delivery = nullptr;
    std::uint32_t deaths = 0;  ///< What the record's count becomes if it dies.
  };

  void add(Delivery& delivery) { (delivery.died ? awaiting_witness_ : ready_).push_back(&delivery); }

  /// Gives up the records that have just died, each once another has succeeded, or has failed to in time.
  /// `release` is told which it was.
  template <class Release>
  void review(const Evidence& evidence, Time now, const Release& release) {
    while (!awaiting_witness_.empty()) {
      Delivery& delivery = *awaiting_witness_.front();
      const bool witnessed = evidence.success_since(delivery.history->last_failure);
      if (!witnessed && now < next()) return;
      awaiting_witness_.pop_front();
      release(delivery, witnessed);
    }
  }

  /// When `review` next has something to do.
  [[nodiscard]] Time next() const {
    constexpr auto kPatience = std::chrono::seconds(1);
    return awaiting_witness_.empty() ? Time::max() : awaiting_witness_.front()->history->last_failure + kPatience;
  }

  /// The trial that is due. Its delivery is null if there is none.
  [[nodiscard]] Trial due(const Evidence& evidence) const {
    if (ready_.empty()) return {};
    return {.delivery = ready_.front(), .deaths = deaths_if_it_dies(*ready_.front(), evidence)};
  }

  [[nodiscard]] static std::uint32_t deaths_if_it_dies(const Delivery& delivery, const Evidence& evidence) {
    const bool counts = delivery.deaths() == 0 || evidence.success_since(delivery.history->last_failure);
    return delivery.deaths() + (counts ? 1 : 0);
  }

  /// Removes the record of the trial that was due.
  void pop() { ready_.pop_front(); }

  [[nodiscard]] std::size_t size() const { return ready_.size() + awaiting_witness_.size(); }

 private:
  std::deque<Delivery*> ready_;
  std::deque<Delivery*> awaiting_witness_;
};

}  // namespace lazaret::core

#pragma once

#include <cstdint>
#include <memory>

#include "core/history.hpp"
#include "core/lane.hpp"

namespace lazaret::core {

/// A record on loan from a source to the engine.
struct Delivery {
  Record record;
  Lane lane = 0;
  std::unique_ptr<History> history;  ///< Null until it has failed.

  bool suspect = false;  ///< It may have killed a handler, so it runs alone.
  bool died = false;     ///< It killed a handler while alone. The history counts that; its route is yet to be chosen.

  // The scheduler's.
  std::uint64_t sequence = 0;
  Delivery* next = nullptr;

  [[nodiscard]] std::uint32_t attempts() const { return history ? history->attempts : 0; }
  [[nodiscard]] std::uint32_t deaths() const { return history ? history->deaths : 0; }

  /// Notes a failure, without charging an attempt.
  History& note(Failure failure, Time now) {
    if (!history) history = std::make_unique<History>();
    if (history->first_failure == Time{}) history->first_failure = now;
    history->last_failure = now;
    history->failure = std::move(failure);
    return *history;
  }
};

/// A queue that links deliveries through themselves, so that it never allocates.
class DeliveryQueue {
 public:
  [[nodiscard]] bool empty() const { return head_ == nullptr; }
  [[nodiscard]] Delivery& front() const { return *head_; }

  void push(Delivery& delivery) {
    delivery.next = nullptr;
    (empty() ? head_ : tail_->next) = &delivery;
    tail_ = &delivery;
  }

  Delivery& pop() { return *std::exchange(head_, head_->next); }

  /// Puts a delivery back in front of those that arrived after it.
  void restore(Delivery& delivery) {
    Delivery** link = &head_;
    while (*link != nullptr && (*link)->sequence < delivery.sequence) link = &(*link)->next;
    delivery.next = std::exchange(*link, &delivery);
    if (delivery.next == nullptr) tail_ = &delivery;
  }

 private:
  Delivery* head_ = nullptr;
  Delivery* tail_ = nullptr;
};

}  // namespace lazaret::core

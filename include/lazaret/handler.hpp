#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "lazaret/run.hpp"

// Blocking, async and batch handlers over raw records. json.hpp has the same three over decoded structs.

namespace lazaret {

/// The duty to give an async handler's verdict. Call it once, from any thread. Dropping it is a program failure.
class Completion {
 public:
  explicit Completion(std::shared_ptr<Verdict> verdict) : verdict_(std::move(verdict)) {}
  Completion(Completion&&) = default;
  Completion& operator=(Completion&&) = default;

  void operator()(Verdict verdict) { *std::exchange(verdict_, nullptr) = std::move(verdict); }

 private:
  std::shared_ptr<Verdict> verdict_;
};

namespace detail {

/// A decoder turns a record into the `Event` that a handler takes, or says why it cannot.
struct RawDecoder {
  using Event = Record;
  static std::string name() { return {}; }
  static Verdict decode(const Record& record, Record& event) {
    event = record;
    return done();
  }
};

/// Calls `function(event, record, rest...)` if it takes the record, and `function(event, rest...)` if not.
template <class Function, class Event, class... Rest>
decltype(auto) call(Function& function, Event&& event, const Record& record, Rest&&... rest) {
  if constexpr (std::invocable<Function&, Event, const Record&, Rest...>) {
    return function(std::forward<Event>(event), record, std::forward<Rest>(rest)...);
  } else {
    return function(std::forward<Event>(event), std::forward<Rest>(rest)...);
  }
}

template <class Decoder, class Function>
class Blocking final : public Handler {
 public:
  explicit Blocking(Function function) : function_(std::move(function)) {}

  [[nodiscard]] Traits traits() const override { return {.decoder = Decoder::name()}; }

  void start(Run& run) override {
    typename Decoder::Event event{};  // Reused, so that its strings keep their capacity.
    while (const Record* record = run.next()) {
      try {
        Verdict decoded = Decoder::decode(*record, event);
        run.finish(decoded.failure() != nullptr ? std::move(decoded) : call(function_, std::as_const(event), *record));
      } catch (...) {
        run.finish(run.caught());
      }
    }
    run.end();
  }

 private:
  Function function_;
};

/// A verdict that finishes and ends the run when its last owner lets go.
std::shared_ptr<Verdict> pending_verdict(Run& run);

template <class Decoder, class Function>
class Async final : public Handler {
 public:
  explicit Async(Function function) : function_(std::move(function)) {}

  [[nodiscard]] Traits traits() const override { return {.blocking = false, .max_run = 1, .decoder = Decoder::name()}; }

  void start(Run& run) override {
    const Record* record = run.next();
    if (record == nullptr) return run.end();
    const auto verdict = pending_verdict(run);
    try {
      if constexpr (std::same_as<Decoder, RawDecoder>) {
        function_(*record, Completion(verdict));
      } else {
        typename Decoder::Event event{};
        if (Verdict decoded = Decoder::decode(*record, event); decoded.failure() != nullptr) {
          *verdict = std::move(decoded);
        } else {
          call(function_, std::move(event), *record, Completion(verdict));
        }
      }
    } catch (...) {
      // If the handler passed its completion on before it threw, the verdict is that owner's to give.
      if (verdict.use_count() == 1) *verdict = run.caught();
    }
  }

 private:
  Function function_;
};

template <class Decoder, class Function>
class Batch final : public Handler {
 public:
  Batch(Function function, std::size_t max_size) : function_(std::move(function)), max_size_(max_size) {}

  [[nodiscard]] Traits traits() const override {
    return {.batching = true, .max_run = max_size_, .decoder = Decoder::name()};
  }

  void start(Run& run) override {
    using Event = typename Decoder::Event;
    std::vector<Event> events;
    run.as_batch(
        [&](const Record& record) {
          Event event{};
          Verdict decoded = Decoder::decode(record, event);
          if (decoded.failure() == nullptr) events.push_back(std::move(event));
          return decoded;
        },
        [&](std::size_t first, std::size_t count) {
          return function_(std::span<const Event>(events).subspan(first, count));
        });
    run.end();
  }

 private:
  Function function_;
  std::size_t max_size_;
};

}  // namespace detail

inline constexpr std::size_t kDefaultBatchSize = 500;

/// `Verdict function(const Record&)`, called on one of `Options::concurrency` threads.
template <class Function>
std::unique_ptr<Handler> raw(Function function) {
  return std::make_unique<detail::Blocking<detail::RawDecoder, Function>>(std::move(function));
}

/// `void function(const Record&, Completion)`, called on one thread, which it must not block.
/// The record stays valid until the completion is called.
template <class Function>
std::unique_ptr<Handler> raw_async(Function function) {
  return std::make_unique<detail::Async<detail::RawDecoder, Function>>(std::move(function));
}

/// `Verdict function(std::span<const Record>)`: all of the batch takes effect, or none of it. A batch that fails or
/// throws is halved, in order, until each failure has its own record.
template <class Function>
std::unique_ptr<Handler> raw_batch(Function function, std::size_t max_size = kDefaultBatchSize) {
  return std::make_unique<detail::Batch<detail::RawDecoder, Function>>(std::move(function), max_size);
}

}  // namespace lazaret

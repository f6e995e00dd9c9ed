#include "runtime/active_run.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>

#include "core/notices.hpp"

namespace lazaret::runtime {

const Record* ActiveRun::next() {
  while (claimed_ < tasks_.size() && failures_in_a_row_ < kFailuresInARow && claim(1)) {
    const Task& task = tasks_[claimed_ - 1];
    prefetch();
    if (may_run(task)) return &task.delivery->record;
  }
  return nullptr;
}

/// Another core fetched the records, so waiting for their bytes would cost more than decoding them.
void ActiveRun::prefetch() const {
  constexpr std::size_t kLine = 64;
  constexpr std::size_t kAtMost = 1024;
  if (claimed_ + 4 < ahead_.size()) __builtin_prefetch(ahead_[claimed_ + 4].record);
  if (claimed_ + 1 >= ahead_.size()) return;
  const std::string_view value = ahead_[claimed_ + 1].value;
  for (std::size_t at = 0; at < std::min(value.size() + kLine, kAtMost); at += kLine)
    __builtin_prefetch(value.data() + at);
}

void ActiveRun::finish(Verdict verdict) { judge(tasks_[claimed_ - 1], std::move(verdict)); }

void ActiveRun::judge(Task& task, Verdict verdict) {
  Failure* failure = verdict.failure();
  if (failure == nullptr) {
    failures_in_a_row_ = 0;
    task.judged = task.released = true;
    return;
  }
  // However a handler words its answer to the stop token, that answer says nothing about the record.
  if (stop_.stop_requested()) {
    if (interrupt_ == Interrupt::leaving) return;
    // Except that it never saw the record, as when a connection or a child is slow to come up.
    if (failure->failure_class != FailureClass::down) {
      *failure = {.reason = fmt::format("no verdict within {}", core::spoken(options_.timeout)), .type = "deadline"};
    }
  }
  task.judged = true;
  task.released = failure->failure_class == FailureClass::data;
  if (!task.released) ++failures_in_a_row_;
  task.verdict = std::move(verdict);
}

void ActiveRun::as_batch(const std::function<Verdict(const Record&)>& decode,
                         const std::function<Verdict(std::size_t, std::size_t)>& call) {
  if (!claim(size())) return;
  std::vector<std::uint32_t> places;
  places.reserve(size());
  for (std::uint32_t place = 0; place < size(); ++place) {
    Task& task = tasks_[place];
    try {
      task.verdict = decode(task.delivery->record);
    } catch (...) {
      task.verdict = caught();
    }
    if (task.verdict.failure() == nullptr) {
      places.push_back(place);
    } else {
      judge(task, std::move(task.verdict));
    }
  }
  call_range(places, 0, places.size(), call);
}

// NOLINTNEXTLINE(misc-no-recursion): each level halves the range.
void ActiveRun::call_range(const std::vector<std::uint32_t>& places, std::size_t first, std::size_t count,
                           const std::function<Verdict(std::size_t, std::size_t)>& call) {
  const auto is_free = [&](std::size_t i) {
    // Records of the lane inside this call share its fate. Undecodable ones are passed over.
    for (auto before = tasks_[places[i]].previous; before != core::Scheduler::kFirstOfLane;) {
      const Task& task = tasks_[before];
      if (!task.judged) return before >= places[first];
      if (task.verdict.failure() == nullptr || !task.released) return task.released;
      before = task.previous;
    }
    return true;
  };
  for (const std::size_t end = first + count; first < end && failures_in_a_row_ < kFailuresInARow;) {
    if (!is_free(first)) {
      ++first;
      continue;
    }
    for (count = 1; first + count < end && is_free(first + count);) ++count;
    {
      const std::scoped_lock lock(stop_mutex_);
      if (stop_.stop_requested() && interrupt_ == Interrupt::leaving) return;
      if (stop_.stop_requested()) stop_ = {};
    }
    batch_calls_.fetch_add(1, std::memory_order_relaxed);
    Verdict verdict;
    try {
      verdict = call(first, count);
    } catch (...) {
      verdict = caught();
    }
    if (verdict.failure() == nullptr) {
      for (std::size_t i = first; i < first + count; ++i) judge(tasks_[places[i]], done());
    } else if (count == 1) {
      judge(tasks_[places[first]], std::move(verdict));
    } else {
      call_range(places, first, count / 2, call);
      call_range(places, first + (count / 2), count - (count / 2), call);
    }
    first += count;
  }
}

Verdict ActiveRun::caught() {
  const std::exception_ptr thrown = std::current_exception();
  const std::type_info* type = abi::__cxa_current_exception_type();
  Failure failure{.failure_class = FailureClass::program,
                  .type = type != nullptr ? boost::core::demangle(type->name()) : "exception"};
  try {
    throw;
  } catch (const std::exception& exception) {
    failure.reason = exception.what();
  } catch (...) {
    failure.reason = fmt::format("the handler threw {}", failure.type);
  }
  const auto& rules = options_.retry.exceptions;
  const auto rule = std::ranges::find_if(rules, [&](const ExceptionRule& each) { return each.matches(thrown); });
  if (rule != rules.end()) failure.failure_class = rule->failure_class;
  if (options_.stack_of_exception) failure.stack = options_.stack_of_exception();
  return Verdict(std::move(failure));
}

void ActiveRun::end() {
  ended_at_ = workers_.now();
  workers_.ended(*this);
}

bool ActiveRun::claim(std::uint32_t count) {
  if (claimed_ == 0) started_at_ = workers_.now();
  std::uint32_t open = claimed_;
  if (!cursor_.compare_exchange_strong(open, claimed_ + count, std::memory_order_acq_rel)) return false;
  claimed_ += count;
  return true;
}

void ActiveRun::reset() {
  tasks_.clear();
  ahead_.clear();
  notes = {};
  cursor_.store(0, std::memory_order_relaxed);
  batch_calls_.store(0, std::memory_order_relaxed);
  claimed_ = failures_in_a_row_ = 0;
  interrupt_.store(Interrupt::deadline, std::memory_order_relaxed);
  if (stop_.stop_requested()) stop_ = {};
}

void ActiveRun::add(const core::Scheduler::Taken& taken) {
  Record& record = taken.delivery->record;
  record.attempt = taken.delivery->attempts() + 1;
  record.internal.stop = &stop_;
  tasks_.push_back({.delivery = taken.delivery, .previous = taken.previous});
  ahead_.push_back({.record = &record.value, .value = record.value.value_or("")});
  notes.kept = size();
}

void ActiveRun::interrupt(Interrupt why) {
  const std::scoped_lock lock(stop_mutex_);
  if (why == Interrupt::leaving) interrupt_ = why;
  stop_.request_stop();
}

}  // namespace lazaret::runtime

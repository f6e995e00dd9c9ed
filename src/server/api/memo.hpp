#pragma once

#include <condition_variable>
#include <future>
#include <set>

#include "app/value.hpp"
#include "server/desks.hpp"

namespace lazaret::api {

/// Answers that take a pass over many cases. In a large store a slow one is given again for a while, and is worked out
/// anew in the background.
class Memo {
 public:
  struct Answer {
    std::shared_ptr<const app::Value> value{};
    Time as_of{};
  };

  /// It may be called after the request has ended, so it must own what it uses.
  using Work = std::function<Result<app::Value>(const cases::Desk&)>;

  explicit Memo(server::Desks& desks) : desks_(desks) {}

  [[nodiscard]] Result<Answer> get(const cases::Desk& desk, const std::string& question, Work work);

  /// So that people see their own changes at once.
  void forget();

  /// A store of fewer cases is counted for each request, however busy the machine is.
  static constexpr std::int64_t kLargeStore = 20'000;

 private:
  struct Entry {
    Answer answer{};
    Duration took{};
    std::int64_t version = 0;
  };

  Result<Answer> work_out(const cases::Desk& desk, const std::string& question, const Work& work);

  server::Desks& desks_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  std::set<std::string> awaited_;  ///< Being worked out for a request. Others who ask the same wait for that.
  std::condition_variable answered_;
  Time forgot_at_{};
  std::future<void> refreshing_;  ///< Last, so that it ends first.
};

}  // namespace lazaret::api

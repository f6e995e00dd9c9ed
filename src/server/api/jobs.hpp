#pragma once

#include <future>
#include <list>

#include "server/api/call.hpp"

namespace lazaret::api {

/// Calls that go on after their request. How each stands is in the store, so that any server can tell.
class Jobs {
 public:
  using Work = std::function<Result<Reply>(Call&)>;

  Jobs() = default;
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;

  /// Tells those that wait to give up, and waits for the others.
  ~Jobs() { stop_.request_stop(); }

  /// Answers 202.
  [[nodiscard]] Result<Reply> start(Call& call, Work work);

 private:
  std::stop_source stop_;
  std::mutex mutex_;
  std::list<std::future<void>> running_;
};

[[nodiscard]] std::vector<Route> job_routes();

/// A job's reply may hold parts of records, so it is not kept long.
[[nodiscard]] Result<> forget_old_jobs(const cases::Desk& desk);

}  // namespace lazaret::api

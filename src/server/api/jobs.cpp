#include "server/api/jobs.hpp"

#include <fmt/format.h>

#include "app/case_desk.hpp"
#include "server/api/reply.hpp"

namespace lazaret::api {

struct JobView {
  std::string id;
  std::string state = "running";
  std::string what{};
  std::uint64_t done = 0;
  std::uint64_t total = 0;
  std::vector<std::string> notes{};
  app::Value reply{};
  std::optional<access::Problem> error{};
};

/// A row of `jobs`.
struct JobRow {
  std::string id;
  std::string person;
  std::string body;
  std::int64_t ended = 0;
  std::int64_t cancelled = 0;
  Time changed_at{};
};

namespace {

constexpr std::size_t kJobsAtOnce = 8;
constexpr auto kJobKeptFor = std::chrono::minutes(10);
constexpr auto kJobReportInterval = std::chrono::milliseconds(250);

/// The work has a thread and a connection, and its reports have others, since the work's may be in a transaction.
class Job {
 public:
  Job(Call call, std::shared_ptr<cases::Desk> desk) : call_(std::move(call)), desk_(std::move(desk)) {}

  Result<JobView> enrol() {
    LAZARET_ASSIGN(lock_, cases::lock_named(*desk_, view_.id));
    LAZARET_TRY(sql::insert(desk_->db(), "jobs",
                            JobRow{.id = view_.id, .person = call_.person.name, .body = body(), .changed_at = now()}));
    return view_;
  }

  void run(const Jobs::Work& work, const std::stop_token& shutdown) {
    std::stop_source stop;
    connect(stop.get_token());
    auto outcome = std::async(std::launch::async, [&] { return work(call_); });
    while (outcome.wait_for(kJobReportInterval) != std::future_status::ready) {
      save(false);
      if (shutdown.stop_requested() || desk_->db().integer("SELECT cancelled FROM jobs WHERE id = $1", {view_.id}) == 1)
        stop.request_stop();
    }
    const auto reply = outcome.get();
    view_.state = reply ? "done" : "failed";
    if (reply) view_.reply = std::get<app::Value>(*reply);
    if (!reply) view_.error = call_.problem_of(reply.error());
    save(true);
  }

 private:
  void connect(std::stop_token stop) {
    call_.stop = std::move(stop);
    call_.context.log = [this](LogLevel, std::string_view line) {
      const std::scoped_lock lock(mutex_);
      view_.notes.push_back(call_.notes.emplace_back(line));
    };
    call_.context.progress = [this](std::string_view what, std::uint64_t done, std::uint64_t total) {
      const std::scoped_lock lock(mutex_);
      view_.what = what;
      view_.done = done;
      view_.total = total;
    };
    app::hand_over(*call_.desk, call_.context);
  }

  std::string body() {
    const std::scoped_lock lock(mutex_);
    return json_text(app::to_value(view_));
  }

  void save(bool ended) {
    std::string text = body();
    if (text == saved_ && now() - saved_at_ < kJobKeptFor / 10) return;
    saved_at_ = now();
    const auto saved = desk_->db().run("UPDATE jobs SET body = $2, ended = $3, changed_at = $4 WHERE id = $1",
                                       {view_.id, text, std::int64_t{ended ? 1 : 0}, saved_at_});
    if (saved) saved_ = std::move(text);
    if (!saved)
      desk_->log(LogLevel::warning, fmt::format("cannot report on job {}: {}", view_.id, saved.error().message));
  }

  Call call_;
  std::shared_ptr<cases::Desk> desk_;
  sql::Lock lock_;  ///< So that its server's death shows.
  std::mutex mutex_;
  JobView view_{.id = cases::random_id()};
  std::string saved_;
  Time saved_at_{};
};

Result<Reply> get_job(Call& call) {
  const auto read = [&] {
    return sql::select<JobRow>(call.desk->db(), "jobs WHERE id = $1 AND person = $2", {call.id, call.person.name});
  };
  LAZARET_ASSIGN(auto rows, read());
  if (!rows.empty() && rows.front().ended == 0) {
    LAZARET_ASSIGN(const auto lock, cases::lock_named(*call.desk, call.id));
    // It may have ended since it was read.
    LAZARET_ASSIGN(rows, read());
    if (lock && !rows.empty() && rows.front().ended == 0)
      return app::to_value(JobView{.id = call.id, .state = "interrupted"});
  }
  if (rows.empty())
    return fail(
        fmt::format("you have no job {}; one is kept for {} minutes after its end", call.id, kJobKeptFor.count()),
        Error::Kind::not_found);
  return http::Response{.content_type = "application/json", .body = std::move(rows.front().body)};
}

Result<Reply> cancel_job(Call& call) {
  LAZARET_TRY(
      call.desk->db().run("UPDATE jobs SET cancelled = 1 WHERE id = $1 AND person = $2", {call.id, call.person.name}));
  return get_job(call);
}

}  // namespace

Result<Reply> Jobs::start(Call& call, Work work) {
  LAZARET_ASSIGN(auto desk, call.grounds.desks.borrow());
  if (!desk) return call.refuse_as_busy();
  auto job = std::make_unique<Job>(call, std::move(desk));
  const std::scoped_lock lock(mutex_);
  running_.remove_if([](const auto& each) { return each.wait_for(Duration{}) == std::future_status::ready; });
  if (running_.size() >= kJobsAtOnce)
    return call.refuse(Code::busy, fmt::format("{} jobs are running; try again when one has ended", kJobsAtOnce));
  LAZARET_ASSIGN(const auto view, job->enrol());
  running_.push_back(std::async(std::launch::async, [job = std::move(job), work = std::move(work),
                                                     stop = stop_.get_token()]() mutable {
    std::exchange(job, nullptr)->run(work, stop);  // Its connections go back now, not when the future is cleared away.
  }));
  return json_response(app::to_value(view), 202);
}

std::vector<Route> job_routes() {
  return {{"GET", "/jobs/{id}", Role::operator_, get_job}, {"POST", "/jobs/{id}/cancel", Role::operator_, cancel_job}};
}

Result<> forget_old_jobs(const cases::Desk& desk) {
  const Time limit = now() - kJobKeptFor;
  // Asked first, since even a DELETE of nothing waits for SQLite's one writer.
  LAZARET_ASSIGN(const auto old, desk.db().integer("SELECT count(*) FROM jobs WHERE changed_at < $1", {limit}));
  if (old > 0) LAZARET_TRY(desk.db().run("DELETE FROM jobs WHERE changed_at < $1", {limit}));
  return {};
}

}  // namespace lazaret::api

#include "cases/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "cases/collect.hpp"
#include "cases/outcomes.hpp"
#include "cases/ownership.hpp"
#include "cases/pages.hpp"

namespace lazaret::cases {
namespace {

constexpr std::size_t kProblemsOfAKind = 20;

struct Delivered {
  std::int64_t seq = 0;
  Outcome outcome = Outcome::pending;
  Blob business_key{};
};

Result<> each_delivered(const Desk& desk, const Plan& plan, const std::function<void(const Delivered&)>& each) {
  for (std::int64_t place = 0; place < plan.cases; place += kPageRows) {
    LAZARET_ASSIGN(const auto page,
                   sql::query<Delivered>(desk.db(),
                                         "SELECT c.seq, d.outcome, c.business_key FROM deliveries d JOIN cases c ON "
                                         "c.seq = d.case_seq WHERE d.plan = $1 AND d.outcome IN "
                                         "('pending', 'sending', 'sent', 'handled', 'failed', 'skipped') AND d.place > "
                                         "$2 AND d.place <= $3 ORDER BY d.place",
                                         {plan.id, place, place + kPageRows}));
    std::ranges::for_each(page, each);
    desk.progress("verifying", place + std::ssize(page), plan.cases);
  }
  return {};
}

class Judge {
 public:
  Judge(Verification& result, const ProcessedKeys* processed) : result_(result), processed_(processed) {}

  void expect(const Delivered& item) {
    if (item.business_key) ++expected_[*item.business_key];
  }

  void judge(const Delivered& item) {
    if (item.outcome == Outcome::failed) return problem(item, result_.failed, "failed again");
    if (item.outcome == Outcome::skipped) return problem(item, result_.skipped, "skipped");
    if (item.outcome == Outcome::pending || item.outcome == Outcome::sending)
      return problem(item, result_.pending, "not sent");
    if (processed_ != nullptr && item.business_key) {
      const auto found = processed_->find(*item.business_key);
      if (found == processed_->end()) return problem(item, result_.missing, "missing");
      const std::int64_t expected = expected_[*item.business_key];
      const Match match = match_of(found->second, expected, expected);
      if (match == Match::doubled) return problem(item, result_.doubled, "doubled");
      if (item.outcome == Outcome::sent && match == Match::fewer) {
        return problem(item, result_.sent, "shares its business key");
      }
      if (item.outcome == Outcome::sent) confirmed.push_back(item.seq);
    } else if (item.outcome == Outcome::sent) {
      return problem(item, result_.sent, processed_ != nullptr ? "has no business key" : "no verdict");
    }
    ++result_.handled;
  }

  std::vector<std::int64_t> confirmed;
  std::vector<std::pair<std::int64_t, std::string_view>> problems;

 private:
  void problem(const Delivered& item, std::int64_t& counter, std::string_view verdict) {
    // Each kind has its share of the list, so that a million pending cases do not hide five failures.
    if (std::cmp_less(counter++, kProblemsOfAKind)) problems.emplace_back(item.seq, verdict);
  }

  Verification& result_;
  const ProcessedKeys* processed_;
  ProcessedKeys expected_;
};

Result<> record_confirmed(const Desk& desk, const Plan& plan, std::span<const std::int64_t> seqs) {
  LAZARET_ASSIGN(const auto routes, routes_of(desk, plan));
  for (const Route& route : routes) LAZARET_TRY(need_ownership(desk, route.source));
  LAZARET_ASSIGN(const auto entry, record_intent(desk, "verify", std::ssize(seqs),
                                                 fmt::format("plan {}, against processed business keys", plan.id)));
  return desk.db().exclusively([&]() -> Result<> {
    LAZARET_TRY(link_audit(desk, entry, seqs));
    return mark_handled(desk, plan.id, seqs);
  });
}

}  // namespace

Result<Verification> verify_plan(const Desk& desk, const std::string& id, const ProcessedKeys* processed,
                                 const Display& display) {
  LAZARET_ASSIGN(const auto plan, find_plan(desk, id));
  LAZARET_ASSIGN(const auto status, plan_status(desk, id));
  Verification result{.plan = plan.id, .state = status.state, .cases = plan.cases};
  Judge judge(result, processed);
  if (processed != nullptr) LAZARET_TRY(each_delivered(desk, plan, [&](const Delivered& item) { judge.expect(item); }));
  LAZARET_TRY(each_delivered(desk, plan, [&](const Delivered& item) { judge.judge(item); }));
  result.verified = result.handled == result.cases;
  result.confirmed = std::ssize(judge.confirmed);
  for (const auto& [seq, verdict] : judge.problems) {
    LAZARET_ASSIGN(auto page, load_cases(desk, {&seq, 1}));
    display.scrub(page.front());
    const Case& head = page.front().head;
    result.problems.push_back({.id = head.id,
                               .business_key = head.business_key,
                               .verdict = std::string(verdict),
                               .reason = verdict == "failed again" ? head.reason : ""});
  }
  if (desk.execute && !judge.confirmed.empty()) LAZARET_TRY(record_confirmed(desk, plan, judge.confirmed));
  return result;
}

Result<> await_plan(const Desk& desk, const std::string& id, Duration wait) {
  LAZARET_TRY(need_cluster(desk, "waiting for verdicts"));
  const auto deadline = std::chrono::steady_clock::now() + wait;
  while (true) {
    LAZARET_ASSIGN(const auto status, plan_status(desk, id));
    desk.progress("waiting for verdicts", status.cases - status.sent - status.pending, status.cases);
    if ((status.sent == 0 && status.state != PlanState::running) || std::chrono::steady_clock::now() >= deadline)
      return {};
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    LAZARET_TRY(collect(desk, {}));
  }
}

}  // namespace lazaret::cases

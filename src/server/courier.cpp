#include "server/courier.hpp"

#include <fmt/format.h>

#include "app/case_desk.hpp"
#include "cases/redrive.hpp"

namespace lazaret::server {

Result<> Courier::take_up(const cases::Desk& desk, const std::stop_token& stop) {
  constexpr std::size_t kPlansAtOnce = 4;
  std::erase_if(sending_,
                [](const auto& each) { return each.second.wait_for(Duration{}) == std::future_status::ready; });
  if (sending_.size() >= kPlansAtOnce) return {};
  LAZARET_ASSIGN(auto queued, cases::queued_plans(desk));
  std::erase_if(queued, [&](const std::string& id) { return sending_.contains(id); });
  if (queued.empty()) return {};
  sending_[queued.front()] = std::async(std::launch::async, [this, id = queued.front(), stop] {
    const auto sent = app::open_desk(context_, cluster_).and_then([&](cases::Desk own) {
      return cases::execute_queued(std::move(own), id, stop);
    });
    if (!sent) context_.log(LogLevel::error, fmt::format("plan {}: {}", id, sent.error().message));
  });
  return {};
}

}  // namespace lazaret::server

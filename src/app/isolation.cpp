#include "app/isolation.hpp"

#include "app/case_desk.hpp"
#include "app/keeper.hpp"

namespace lazaret::app {

Result<watch::IsolateRequest> isolate_request(const Context& context) {
  const Settings& settings = context.settings;
  if (!std::in_range<std::int32_t>(*settings.integer("partition")))
    return settings.refuse("partition", "it is too large");
  LAZARET_TRY(business_key_of(settings));
  return watch::IsolateRequest{.group = settings.text("group"),
                               .where = {.topic = settings.text("topic"),
                                         .partition = static_cast<std::int32_t>(*settings.integer("partition"))},
                               .through = settings.integer("through"),
                               .wait = settings.has("wait") ? settings.duration("wait-limit") : std::nullopt,
                               .confirm = *settings.duration("for"),
                               .execute = context.execute};
}

Result<Isolated> isolate(const Context& context, const std::shared_ptr<broker::Cluster>& cluster,
                         const watch::IsolateRequest& request, const std::function<void(std::string_view)>& say) {
  using Where = CaseKeeper::Where;
  const Settings& settings = context.settings;
  LAZARET_ASSIGN(const auto display, display_of(settings));
  const std::string where = settings.text("save-to");
  const std::string quarantine = quarantine_of(settings)({request.group, request.where.topic});
  CaseKeeper keeper(context, cluster, "isolate",
                    where.empty() ? Where::automatic : (where == "store" ? Where::store : Where::topic));
  LAZARET_TRY(keeper.foresee(quarantine));
  LAZARET_ASSIGN(const auto done, watch::isolate(*cluster, request, keeper, say));

  IsolateReport report{.group = request.group,
                       .topic = request.where.topic,
                       .partition = request.where.partition,
                       .committed = done.first,
                       .resume_at = done.resume_at,
                       .records = done.records,
                       .members = done.members,
                       .executed = done.outcome == watch::Isolation::Outcome::freed,
                       .queue = cluster->queue_name(request.where.partition)};
  if (done.records > 0) report.saved_to = keeper.uses_store() ? "the case store" : quarantine;
  for (const auto& record : done.shown) report.first_records.push_back(view_of(record, display));
  return Isolated{
      .report = std::move(report), .outcome = done.outcome, .in_store = keeper.uses_store(), .why_stop = done.why_stop};
}

}  // namespace lazaret::app

#pragma once

#include <memory>
#include <set>

#include "app/context.hpp"
#include "cases/desk.hpp"
#include "watch/isolate.hpp"

namespace lazaret::app {

/// Keeps records of one group and topic on a person's behalf: in the quarantine topic, or in the case store.
class CaseKeeper final : public watch::Keeper {
 public:
  enum class Where : std::uint8_t {
    automatic,  ///< The topic, or the store if the topic is refused.
    topic,
    store,
  };

  /// `action` names the audit entry. The settings need `quarantine-topic` and `business-key`.
  CaseKeeper(const Context& context, std::shared_ptr<broker::Cluster> cluster, std::string action, Where where)
      : context_(context), cluster_(std::move(cluster)), action_(std::move(action)), where_(where) {}

  /// Settles what can be settled without writing. Fails if the topic is asked for, and may not be written.
  [[nodiscard]] Result<> foresee(const std::string& quarantine_topic);

  Result<> keep(std::vector<format::Envelope> envelopes) override;

  [[nodiscard]] bool uses_store() const { return where_ == Where::store; }

  /// Those that were not there before.
  [[nodiscard]] std::int64_t added() const { return added_; }

 private:
  Result<> keep_in_topic(const std::vector<format::Envelope>& envelopes);
  Result<> keep_in_store(std::vector<format::Envelope> envelopes);
  Result<> fall_back(Result<> outcome);
  void note_earlier_copies(const format::Envelope& first);

  const Context& context_;
  std::shared_ptr<broker::Cluster> cluster_;
  std::string action_;
  Where where_;
  std::optional<broker::TopicInfo> quarantine_;
  std::set<std::string> earlier_;  ///< Case ids.
  std::optional<cases::Desk> desk_;
  std::int64_t added_ = 0;
};

}  // namespace lazaret::app

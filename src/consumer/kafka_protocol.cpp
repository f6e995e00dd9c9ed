#include <fmt/format.h>

#include "consumer/protocol.hpp"
#include "core/try.hpp"
#include "kafka/log/kafka_source.hpp"
#include "kafka/member/join.hpp"

namespace lazaret::consumer {
namespace {

class KafkaMembership final : public Protocol::Membership {
 public:
  KafkaMembership(const Protocol::Joining& joining, std::shared_ptr<kafka::Membership> member)
      : member_(std::move(member)),
        source_(joining.options, {.traits = joining.traits, .instance = fmt::format("{:x}", joining.seed)}, *member_,
                joining.notices) {}

  broker::Source& source() override { return source_; }
  void leave() override { member_->leave(); }

 private:
  std::shared_ptr<kafka::Membership> member_;
  kafka::KafkaSource source_;
};

class KafkaProtocol final : public Protocol {
 public:
  [[nodiscard]] Result<std::unique_ptr<Membership>> join(const Joining& joining) const override {
    LAZARET_ASSIGN(auto member, kafka::join_group(joining.options, joining.wake));
    return std::make_unique<KafkaMembership>(joining, std::move(member));
  }
};

}  // namespace

const Protocol& kafka_protocol() {
  static const KafkaProtocol kProtocol;
  return kProtocol;
}

}  // namespace lazaret::consumer

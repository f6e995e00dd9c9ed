#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kafka/log/shared.hpp"

namespace lazaret::kafka {

/// One partition's writes. All are pipelined, and each is tried until the broker has stored it.
class Outbox {
 public:
  using Ticket = std::uint64_t;

  /// Gets the offset, negative if the broker did not say; or nothing, for a write that failed and was withdrawn.
  using Then = std::function<void(std::optional<std::int64_t>)>;

  Outbox(Shared& shared, PartitionId source, std::uint64_t serial, std::string writer);
  ~Outbox() { shared_.unwritten_bytes -= bytes_; }
  Outbox(const Outbox&) = delete;
  Outbox& operator=(const Outbox&) = delete;

  Ticket write(std::shared_ptr<Entry> entry, Write::To to, Then then);
  Ticket write(Tombstone tombstone, Then then);

  /// The entry has changed, so the write is not over until the broker has its present content.
  void amend(Ticket ticket);

  /// The write is not needed after all. It ends with the attempt under way.
  void withdraw(Ticket ticket);

  /// Whether the topic has refused it for its size, however it was sent.
  [[nodiscard]] bool cannot_fit(Ticket ticket) const { return items_.at(ticket).cannot_fit; }

  void on_written(Ticket ticket, const WriteResult& result);

  /// Tries failed writes again. Returns when it next has work.
  Time tick();

  [[nodiscard]] bool empty() const { return items_.empty(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Whether waiting could make room: not every write is one that cannot fit.
  [[nodiscard]] bool may_drain() const { return items_.size() > unfit_; }

  /// Why a write is not getting through. Empty if all are.
  [[nodiscard]] std::string blocked() const;

 private:
  /// How hard a write tries to fit. Each refusal for size moves it one up, and each step past `split` doubles the
  /// parts.
  enum Squeeze : std::uint8_t { kNone, kAlone, kShortened, kSplit };

  struct Item {
    std::shared_ptr<Entry> entry{};
    std::optional<Tombstone> tombstone{};
    Write::To to = Write::To::retry_log;
    Then then{};
    std::size_t bytes = 0;
    Time since{};
    std::uint32_t squeeze = kNone;
    std::size_t in_flight = 0;
    WriteResult result{};
    bool amended = false;
    bool withdrawn = false;
    bool cannot_fit = false;
  };

  Ticket add(Item item);
  void send(Ticket ticket, Item& item);
  [[nodiscard]] std::vector<Message> messages(const Item& item) const;
  [[nodiscard]] static bool can_squeeze(const Item& item);
  void finish(std::map<Ticket, Item>::iterator item, std::optional<std::int64_t> offset);

  Shared& shared_;
  PartitionId source_;
  std::string writer_;
  Ticket last_ticket_;
  std::map<Ticket, Item> items_;
  std::size_t bytes_ = 0;
  std::size_t unfit_ = 0;
  std::vector<Ticket> failed_;
  Time retry_at_ = Time::max();
  std::optional<Ticket> failing_;  ///< A write that has failed and is still not stored,
  std::string cause_;              ///< and why.
};

}  // namespace lazaret::kafka

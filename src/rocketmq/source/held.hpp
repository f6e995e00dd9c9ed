#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/delivery.hpp"
#include "rocketmq/source/sites.hpp"
#include "rocketmq/wire/entry.hpp"
#include "rocketmq/wire/pop.hpp"

// The messages that this consumer has on loan from the brokers.

namespace lazaret::rocketmq {

/// A site, as it stands now.
struct Station : Site {
  std::int32_t first_partition = 0;
  bool listed = true;      ///< Whether the name servers still name it.
  std::string trouble{};   ///< Why it cannot be read.
  Duration clock_ahead{};  ///< The broker's, of ours.
  bool acking = false;
  Time next_ack{};

  [[nodiscard]] const Site& site() const { return *this; }
};

/// Something to POP.
struct Feed {
  enum class Kind : std::uint8_t { source, entries, trials };

  Station* station = nullptr;
  Kind kind = Kind::source;
  Reading reading{};
  std::size_t pops = 0;  ///< Under way.
  std::size_t waiting_pops = 0;
  bool backlog = false;
  std::size_t freed = 0;  ///< FIFO queues that have just become free. A POP that is waiting hears of that late.
  Time not_before{};
  std::map<std::int32_t, std::int64_t> suspect_until{};  ///< By FIFO queue: the offset below which records run alone.

  [[nodiscard]] bool fifo() const { return station->fifo && kind != Kind::trials; }
};

struct Batch;

struct Held : core::Delivery {
  enum class Stage : std::uint8_t {
    parked,   ///< It is not to run yet.
    open,     ///< The engine is to give it a fate.
    writing,  ///< It is acknowledged once its fate is stored.
    to_ack,
    acking,
    returning,  ///< It is left to the broker, once its invisible time has been set.
    over,
  };

  Batch* batch = nullptr;
  Stored stored{};
  Lease lease{};
  std::uint32_t lapses = 0;
  Time expires{};
  Time renew_at{};
  Stage stage = Stage::parked;
  bool lent = false;  ///< The engine has its address, whatever its stage.
  bool renewing = false;

  std::unique_ptr<Entry> entry{};           ///< For a message of the retry topic. Its history is the delivery's.
  std::unique_ptr<std::string> unpacked{};  ///< For a compressed body.

  /// Points the record at the message or at the entry.
  void show();

  [[nodiscard]] Feed& feed() const;
  [[nodiscard]] format::Envelope envelope() const;
  [[nodiscard]] bool needs_lease() const { return stage <= Stage::writing; }
  [[nodiscard]] bool on_trial() const { return entry && entry->deaths_if_lapsed > 0; }
};

/// What one POP brought from one queue.
struct Batch : std::enable_shared_from_this<Batch> {
  Feed* feed = nullptr;
  std::shared_ptr<const Frame> reply{};
  std::vector<Held> records{};
  std::size_t bytes = 0;
  Time arrived{};
  Time renew_at{};
  std::size_t undecided = 0;  ///< Records that need their lease.
  std::size_t claims = 0;     ///< One for each record that is not over, and one for each that is lent.
  bool has_acks = false;
};

inline Feed& Held::feed() const { return *batch->feed; }

}  // namespace lazaret::rocketmq

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "core/delivery.hpp"
#include "lazaret/status.hpp"

// The port through which the engine consumes. Only the loop's thread calls it, and no call blocks.

namespace lazaret::broker {

/// The engine, as a source sees it.
class Borrower {
 public:
  /// How many more fresh records it would like now.
  [[nodiscard]] virtual std::size_t appetite() const = 0;

  /// Takes one start from the rate of the level that follows `waits` delays. Returns when to ask again if there is
  /// none.
  [[nodiscard]] virtual std::optional<Time> delay_retry(std::uint32_t waits) = 0;

  /// Lends a record. Those of one lane come in order. Each is given back by exactly one of the calls of `Source` that
  /// say so, and its bytes stay valid until then.
  virtual void lend_fresh(core::Delivery& delivery) = 0;
  virtual void lend_retry(core::Delivery& delivery) = 0;

  /// Records that another consumer has had are about to be lent.
  virtual void on_arriving() = 0;

  [[nodiscard]] virtual Flow flow() const = 0;

  /// Some records are about to be another consumer's. The engine answers with `Source::hand_over`.
  virtual void on_leaving() = 0;

 protected:
  ~Borrower() = default;
};

class Source {
 public:
  virtual ~Source() = default;

  /// Takes in what the broker has sent, and lends what can run.
  virtual void poll(Borrower& borrower, Time now) = 0;

  /// Whether another `poll` would lend more at once, given the appetite.
  [[nodiscard]] virtual bool has_more() const = 0;

  /// Sends the writes and commits that are due. Returns when it next has work, unless the broker wakes it sooner.
  virtual Time flush(Time now) = 0;

  enum class Admission : std::uint8_t {
    run,
    behind,  ///< Given back: an earlier record of its lane is waiting.
    gone,    ///< Given back: it is no longer this consumer's to run.
  };

  /// Asked before each attempt.
  virtual Admission admit(core::Delivery& delivery) = 0;

  /// Each of these gives the record back. The source makes the fate durable before it lets the broker forget the
  /// record, and it lends nothing later of the lane until a waiting record is done or quarantined.
  virtual void done(core::Delivery& delivery) = 0;
  virtual void wait(core::Delivery& delivery, Time due) = 0;
  virtual void quarantine(core::Delivery& delivery, std::string why) = 0;

  /// Asks that, should this process die, the next owner learns that `alone` ran by itself and now has `deaths`; or, for
  /// null, that no record did. Returns whether that is durable yet.
  virtual bool announce(const core::Delivery* alone, std::uint32_t deaths) = 0;

  /// Makes every record a leaving one, for good.
  virtual void stop() = 0;
  [[nodiscard]] virtual bool is_leaving(const core::Delivery& delivery) const = 0;

  /// Whether every leaving record that is worth running has been given back.
  [[nodiscard]] virtual bool caught_up() const = 0;

  /// The engine waits for no more verdicts on leaving records. Later ones are ignored. Unless a call that has outlasted
  /// the grace time keeps some `in_use`, it reads their bytes no more either.
  virtual void hand_over(bool in_use) = 0;

  /// Whether a stop is complete.
  [[nodiscard]] virtual bool stopped() const = 0;

  /// Why the source cannot go on safely, if it cannot.
  [[nodiscard]] virtual const std::optional<Error>& error() const = 0;

  /// Fills in the partitions and the number quarantined.
  virtual void report(Status& status) const = 0;
};

}  // namespace lazaret::broker

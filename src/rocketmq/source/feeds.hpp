#pragma once

#include <deque>
#include <functional>

#include "rocketmq/source/leases.hpp"

namespace lazaret::rocketmq {

/// Tells those who watch the group why it does not move on a topic, or with no words that it does. It blocks.
using LeaveNote = std::function<Result<>(const std::string& topic, const std::string& note)>;

/// Follows the topics' brokers, and POPs from each as far as there is room.
class Feeds {
 public:
  struct Settings {
    const Options& options;
    Duration invisible;
    LeaveNote leave_note;
  };

  Feeds(Loop& loop, Leases& leases, Scout scout, std::vector<Site> sites, Settings settings,
        std::function<void(Batch&)> arrived);

  /// `window` is how many messages should be open.
  void pop(std::size_t window);

  /// When the loop should next run for this, unless a reply wakes it.
  [[nodiscard]] Time next() const;

  /// This consumer has just put a message on trial.
  void expect_trial() { next_trial_ = {}; }

  void set_note(std::string_view note) { note_ = note; }

  [[nodiscard]] std::size_t under_way() const { return under_way_; }
  [[nodiscard]] const std::deque<Station>& stations() const { return stations_; }

 private:
  enum class Pace : std::uint8_t { at_once, waiting, gathered };

  struct Look {
    std::string note{};
    std::vector<Site> sites{};
    std::optional<Error> trouble{};
    std::function<void(Look&)> then{};
  };

  void take_in(std::vector<Site> sites);
  void look_again();
  void look(Look& look);
  [[nodiscard]] bool is_readable(const Feed& feed) const;
  void pop_trial();
  void start(Feed& feed, std::size_t count, Pace pace);
  void on_popped(Feed& feed, Time asked, Result<Frame> reply);
  Result<> take_reply(Feed& feed, Time asked, Result<Frame> reply);

  Loop& loop_;
  Leases& leases_;
  Scout scout_;
  Settings settings_;
  std::function<void(Batch&)> arrived_;
  std::deque<Station> stations_;
  std::deque<Feed> feeds_;
  std::deque<Feed> trial_feeds_;
  std::size_t under_way_ = 0;
  std::size_t gathering_ = 0;
  std::size_t trial_turn_ = 0;
  Time next_trial_{};
  std::string_view note_;
  std::optional<std::string> left_note_;  ///< The lookout's.
  Clerk<Look> lookout_;
};

}  // namespace lazaret::rocketmq

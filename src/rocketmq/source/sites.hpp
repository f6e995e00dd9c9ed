#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "rocketmq/net/client.hpp"

namespace lazaret::rocketmq {

/// One topic on one broker, which also has the group and our two topics.
struct Site {
  std::string topic;
  std::string broker;
  std::string address;
  std::string retry_topic;
  std::string quarantine_topic;
  std::int32_t queues = 0;
  bool fifo = false;
};

/// Finds the brokers of a consumer's topics, and makes ready those that it has not seen before. It blocks.
class Scout {
 public:
  Scout(Client& client, const Options& options, const std::vector<std::string>& tags);

  [[nodiscard]] const std::string& tag_expression() const { return tag_expression_; }

  /// The first look. It also settles where a new group starts, and whether each topic is read in order.
  Result<std::vector<Site>> begin();

  /// Leaves out what it cannot reach, and says why in `trouble`.
  std::vector<Site> look(std::optional<Error>& trouble);

 private:
  Result<> check_names() const;
  Result<std::vector<Site>> sites_of(const std::string& topic);
  Result<std::vector<Addressed>> starting_commits(std::span<const Site> sites);
  Result<bool> is_ordered(const Site& site);
  Result<> prepare(const Site& site);
  void mention_leftovers(const Site& site);
  void show_presence(std::span<const Site> sites);

  Client& client_;
  const Options& options_;
  std::string tag_expression_;
  std::map<std::string, bool> fifo_;
  std::set<std::pair<std::string, std::string>> prepared_;
};

}  // namespace lazaret::rocketmq

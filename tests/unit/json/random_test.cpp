// Seeded round trips and mutations, with nlohmann's parser as the independent judge.

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "events.hpp"

namespace events {
namespace {

/// Makes an order and, beside it, its JSON.
class OrderMaker {
 public:
  explicit OrderMaker(std::uint64_t seed) : random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::pair<Order, std::string> make() {
    Order order{.amount = static_cast<std::int64_t>(random_())};
    nlohmann::json json{{"amount", order.amount}, {"b" + text(), {1.5, text(), nullptr}}};
    if (present(json, "paid")) json["paid"] = order.paid.emplace(below(2) == 0);
    if (present(json, "rate")) json["rate"] = order.rate.emplace(std::normal_distribution(0.0, 1e6)(random_));
    if (present(json, "gift")) order.gift = line(json["gift"]);
    if (present(json, "lines")) {
      auto& lines = order.lines.emplace(below(4));
      json["lines"] = nlohmann::json::array();
      for (Line& item : lines) item = line(json["lines"].emplace_back());
    }
    if (present(json, "totals")) {
      auto& totals = order.totals.emplace();
      for (std::size_t left = below(4); left > 0; --left) totals[text()] = static_cast<std::int32_t>(random_());
      json["totals"] = totals;
    }
    return {order, json.dump(static_cast<int>(below(2)) - 1, ' ', below(2) == 0)};
  }

  void mutate(std::string& json) {
    constexpr std::string_view kLetters = "{}[]\",:\\0123456789eE.-+tfnu \n\x01\xC3";
    const std::size_t at = below(json.size());
    switch (below(4)) {
      case 0: json[at] = kLetters[below(kLetters.size())]; break;
      case 1: json.insert(at, 1, kLetters[below(kLetters.size())]); break;
      case 2: json.erase(at, 1 + below(3)); break;
      default: json.insert(at, json.substr(below(json.size()), below(12)));
    }
  }

 private:
  /// An absent member is sometimes left out, and sometimes null.
  bool present(nlohmann::json& json, const char* key) {
    if (below(2) == 0) json[key] = nullptr;
    return below(2) == 0;
  }

  std::string text() {
    constexpr std::array kPieces{"a", "\"", "\\", "\n", "书", "😀", "longer than a short string"};
    std::string joined;
    for (std::size_t left = below(4); left > 0; --left) joined += kPieces.at(below(kPieces.size()));
    return joined;
  }

  Line line(nlohmann::json& json) {
    Line made{.sku = text(), .count = static_cast<std::uint8_t>(random_())};
    json = {{"sku", made.sku}, {"count", made.count}};
    if (present(json, "note")) json["note"] = made.note.emplace(text());
    return made;
  }

  std::mt19937_64 random_;
};

TEST(JsonAtRandom, AReusedEventKeepsNothingOfEarlierRecords) {
  OrderMaker maker(1);
  Order reused;
  for (int round = 0; round < 1000; ++round) {
    auto [order, json] = maker.make();
    ASSERT_EQ(lazaret::decode_json(json, reused).failure(), nullptr) << json;
    ASSERT_EQ(reused, order) << json;

    maker.mutate(json);  // Often leaves the event half overwritten.
    std::ignore = lazaret::decode_json(json, reused);
  }
}

TEST(JsonAtRandom, MutatedTextIsMalformedExactlyWhenAnotherParserSaysSo) {
  OrderMaker maker(2);
  for (int round = 0; round < 500; ++round) {
    const std::string original = maker.make().second;
    for (int mutant = 0; mutant < 20; ++mutant) {
      std::string json = original;
      for (std::size_t left = 1 + maker.below(2); left > 0; --left) maker.mutate(json);
      ASSERT_EQ(complaint(json).starts_with("json.syntax"), !nlohmann::json::accept(json)) << json;
    }
  }
}

}  // namespace
}  // namespace events

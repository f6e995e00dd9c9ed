// For W8. `mode=load` fills a quarantine topic. `mode=insert` copies the cases of one store into a new one, from memory
// and in one transaction, and prints the seconds that took: the least that collecting them could cost.

#include <fmt/format.h>

#include "arguments.hpp"
#include "cases/pages.hpp"
#include "kafka/client/connect.hpp"

namespace bench {
namespace {

namespace cases = lazaret::cases;
namespace sql = lazaret::sql;

template <class T>
T must(lazaret::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

/// 256 bytes of JSON, 100,000 keys, 8 partitions, and 10 causes.
lazaret::format::Envelope failed_order(std::int64_t number, const std::string& origin) {
  const std::int64_t member = number * 7919 % 100'000;
  std::string value = fmt::format(R"({{"id":{},"member":{},"amount":19.90,"note":")", number, member);
  value.resize(254, 'n');
  const auto now = cases::present();
  return {.message = {.key = fmt::format("member-{}", member),
                      .value = value + "\"}",
                      .headers = {{"producer", "checkout"}, {"producer-version", "2.3.0"}}},
          .origin = {.topic = origin,
                     .partition = static_cast<std::int32_t>(member % 8),
                     .offset = number,
                     .timestamp = now},
          .group = "billing",
          .history = {.attempts = 1,
                      .first_failure = now,
                      .last_failure = now,
                      .failure = {.failure_class = lazaret::FailureClass::data,
                                  .reason = fmt::format("order {} breaks rule {:c}", number, 'A' + (number % 10))}},
          .why = "rejected",
          .written_at = now};
}

void load_letters(const Arguments& arguments) {
  const auto cluster = must(lazaret::kafka::connect(arguments.text("brokers"), {}, {}));
  const std::string topic = arguments.text("topic");
  const std::string origin = arguments.text("origin");
  std::vector<lazaret::broker::Outgoing> batch;
  for (std::int64_t number = 0, records = arguments.number("records"); number < records; ++number) {
    auto envelope = failed_order(number, origin);
    const std::int32_t partition = envelope.origin.partition;
    batch.push_back({.to = {topic, partition}, .message = lazaret::format::seal(std::move(envelope))});
    if (batch.size() == 10'000 || number + 1 == records) must(cluster->write(std::exchange(batch, {})));
  }
}

void insert_bare(const Arguments& arguments) {
  std::vector<cases::FullCase> rows;
  const auto from = must(cases::open_store(arguments.text("from")));
  must(cases::each_page(from, must(cases::select_cases(from, {})), {}, [&](std::vector<cases::FullCase>& page) {
    std::ranges::move(page, std::back_inserter(rows));
    return lazaret::Result<>{};
  }));

  const auto started = std::chrono::steady_clock::now();
  {
    const auto to = must(cases::open_store(arguments.text("to")));
    must(to.db().script("BEGIN"));
    must(to.db().run_many(sql::insert_into<cases::Case>("cases"), rows.size(),
                          [&](std::size_t i, sql::Params& params) { sql::append_params(rows[i].head, params); }));
    must(to.db().run_many(sql::insert_into<cases::Body>("bodies"), rows.size(),
                          [&](std::size_t i, sql::Params& params) { sql::append_params(rows[i].body, params); }));
    must(to.db().script("COMMIT"));
  }
  fmt::println("{}", std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
}

void drive_cases(const Arguments& arguments) {
  arguments.text("mode") == "load" ? load_letters(arguments) : insert_bare(arguments);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_driver(argc, argv, bench::drive_cases); }

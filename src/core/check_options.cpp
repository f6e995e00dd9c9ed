#include "core/check_options.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>

namespace lazaret::core {

Result<> check_options(const Options& options) {
  using namespace std::chrono_literals;
  constexpr Duration kYear = 24h * 365;
  const RetryPolicy& retry = options.retry;
  const auto is_span = [&](Duration span) { return span > 0s && span <= kYear; };
  const auto is_class = [](const ExceptionRule& rule) { return rule.failure_class <= FailureClass::program; };
  const auto is_name = [](const std::string& topic) { return !topic.empty() && !topic.starts_with('^'); };

  const std::initializer_list<std::pair<bool, const char*>> rules{
      {!options.group.empty(), "group is missing"},
      {!options.topics.empty() && std::ranges::all_of(options.topics, is_name),
       "topics must name at least one topic, and no pattern"},
      {options.concurrency >= 1 && options.concurrency <= 100'000, "concurrency must be from 1 to 100,000"},
      {is_span(options.timeout), "timeout must be above 0 and at most a year"},
      {options.grace >= 0s && options.grace <= kYear, "grace must be from 0 to a year"},
      {is_span(options.commit_interval), "commit_interval must be above 0 and at most a year"},
      {options.memory_budget >= 65'536, "memory_budget must be at least 64 KiB"},
      {!options.quarantine_topic.empty(), "quarantine_topic is empty"},
      {retry.quick <= 100, "there can be at most 100 quick retries"},
      {!retry.delays.empty() && retry.delays.size() <= 64, "delays must have from 1 to 64 levels"},
      {std::ranges::all_of(retry.delays, is_span) && std::ranges::all_of(retry.program_delays, is_span),
       "each delay must be above 0 and at most a year"},
      {!retry.rates.empty() && std::ranges::all_of(retry.rates, [](double rate) { return rate >= 0.001; }),
       "each retry rate must be at least 0.001 a second"},
      {retry.max_attempts.value_or(1) >= 1, "max_attempts must be at least 1"},
      {is_span(retry.max_age), "max_age must be above 0 and at most a year"},
      {retry.pause_above.value_or(0) >= 0 && retry.pause_above.value_or(0) < 100,
       "pause_above must be from 0 to below 100"},
      {std::ranges::all_of(retry.exceptions, is_class),
       "an exception rule can give transient, overload, data or program"},
  };
  for (const auto& [holds, complaint] : rules) {
    if (!holds) return fail(complaint, Error::Kind::usage);
  }
  return {};
}

}  // namespace lazaret::core

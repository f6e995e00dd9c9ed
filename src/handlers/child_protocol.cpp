#include "handlers/child_protocol.hpp"

#include <fmt/format.h>

#include "format/fields.hpp"
#include "format/words.hpp"
#include "handlers/outcome.hpp"
#include "lazaret/json.hpp"

namespace lazaret::handlers {

/// Outside the unnamed namespace, because its members' names are read by reflection.
struct AnswerDetails {
  std::string reason;
  std::optional<std::string> type;
  std::optional<std::string> stack;
  std::optional<double> after;
};

namespace {

constexpr std::size_t kLongestLine = 1 << 20;

void append_text(std::string& out, Bytes bytes) {
  if (!bytes) {
    out += "null";
    return;
  }
  out += '"';
  append_percent_encoded(out, *bytes);
  out += '"';
}

}  // namespace

void write_request_line(std::string& out, std::string_view tag, const Subscription& subscription,
                        const Record& record) {
  const auto headers = record.headers();
  const auto text = [&](std::string_view name, Bytes bytes) { append_text(out.append(name), bytes); };
  const auto number = [&](std::string_view name, auto value) {
    out.append(name).append(fmt::format_int(value).c_str());
  };
  out.clear();
  text(R"({"tag":)", tag);
  number(R"(,"size":)", record.value.value_or("").size());
  out += record.value ? R"(,"null":false)" : R"(,"null":true)";
  text(R"(,"id":)", idempotency_key(subscription.group, record, headers));
  text(R"(,"group":)", subscription.group);
  text(R"(,"topic":)", record.topic);
  number(R"(,"partition":)", record.partition);
  number(R"(,"offset":)", record.offset);
  number(R"(,"timestamp":)", format::epoch_ms(record.timestamp()));
  number(R"(,"attempt":)", record.attempt);
  text(R"(,"key":)", record.key);
  text(R"(,"business_key":)", subscription.business_key.of(record));
  out += R"(,"headers":[)";
  for (const auto& header : headers) {
    text(&header == headers.data() ? "[" : ",[", header.name);
    text(",", header.value);
    out += ']';
  }
  out += "]}\n";
}

std::optional<Verdict> parse_answer(std::string_view answer) {
  answer = format::trim(answer);
  const auto word = answer.substr(0, answer.find(' '));
  const auto outcome = outcome_named(word);
  if (!outcome) return std::nullopt;
  if (!*outcome) return done();
  const auto rest = format::trim(answer.substr(word.size()));
  // What is not our object, be it other JSON, is the reason as it stands.
  auto details = from_json<AnswerDetails>(rest).value_or(AnswerDetails{.reason = std::string(rest)});
  if (details.reason.empty()) details.reason = fmt::format("the handler answered {}", word);
  return Verdict({.failure_class = **outcome,
                  .reason = std::move(details.reason),
                  .type = details.type.value_or(""),
                  .stack = details.stack.value_or(""),
                  .after = bounded_wait(details.after.value_or(0))});
}

void OutputScanner::await(std::string_view mark) { mark_.assign(mark) += ' '; }

std::optional<std::string> OutputScanner::feed(std::string_view bytes) {
  std::optional<std::string> answer;
  while (!bytes.empty()) {
    const auto newline = bytes.find('\n');
    line_ += bytes.substr(0, newline);
    bytes.remove_prefix(newline == std::string_view::npos ? bytes.size() : newline + 1);
    if (newline == std::string_view::npos && line_.size() <= 2 * kLongestLine) break;

    const auto at = mark_.empty() ? std::string::npos : line_.find(mark_);
    if (at != std::string::npos && (newline != std::string_view::npos || line_.size() - at > kLongestLine)) {
      report(std::string_view(line_).substr(0, at));
      answer = line_.substr(at + mark_.size(), kLongestLine);
      mark_.clear();
      line_.clear();
    } else {
      // Of an endless line the end is kept, where the mark may have begun.
      const auto stray = newline != std::string_view::npos ? line_.size() : std::min(at, line_.size() - mark_.size());
      report(std::string_view(line_).substr(0, stray));
      line_.erase(0, stray);
    }
  }
  return answer;
}

void OutputScanner::flush() { report(std::exchange(line_, {})); }

void OutputScanner::report(std::string_view line) const {
  constexpr std::size_t kLongestShown = 4096;
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (!line.empty()) stray_(line.substr(0, kLongestShown));
}

}  // namespace lazaret::handlers

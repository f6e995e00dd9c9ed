#include "handlers/http_reply.hpp"

#include <fmt/format.h>

#include <boost/beast/http/basic_parser.hpp>
#include <ctime>
#include <map>
#include <optional>

#include "format/fields.hpp"
#include "format/words.hpp"

namespace lazaret::handlers {

namespace http = boost::beast::http;
using boost::beast::error_code;
using boost::beast::string_view;

constexpr std::size_t kLongestReplyHead = 64 << 10;
constexpr std::size_t kBodyKept = 8 << 10;
/// A longer reply costs more to read than a new connection does.
constexpr std::size_t kLongestReplyRead = 1 << 20;

/// Keeps the little that we need, where Beast's own parsers would allocate every field.
class LeanParser final : public http::basic_parser<false> {
 public:
  explicit LeanParser(Reply& reply) : reply_(&reply) {
    header_limit(kLongestReplyHead);
    body_limit(boost::none);
    eager(true);
  }

 private:
  void on_response_impl(int code, string_view, int, error_code&) override { status_ = code; }

  void on_field_impl(http::field name, string_view, string_view value, error_code&) override {
    if (name == http::field::retry_after) reply_->retry_after = value;
  }

  void on_header_impl(error_code&) override {
    if (status_ >= 200) reply_->status = status_;
  }

  std::size_t on_body_impl(string_view body, error_code&) override {
    reply_->body += body.substr(0, kBodyKept - reply_->body.size());
    return body.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t, string_view body, error_code& error) override {
    return on_body_impl(body, error);
  }

  void on_request_impl(http::verb, string_view, string_view, int, error_code&) override {}
  void on_trailer_field_impl(http::field, string_view, string_view, error_code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, error_code&) override {}
  void on_chunk_header_impl(std::uint64_t, string_view, error_code&) override {}
  void on_finish_impl(error_code&) override {}

  Reply* reply_;
  int status_ = 0;
};

/// `Retry-After` is seconds or a date.
Duration asked_wait(const std::string& retry_after, Time now) {
  if (const auto seconds = format::number_from<std::int64_t>(retry_after))
    return bounded_wait(static_cast<double>(*seconds));
  std::tm date{};
  if (strptime(retry_after.c_str(), "%a, %d %b %Y %H:%M:%S GMT", &date) == nullptr) return {};
  return bounded_wait(std::chrono::duration<double>(Time(std::chrono::seconds(timegm(&date))) - now).count());
}

struct ReplyReader::Parsing {
  std::optional<LeanParser> parser;
  std::string unparsed;
  std::size_t bytes_read = 0;
};

ReplyReader::ReplyReader() : parsing_(std::make_unique<Parsing>()) { reset(); }
ReplyReader::~ReplyReader() = default;

void ReplyReader::reset() {
  reply_.status = 0;
  reply_.retry_after.clear();
  reply_.body.clear();
  parsing_->parser.emplace(reply_);
  parsing_->unparsed.clear();
  parsing_->bytes_read = 0;
}

ReplyReader::State ReplyReader::feed(std::string_view bytes) {
  auto& [parser, unparsed, bytes_read] = *parsing_;
  bytes_read += bytes.size();
  unparsed += bytes;
  for (std::size_t used = 1; used > 0 && !unparsed.empty();) {
    error_code error;
    used = parser->put(boost::asio::const_buffer(unparsed.data(), unparsed.size()), error);
    unparsed.erase(0, used);
    if (error && error != http::error::need_more) return State::spent;
    if (!parser->is_done()) continue;
    if (reply_.status != 0) return parser->keep_alive() && unparsed.empty() ? State::reusable : State::spent;
    parser.emplace(reply_);  // That was a 1xx, and the real reply follows.
  }
  return bytes_read > kLongestReplyRead ? State::spent : State::more;
}

Result<ReplyTable> ReplyTable::make(const std::vector<std::string>& rules) {
  ReplyTable table;
  table.outcomes_.fill(FailureClass::transient);
  std::fill_n(table.outcomes_.begin() + 200, 100, Outcome{});
  for (const int status : {400, 413, 422}) table.outcomes_[status] = FailureClass::data;
  for (const int status : {429, 502, 503, 504}) table.outcomes_[status] = FailureClass::overload;

  std::map<std::string, Outcome, std::greater<>> given;  // `5xx` sorts before `503`, and so is applied first.
  for (const auto& rule : rules) {
    const auto lowered = format::lower(rule);
    const auto sides = format::split(lowered, '=');
    const auto outcome = sides.size() == 2 ? outcome_named(sides[1]) : std::nullopt;
    const bool fits = outcome && sides[0].size() == 3 && sides[0][0] >= '2' && sides[0][0] <= '5';
    if (!fits || (!sides[0].ends_with("xx") && !format::number_from<int>(sides[0]))) {
      return fail(
          fmt::format("--reply '{}' is not like 409=done or 5xx=later; a status can mean {}", rule, kOutcomeWords),
          Error::Kind::usage);
    }
    if (given.emplace(sides[0], *outcome).first->second != *outcome) {
      return fail(fmt::format("--reply gives {} two meanings", sides[0]), Error::Kind::usage);
    }
  }
  for (const auto& [statuses, outcome] : given) {
    const auto one = format::number_from<int>(statuses);
    std::fill_n(table.outcomes_.begin() + one.value_or((statuses[0] - '0') * 100), one ? 1 : 100, outcome);
  }
  return table;
}

Verdict ReplyTable::verdict(const Reply& reply, Time now) const {
  const Outcome outcome = outcomes_.at(reply.status);
  if (!outcome) return done();
  const auto type = fmt::format("HTTP {}", reply.status);
  const auto body = format::trim(reply.body);
  auto reason = body.empty() ? type : fmt::format("{}: {}", type, body);
  if (outcome == FailureClass::data && !body.empty()) reason = body;
  return Verdict({.failure_class = *outcome,
                  .reason = std::move(reason),
                  .type = type,
                  .after = outcome == FailureClass::overload ? asked_wait(reply.retry_after, now) : Duration{}});
}

}  // namespace lazaret::handlers

#include "handlers/http_request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/url/parse.hpp>
#include <cctype>
#include <map>

#include "core/try.hpp"
#include "format/fields.hpp"
#include "format/rfc3339.hpp"
#include "format/words.hpp"

namespace lazaret::handlers {
namespace {

/// Servers refuse a long head, some with a 400 that would quarantine a healthy record. The smallest usual limits are
/// 8 KiB and 100 lines.
constexpr std::size_t kRecordHeadBytes = 4096;
constexpr std::size_t kRecordHeadLines = 64;

bool is_header_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  });
}

bool is_header_value(std::string_view value) {
  return std::ranges::all_of(value, [](unsigned char letter) { return letter >= ' ' && letter <= '~'; });
}

/// Appends the lines that come from a record's own bytes, while there is room for them.
class RecordLines {
 public:
  explicit RecordLines(std::string& out) : out_(&out), limit_(out.size() + kRecordHeadBytes) {}

  void add(std::string_view prefix, std::string_view name, std::string_view value, bool encode = true) {
    const auto before = out_->size();
    if (lines_ < kRecordHeadLines && before + name.size() + value.size() < limit_ &&
        (name.empty() || is_header_name(name))) {
      out_->append(prefix).append(name).append(": ");
      if (encode) append_percent_encoded(*out_, value);
      out_->append(encode ? "" : value).append("\r\n");
    }
    if (out_->size() > limit_) out_->resize(before);
    ++(out_->size() > before ? lines_ : omitted_);
  }

  void finish() const {
    if (omitted_ > 0) *out_ += fmt::format("Lazaret-Omitted: {}\r\n", omitted_);
  }

 private:
  std::string* out_;
  std::size_t limit_;
  std::size_t lines_ = 0;
  std::size_t omitted_ = 0;
};

/// A record that is a CloudEvent already keeps its attributes.
bool add_own_event(RecordLines& lines, std::span<const Header> headers) {
  std::map<std::string_view, std::string_view> attributes;
  std::size_t size = 0;
  for (const auto& [name, value] : headers) {
    if (!name.starts_with("ce_") || name == "ce_datacontenttype" || !value) continue;
    attributes[std::string_view(name).substr(3)] = *value;
    size += name.size() + value->size();
  }
  const auto present = [&](const char* name) { return attributes.contains(name); };
  const bool fits = 3 * size < kRecordHeadBytes && attributes.size() < kRecordHeadLines;
  if (!fits || !std::ranges::all_of(std::array{"specversion", "id", "source", "type"}, present)) return false;
  for (const auto& [name, value] : attributes) lines.add("ce-", name, value);
  return true;
}

void add_record_headers(RecordLines& lines, std::span<const Header> headers, bool own_event) {
  for (const std::string_view name : {"traceparent", "tracestate"}) {
    if (const auto value = format::last_header(headers, name); value && is_header_value(*value))
      lines.add("", name, *value, false);
  }
  for (const auto& [name, value] : headers) {
    if (!own_event || !name.starts_with("ce_")) lines.add("Lazaret-Header-", name, Bytes(value).value_or(""));
  }
}

}  // namespace

Result<RequestWriter> RequestWriter::make(const HttpOptions& options) {
  const auto url = boost::urls::parse_uri(options.url);
  const bool tls = url && url->scheme_id() == boost::urls::scheme::https;
  if (!url || (!tls && url->scheme_id() != boost::urls::scheme::http) || url->host().empty() ||
      (url->has_port() && url->port_number() == 0)) {
    return fail("--to takes a URL such as http://localhost:8080/events, with spaces written as %20",
                Error::Kind::usage);
  }
  if (url->has_userinfo()) {
    return fail("--to must not hold a password; use --header 'Authorization: Basic ...'", Error::Kind::usage);
  }
  if (!is_header_value(options.content_type))
    return fail("--content-type must be one line of ASCII", Error::Kind::usage);

  RequestWriter writer;
  const std::string authority(url->encoded_host_and_port());
  const std::string path = url->encoded_path().empty() ? "/" : std::string(url->encoded_path());
  writer.endpoint_ = {.tls = tls,
                      .host = url->host_address(),
                      .port = url->has_port() ? std::string(url->port()) : (tls ? "443" : "80"),
                      .shown = fmt::format("{}://{}{}", tls ? "https" : "http", authority, path)};
  writer.subscription_ = options.subscription;
  writer.content_type_ = options.content_type;
  for (const auto& line : options.headers) {
    LAZARET_TRY(writer.add_header(line));
  }
  const auto given = '\n' + format::lower(writer.common_head_);
  const auto query = url->has_query() ? '?' + std::string(url->encoded_query()) : "";
  if (!query.empty()) writer.secrets_.push_back(query.substr(1));
  writer.common_head_ =
      fmt::format("POST {}{} HTTP/1.1\r\n{}{}{}Lazaret-Group: ", path, query,
                  given.contains("\nhost:") ? "" : fmt::format("Host: {}\r\n", authority),
                  given.contains("\nuser-agent:") ? "" : "User-Agent: lazaret\r\n", writer.common_head_);
  append_percent_encoded(writer.common_head_, options.subscription.group);
  writer.common_head_ += "\r\n";
  return writer;
}

Result<> RequestWriter::add_header(std::string_view line) {
  const auto colon = line.find(':');
  const auto name = format::trim(line.substr(0, colon));
  const auto value = format::trim(line.substr(colon + 1));
  if (colon == std::string_view::npos || !is_header_name(name) || !is_header_value(value)) {
    return fail("--header takes 'Name: value', on one line of ASCII", Error::Kind::usage);
  }
  const auto lowered = format::lower(name);
  constexpr std::array kOurs{"content-", "transfer-encoding", "connection", "expect",  "idempotency-key", "lazaret-",
                             "ce-id",    "ce-source",         "ce-type",    "ce-time", "ce-specversion"};
  if (std::ranges::any_of(kOurs, [&](const char* ours) { return lowered.starts_with(ours); })) {
    return fail(fmt::format("--header cannot set {}, which Lazaret writes itself", name), Error::Kind::usage);
  }
  common_head_ += fmt::format("{}: {}\r\n", name, value);
  secrets_.emplace_back(value.substr(value.rfind(' ') + 1));  // Without a scheme such as Bearer.
  return {};
}

void RequestWriter::write_head(std::string& out, const Record& record) const {
  const auto headers = record.headers();
  const auto id = idempotency_key(subscription_.group, record, headers);
  auto content_type = format::last_header(headers, "content-type").value_or("");
  if (content_type.empty() || content_type.size() > 256 || !is_header_value(content_type)) content_type = content_type_;

  const auto line = [&](std::string_view name, std::string_view value) {
    out.append(name).append(value).append("\r\n");
  };
  const auto number = [&](std::string_view name, auto value) { line(name, fmt::format_int(value).c_str()); };
  out = common_head_;
  number("Content-Length: ", record.value.value_or("").size());
  line("Content-Type: ", content_type);
  line("Idempotency-Key: ", id);
  line("Lazaret-Topic: ", record.topic);
  number("Lazaret-Partition: ", record.partition);
  number("Lazaret-Offset: ", record.offset);
  number("Lazaret-Attempt: ", record.attempt);
  if (!record.value) line("Lazaret-Null-Value: ", "true");

  RecordLines lines(out);
  const bool own_event = add_own_event(lines, headers);
  if (!own_event) {
    line("ce-specversion: 1.0\r\nce-type: lazaret.record\r\nce-id: ", id);
    line("ce-source: /topics/", record.topic);
    // Producers write all sorts of timestamps, and RFC 3339 ends with the year 9999.
    constexpr Time kLastTime = std::chrono::sys_days(std::chrono::year(9999) / 12 / 31);
    if (const auto time = record.timestamp(); time > Time{} && time < kLastTime)
      line("ce-time: ", format::format_time(time, true));
  }
  if (const auto key = subscription_.business_key.of(record)) lines.add("Lazaret-Business-Key", "", *key);
  if (record.key) lines.add("Lazaret-Key", "", *record.key);
  add_record_headers(lines, headers, own_event);
  lines.finish();
  out += "\r\n";
}

void RequestWriter::hide_secrets(std::string& text) const {
  constexpr std::size_t kShortestSecret = 8;  // Shorter values are words such as `true`, and would garble the text.
  for (const auto& secret : secrets_) {
    if (secret.size() < kShortestSecret) continue;
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + 3))
      text.replace(at, secret.size(), "***");
  }
}

}  // namespace lazaret::handlers

#include "rocketmq/wire/frame.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <simdjson.h>

#include <array>

#include "format/base64.hpp"
#include "rocketmq/wire/big_endian.hpp"

namespace lazaret::rocketmq {
namespace {

/// 4.9.8. A client that claims more than 5.3.1 is sent away while a broker stops, and has to handle that.
constexpr int kClientVersion = 409;
constexpr std::uint32_t kReplyFlag = 1;

void sign(Call& call, const Credentials& credentials) {
  call.fields["AccessKey"] = credentials.access_key;
  if (!credentials.security_token.empty()) call.fields["SecurityToken"] = credentials.security_token;
  std::string signed_text;
  for (const auto& [name, value] : call.fields) signed_text += value;
  signed_text += call.body;
  std::array<char, SHA_DIGEST_LENGTH> digest{};
  HMAC(EVP_sha1(), credentials.secret_key.data(), static_cast<int>(credentials.secret_key.size()),
       reinterpret_cast<const unsigned char*>(signed_text.data()), signed_text.size(),
       reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  call.fields["Signature"] = format::to_base64({digest.data(), digest.size()});
}

bool read_json_header(std::string_view text, Frame& frame) {
  thread_local simdjson::dom::parser parser;
  simdjson::dom::object header;
  std::int64_t code = 0;
  std::int64_t opaque = 0;
  std::uint64_t flag = 0;
  if (parser.parse(text.data(), text.size()).get(header) != 0 || header["code"].get(code) != 0 ||
      header["opaque"].get(opaque) != 0 || header["flag"].get(flag) != 0) {
    return false;
  }
  frame.code = static_cast<Reply>(static_cast<std::int32_t>(code));
  frame.opaque = static_cast<std::int32_t>(opaque);
  frame.is_reply = (flag & kReplyFlag) != 0;
  std::string_view value;
  if (header["remark"].get(value) == 0) frame.remark = value;
  if (simdjson::dom::object fields; header["extFields"].get(fields) == 0) {
    for (const auto field : fields) {
      if (field.value.get(value) == 0) frame.fields.emplace(field.key, value);
    }
  }
  return true;
}

bool read_binary_header(std::string_view bytes, Frame& frame) {
  Reader header(bytes);
  frame.code = static_cast<Reply>(header.number<std::int16_t>());
  header.bytes(3);  // Language and version.
  frame.opaque = header.number<std::int32_t>();
  frame.is_reply = (header.number<std::uint32_t>() & kReplyFlag) != 0;
  frame.remark = header.counted<std::uint32_t>();
  Reader fields(header.counted<std::uint32_t>());
  while (!fields.rest().empty()) {
    const auto name = fields.counted<std::uint16_t>();
    frame.fields.emplace(name, fields.counted<std::uint32_t>());
  }
  return !header.overrun() && !fields.overrun();
}

}  // namespace

std::string encode(Call call, std::int32_t opaque, const Credentials& credentials) {
  if (!credentials.access_key.empty()) sign(call, credentials);
  // Always JSON: a binary header has 16 bits for the code, too few for POP's.
  simdjson::builder::string_builder header;
  header.append_raw(fmt::format(R"({{"code":{},"language":"CPP","version":{},"opaque":{},"flag":0,"extFields":{{)",
                                std::to_underlying(call.request), kClientVersion, opaque));
  for (bool first = true; const auto& [name, value] : call.fields) {
    if (!std::exchange(first, false)) header.append_comma();
    header.escape_and_append_with_quotes(std::string_view(name));
    header.append_colon();
    header.escape_and_append_with_quotes(std::string_view(value));
  }
  header.append_raw("}}");

  std::string out;
  out.reserve(8 + header.size() + call.body.size());
  append_big_endian(out, static_cast<std::uint32_t>(4 + header.size() + call.body.size()));
  append_big_endian(out, static_cast<std::uint32_t>(header.size()));
  out.append(std::string_view(header)).append(call.body);
  return out;
}

Result<std::size_t> frame_size(std::string_view start) {
  const std::size_t size = Reader(start).number<std::uint32_t>();
  if (size < 4 || size > kLargestFrame) {
    return fail("it does not speak RocketMQ's Remoting protocol. Check the port, and whether it needs TLS");
  }
  return size + 4;
}

Result<Frame> decode(std::string_view bytes) {
  Reader in(bytes);
  in.bytes(4);
  const auto kind_and_size = in.number<std::uint32_t>();
  const auto header = in.bytes(kind_and_size & 0xFFFFFFU);
  const auto read = kind_and_size >> 24U == 0 ? read_json_header : read_binary_header;
  Frame frame;
  if (in.overrun() || kind_and_size >> 24U > 1 || !read(header, frame)) return fail("a reply's header is damaged");
  frame.body = in.rest();
  return frame;
}

std::string standard_json(std::string_view body) {
  std::string out;
  for (std::size_t at = 0; at < body.size();) {
    std::size_t end = at + 1;
    if (body[at] == '"') {
      while (end < body.size() && body[end] != '"') end += body[end] == '\\' ? 2 : 1;
      ++end;
    } else if (const auto stop = body.find_first_not_of("-0123456789", at); stop != at) {
      end = std::min(stop, body.size());
    }
    const auto token = body.substr(at, end - at);
    const bool bare_key = end < body.size() && body[end] == ':' && token.back() >= '0' && token.back() <= '9';
    out.append(bare_key ? "\"" : "").append(token).append(bare_key ? "\"" : "");
    at = end;
  }
  return out;
}

}  // namespace lazaret::rocketmq

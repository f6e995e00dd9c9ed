#include "format/case_id.hpp"

#include <fmt/format.h>

#include <boost/uuid/name_generator_sha1.hpp>

#include "format/fields.hpp"

namespace lazaret::format {

std::string short_digest(std::string_view text) {
  constexpr std::string_view kAlphabet = "0123456789abcdefghjkmnpqrstvwxyz";  // Crockford's: none reads like another.
  const auto hash = boost::uuids::name_generator_sha1(boost::uuids::uuid{})(text.data(), text.size());
  // A UUID spends only the high bits of two bytes on its version and variant.
  std::string digest;
  for (const unsigned byte : hash) digest += kAlphabet[byte % kAlphabet.size()];
  return digest;
}

std::string case_id(std::string_view group, const Origin& origin) {
  if (!origin.message_id.empty()) return short_digest(fmt::format("{}/{}/{}", origin.topic, origin.message_id, group));
  return short_digest(
      fmt::format("{}/{}/{}/{}/{}", origin.topic, origin.partition, origin.offset, epoch_ms(origin.timestamp), group));
}

}  // namespace lazaret::format

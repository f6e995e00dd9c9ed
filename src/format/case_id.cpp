#include "format/case_id.hpp"

#include <fmt/compile.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "format/fields.hpp"

namespace lazaret::format {

namespace {

using Uuid = std::array<unsigned char, 16>;

/// The name-based UUID of the text in the nil namespace. Every request of `run` needs one, and OpenSSL's SHA-1 is
/// several times as fast as Boost's, as long as the algorithm is not looked up for each.
Uuid uuid_of(std::string_view text) {
  static const EVP_MD* const sha1 = EVP_MD_fetch(nullptr, "SHA1", nullptr);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  Uuid uuid{};
  std::array<unsigned char, SHA_DIGEST_LENGTH> hash{};
  if (!context || EVP_DigestInit_ex2(context.get(), sha1, nullptr) != 1 ||
      EVP_DigestUpdate(context.get(), uuid.data(), uuid.size()) != 1 ||
      EVP_DigestUpdate(context.get(), text.data(), text.size()) != 1 ||
      EVP_DigestFinal_ex(context.get(), hash.data(), nullptr) != 1) {
    throw std::runtime_error("OpenSSL cannot compute SHA-1; check that its configuration loads a provider that can");
  }
  std::copy_n(hash.begin(), uuid.size(), uuid.begin());
  uuid[6] = (uuid[6] & 0x0FU) | 0x50U;  // The version. The variant's bits are too high to show in a digest.
  return uuid;
}

}  // namespace

std::string short_digest(std::string_view text) {
  constexpr std::string_view kAlphabet = "0123456789abcdefghjkmnpqrstvwxyz";  // Crockford's: none reads like another.
  std::string digest;
  for (const unsigned byte : uuid_of(text)) digest += kAlphabet[byte % kAlphabet.size()];
  return digest;
}

std::string case_id(std::string_view group, const Origin& origin) {
  if (!origin.message_id.empty()) return short_digest(fmt::format("{}/{}/{}", origin.topic, origin.message_id, group));
  return short_digest(fmt::format(FMT_COMPILE("{}/{}/{}/{}/{}"), origin.topic, origin.partition, origin.offset,
                                  epoch_ms(origin.timestamp), group));
}

}  // namespace lazaret::format

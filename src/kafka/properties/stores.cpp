#include "kafka/properties/stores.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>

#include <algorithm>
#include <array>
#include <boost/nowide/utf/convert.hpp>
#include <cctype>
#include <cstdint>
#include <memory>

#include "core/try.hpp"

namespace lazaret::kafka {
namespace {

constexpr std::string_view kJksMagic = "\xfe\xed\xfe\xed";
constexpr std::string_view kJceksMagic = "\xce\xce\xce\xce";
constexpr std::size_t kSha1Size = 20;
constexpr std::string_view kWrongPassword = "its password is wrong or missing, or the file is damaged";

template <auto Free>
struct Freed {
  void operator()(auto* pointer) const { Free(pointer); }
};
template <class T, auto Free>
using Owned = std::unique_ptr<T, Freed<Free>>;

void free_certificates(STACK_OF(X509) * certificates) { sk_X509_pop_free(certificates, X509_free); }

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

/// What `write` puts into a BIO.
std::string written_by(const auto& write) {
  const Owned<BIO, BIO_free> bio(BIO_new(BIO_s_mem()));
  write(bio.get());
  std::string text(BIO_ctrl_pending(bio.get()), '\0');
  BIO_read(bio.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

std::string pem_of(const char* label, std::string_view der) {
  return written_by([&](BIO* bio) { PEM_write_bio(bio, label, "", unsigned_bytes(der), std::ssize(der)); });
}

/// JKS hashes a password as UTF-16, big end first, followed by the data.
std::string jks_digest(const std::string& password, std::string_view data) {
  std::string input;
  for (const char16_t unit : boost::nowide::utf::convert_string<char16_t>(password)) {
    input += {static_cast<char>(unit >> 8U), static_cast<char>(unit)};
  }
  input += data;
  std::array<unsigned char, kSha1Size> digest{};
  EVP_Digest(input.data(), input.size(), digest.data(), nullptr, EVP_sha1(), nullptr);
  return {digest.begin(), digest.end()};
}

/// A protected key is a salt, the key XORed with a chain of digests of that salt, and a digest of the key.
std::optional<std::string> unlock_jks_key(std::string_view der, const std::string& password) {
  const auto* cursor = unsigned_bytes(der);
  const Owned<X509_SIG, X509_SIG_free> info(d2i_X509_SIG(nullptr, &cursor, std::ssize(der)));
  if (!info) return std::nullopt;
  const ASN1_OCTET_STRING* octets = nullptr;
  X509_SIG_get0(info.get(), nullptr, &octets);
  const std::string locked(ASN1_STRING_get0_data(octets), ASN1_STRING_get0_data(octets) + ASN1_STRING_length(octets));
  if (locked.size() <= 2 * kSha1Size) return std::nullopt;
  auto pad = locked.substr(0, kSha1Size);
  auto key = locked.substr(kSha1Size, locked.size() - (2 * kSha1Size));
  for (std::size_t i = 0; i < key.size(); ++i) {
    if (i % kSha1Size == 0) pad = jks_digest(password, pad);
    key[i] = static_cast<char>(static_cast<unsigned char>(key[i]) ^ static_cast<unsigned char>(pad[i % kSha1Size]));
  }
  return locked.ends_with(jks_digest(password, key)) ? std::optional(pem_of("PRIVATE KEY", key)) : std::nullopt;
}

/// Big-endian fields. Reading past the end gives nothing and sets `damaged`.
struct JksFields {
  std::string_view rest;
  bool damaged = false;

  std::string_view bytes(std::size_t count) {
    damaged |= count > rest.size();
    const auto front = rest.substr(0, damaged ? 0 : count);
    rest.remove_prefix(front.size());
    return front;
  }

  std::uint32_t number(std::size_t size) {
    std::uint32_t value = 0;
    for (const char byte : bytes(size)) value = (value << 8U) | static_cast<unsigned char>(byte);
    return value;
  }

  std::string certificate() {
    bytes(number(2));  // Its type, always X.509.
    return pem_of("CERTIFICATE", bytes(number(4)));
  }
};

Result<> read_jks_entry(JksFields& fields, const std::optional<std::string>& key_password, StoreContent& content) {
  constexpr std::uint32_t kKeyTag = 1;
  constexpr std::uint32_t kCertificateTag = 2;
  const auto tag = fields.number(4);
  fields.bytes(fields.number(2) + 8);  // The alias and the date.
  if (tag == kCertificateTag) content.trusted += fields.certificate();
  if (tag != kKeyTag) {
    fields.damaged |= tag != kCertificateTag;
    return {};
  }
  const auto locked = fields.bytes(fields.number(4));
  std::string chain;
  for (auto left = fields.number(4); left > 0 && !fields.damaged; --left) {
    const auto certificate = fields.certificate();
    if (chain.empty()) content.trusted += certificate;
    chain += certificate;
  }
  if (!key_password || !content.key.empty() || fields.damaged) return {};
  const auto key = unlock_jks_key(locked, *key_password);
  if (!key) return fail("ssl.key.password does not unlock its key");
  content.key = *key;
  content.chain = chain;
  return {};
}

Result<StoreContent> open_jks(std::string_view bytes, const StorePasswords& passwords) {
  const auto body = bytes.substr(0, bytes.size() - std::min(bytes.size(), kSha1Size));
  // As in Java, a trust store opens without its password, and then goes unchecked.
  if (passwords.store && !bytes.ends_with(jks_digest(*passwords.store, fmt::format("Mighty Aphrodite{}", body)))) {
    return fail(std::string(kWrongPassword));
  }
  JksFields fields{.rest = body};
  fields.bytes(kJksMagic.size());
  fields.damaged |= fields.number(4) != 2;
  StoreContent content;
  for (auto left = fields.number(4); left > 0 && !fields.damaged; --left) {
    LAZARET_TRY(read_jks_entry(fields, passwords.key, content));
  }
  if (fields.damaged) return fail("it is a damaged JKS file");
  return content;
}

Result<StoreContent> open_pkcs12(std::string_view bytes, const StorePasswords& passwords) {
  const auto* cursor = unsigned_bytes(bytes);
  const Owned<PKCS12, PKCS12_free> store(d2i_PKCS12(nullptr, &cursor, std::ssize(bytes)));
  if (!store) return fail("it is neither JKS, PKCS#12 nor PEM");
  // Java 8 and 11 encrypt certificates with RC2, which OpenSSL keeps in this provider.
  const Owned<OSSL_PROVIDER, OSSL_PROVIDER_unload> legacy(OSSL_PROVIDER_try_load(nullptr, "legacy", 1));
  EVP_PKEY* raw_key = nullptr;
  X509* raw_own = nullptr;
  STACK_OF(X509)* raw_others = nullptr;
  if (PKCS12_parse(store.get(), passwords.store.value_or("").c_str(), &raw_key, &raw_own, &raw_others) != 1) {
    const bool old = ERR_GET_REASON(ERR_peek_error()) == ERR_R_UNSUPPORTED;
    return fail(
        std::string(old ? "its cipher is too old for this OpenSSL; `keytool -importkeystore` of Java 17 or later "
                          "writes it anew"
                        : kWrongPassword));
  }
  const Owned<EVP_PKEY, EVP_PKEY_free> key(raw_key);
  const Owned<X509, X509_free> own(raw_own);
  const Owned<STACK_OF(X509), free_certificates> others(raw_others);
  StoreContent content;
  content.trusted = written_by([&](BIO* bio) {
    if (own) PEM_write_bio_X509(bio, own.get());
    for (int i = 0; i < sk_X509_num(others.get()); ++i) PEM_write_bio_X509(bio, sk_X509_value(others.get(), i));
  });
  if (!key || !own || !passwords.key) return content;
  content.key =
      written_by([&](BIO* bio) { PEM_write_bio_PrivateKey(bio, key.get(), nullptr, nullptr, 0, nullptr, nullptr); });
  content.chain = content.trusted;
  return content;
}

}  // namespace

Result<StoreContent> open_store(std::string_view bytes, const StorePasswords& passwords) {
  if (bytes.starts_with(kJceksMagic)) {
    return fail(
        "it is JCEKS. Convert it: keytool -importkeystore -srcstoretype JCEKS -srckeystore FILE "
        "-deststoretype PKCS12 -destkeystore FILE.p12");
  }
  auto content = bytes.starts_with(kJksMagic) ? open_jks(bytes, passwords) : open_pkcs12(bytes, passwords);
  ERR_clear_error();  // Or librdkafka would report what is left in this thread's queue as its own.
  return content;
}

std::string rewrap_pem(std::string_view text) {
  constexpr std::string_view kDashes = "-----";
  constexpr std::size_t kPemColumns = 64;
  std::string out;
  for (auto open = text.find(kDashes); open != std::string_view::npos; open = text.find(kDashes)) {
    const auto close = text.find(kDashes, open + kDashes.size());
    if (close == std::string_view::npos) break;
    const auto marker = text.substr(open, close + kDashes.size() - open);
    std::string body(marker.contains("END ") ? text.substr(0, open) : "");
    std::erase_if(body, [](unsigned char letter) { return std::isspace(letter) != 0; });
    for (std::size_t at = 0; at < body.size(); at += kPemColumns) out += body.substr(at, kPemColumns) + '\n';
    out.append(marker) += '\n';
    text.remove_prefix(close + kDashes.size());
  }
  return out;
}

}  // namespace lazaret::kafka

// Java's TLS settings under librdkafka's names.

#include <fmt/format.h>

#include "core/try.hpp"
#include "kafka/properties/draft.hpp"
#include "kafka/properties/small_file.hpp"
#include "kafka/properties/stores.hpp"

namespace lazaret::kafka {
namespace {

bool is_pem(std::string_view bytes) { return bytes.contains("-----BEGIN "); }

Result<> translate_truststore(const std::string& path, const StorePasswords& passwords, Properties& out) {
  LAZARET_ASSIGN(const auto bytes, read_small_file(path));
  const auto content = is_pem(bytes) ? StoreContent{.trusted = rewrap_pem(bytes)} : open_store(bytes, passwords);
  if (!content) return fail(fmt::format("cannot open {}: {}", path, content.error().message));
  // An empty setting would quietly trust the system's authorities instead.
  if (content->trusted.empty()) return fail(fmt::format("{} holds no certificate", path));
  out["ssl.ca.pem"] = content->trusted;
  return {};
}

Result<> translate_keystore(const std::string& path, const StorePasswords& passwords, Properties& out) {
  LAZARET_ASSIGN(const auto bytes, read_small_file(path));
  if (is_pem(bytes)) {
    out["ssl.key.location"] = out["ssl.certificate.location"] = path;
    return {};
  }
  const auto content = open_store(bytes, passwords);
  if (!content) return fail(fmt::format("cannot open {}: {}", path, content.error().message));
  if (content->key.empty()) return fail(fmt::format("{} holds no private key; is it the trust store?", path));
  out["ssl.key.pem"] = content->key;
  out["ssl.certificate.pem"] = content->chain;
  out.erase("ssl.key.password");
  return {};
}

Result<> translate_inline_pem(Draft& draft) {
  for (const auto& [java, ours] : {std::pair{"ssl.truststore.certificates", "ssl.ca.pem"},
                                   {"ssl.keystore.certificate.chain", "ssl.certificate.pem"},
                                   {"ssl.keystore.key", "ssl.key.pem"}}) {
    const auto line = draft.take(java);
    if (!line || line->value.empty()) continue;
    draft.out[ours] = rewrap_pem(line->value);
    if (!draft.out[ours].contains("-----END ")) {
      return draft.refuse(*line, "it is not whole PEM; each line but its last must end with a backslash");
    }
  }
  return {};
}

}  // namespace

Result<> translate_tls(Draft& draft) {
  if (const auto line = draft.take("ssl.endpoint.identification.algorithm")) {
    draft.out[line->name] = line->value.empty() ? "none" : line->value;
  }
  draft.take("ssl.truststore.type");
  draft.take("ssl.keystore.type");

  const StorePasswords trust{.store = draft.take_value("ssl.truststore.password")};
  if (const auto line = draft.take("ssl.truststore.location"); line && !line->value.empty()) {
    if (auto done = translate_truststore(line->value, trust, draft.out); !done)
      return draft.refuse(*line, done.error().message);
  }

  StorePasswords own{.store = draft.take_value("ssl.keystore.password"), .key = draft.take_value("ssl.key.password")};
  if (own.key) draft.out["ssl.key.password"] = *own.key;
  if (!own.key) own.key = own.store.value_or("");
  if (const auto line = draft.take("ssl.keystore.location"); line && !line->value.empty()) {
    if (auto done = translate_keystore(line->value, own, draft.out); !done)
      return draft.refuse(*line, done.error().message);
  }
  return translate_inline_pem(draft);
}

}  // namespace lazaret::kafka

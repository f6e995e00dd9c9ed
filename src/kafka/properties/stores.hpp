#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lazaret/error.hpp"

// Java's key stores and trust stores, turned into the PEM that librdkafka takes.

namespace lazaret::kafka {

struct StoreContent {
  std::string key;      ///< The first private key. Empty if there is none, or if it was not asked for.
  std::string chain;    ///< That key's certificates, its own first.
  std::string trusted;  ///< Every certificate that can vouch for a broker.
};

struct StorePasswords {
  std::optional<std::string> store{};
  std::optional<std::string> key{};  ///< Without one, a JKS store's key stays locked.
};

/// Reads JKS or PKCS#12. The content decides which, because Java writes PKCS#12 into files named `.jks`.
[[nodiscard]] Result<StoreContent> open_store(std::string_view bytes, const StorePasswords& passwords);

/// Gives PEM its line breaks back; a properties file's continuation lines drop them.
[[nodiscard]] std::string rewrap_pem(std::string_view text);

}  // namespace lazaret::kafka

#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "kafka/properties/syntax.hpp"
#include "lazaret/options.hpp"

namespace lazaret::kafka {

/// A settings file on its way to librdkafka's names. Each step takes the lines that it understands.
struct Draft {
  std::string file;
  std::map<std::string, PropertyLine, std::less<>> lines{};  ///< Not yet understood.
  Properties out{};

  std::optional<PropertyLine> take(std::string_view name);

  /// An empty value counts as none.
  std::optional<std::string> take_value(std::string_view name);

  [[nodiscard]] std::unexpected<Error> refuse(const PropertyLine& line, std::string_view why) const;
};

/// Replaces `${provider:path:key}` for Kafka's file, directory and environment providers.
[[nodiscard]] Result<> resolve_providers(Draft& draft);

/// The JAAS line and the callback classes.
[[nodiscard]] Result<> translate_login(Draft& draft);

/// Stores, inline PEM and host name verification.
[[nodiscard]] Result<> translate_tls(Draft& draft);

}  // namespace lazaret::kafka

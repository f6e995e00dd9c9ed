#pragma once

#include <memory>
#include <string>
#include <vector>

#include "handlers/delivery.hpp"
#include "lazaret/error.hpp"
#include "lazaret/run.hpp"

namespace lazaret::handlers {

struct HttpOptions {
  Subscription subscription;
  std::string url;
  std::string content_type{};          ///< For a record without a `content-type` header.
  std::vector<std::string> headers{};  ///< `Name: value`. The values are treated as secrets.
  std::vector<std::string> replies{};  ///< Changes to the reply table: `409=done`, `5xx=later`.
  std::string ca_file{};               ///< PEM. Empty: the system's authorities.
  std::string cert_file{};             ///< PEM: our certificate and its chain, for mutual TLS.
  std::string key_file{};              ///< Empty: the key is in `cert_file`.
};

/// Posts each record to the URL, over one kept-alive connection for each call under way. docs/runner.md has the rules.
[[nodiscard]] Result<std::unique_ptr<Handler>> http_handler(const HttpOptions& options);

}  // namespace lazaret::handlers

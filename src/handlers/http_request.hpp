#pragma once

#include <string>
#include <vector>

#include "handlers/http.hpp"

namespace lazaret::handlers {

struct Endpoint {
  bool tls = false;
  std::string host;  ///< An IPv6 address has no brackets.
  std::string port;
  std::string shown;  ///< The URL without its query, which may hold a token.
};

/// Writes the head of a record's POST, in the binary mode of CloudEvents.
class RequestWriter {
 public:
  [[nodiscard]] static Result<RequestWriter> make(const HttpOptions& options);

  /// Replaces `out`.
  void write_head(std::string& out, const Record& record) const;

  /// Blanks out the values of our own headers, which an error page may repeat.
  void hide_secrets(std::string& text) const;

  [[nodiscard]] const Endpoint& endpoint() const { return endpoint_; }

 private:
  [[nodiscard]] Result<> add_header(std::string_view line);

  Endpoint endpoint_;
  Subscription subscription_;
  std::string content_type_;
  std::string common_head_;
  std::vector<std::string> secrets_;
};

}  // namespace lazaret::handlers

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lazaret/error.hpp"
#include "lazaret/record.hpp"

namespace lazaret::format {

/// Where a record keeps the name that the business knows it by. By default that is the record's key.
class BusinessKey {
 public:
  /// `key`, `header:NAME`, or JSON pointers into the value with commas between them: `/loanId,/event`.
  [[nodiscard]] static Result<BusinessKey> parse(std::string_view rule);

  /// Nothing if any part is missing or null. Several parts are joined by `:`, with `\` before a `:` or `\` of their
  /// own.
  [[nodiscard]] std::optional<std::string> of(const Message& message) const;
  [[nodiscard]] std::optional<std::string> of(const Record& record) const;

 private:
  [[nodiscard]] std::optional<std::string> of_content(Bytes key, Bytes value) const;

  std::string header_;
  std::vector<std::vector<std::string>> pointers_;
};

}  // namespace lazaret::format

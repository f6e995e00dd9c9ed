#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "handlers/outcome.hpp"
#include "lazaret/error.hpp"

namespace lazaret::handlers {

struct Reply {
  int status = 0;  ///< 0 until the whole head of the final reply has come.
  std::string retry_after{};
  std::string body{};  ///< Its beginning.
};

/// Reads replies from a connection's bytes, with bounded memory.
class ReplyReader {
 public:
  enum class State : std::uint8_t {
    more,      ///< It needs more bytes.
    reusable,  ///< The reply is whole, and the connection may carry another request.
    spent,     ///< Nothing more is to be read here. If the reply has no status, it was not HTTP.
  };

  ReplyReader();
  ~ReplyReader();
  ReplyReader(const ReplyReader&) = delete;
  ReplyReader& operator=(const ReplyReader&) = delete;

  /// Starts on the next reply.
  void reset();

  [[nodiscard]] State feed(std::string_view bytes);
  [[nodiscard]] Reply& reply() { return reply_; }

 private:
  struct Parsing;

  Reply reply_;
  std::unique_ptr<Parsing> parsing_;
};

/// What each status means.
class ReplyTable {
 public:
  /// The defaults, changed by rules such as `409=done` and `5xx=later`. One status wins over its hundred.
  [[nodiscard]] static Result<ReplyTable> make(const std::vector<std::string>& rules);

  [[nodiscard]] Verdict verdict(const Reply& reply, Time now) const;

 private:
  std::array<Outcome, 1000> outcomes_{};
};

}  // namespace lazaret::handlers

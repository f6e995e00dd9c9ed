#pragma once

#include <expected>
#include <utility>

// Early returns for functions that return a `Result`. They have to be macros, because they return from the caller.
// NOLINTBEGIN(bugprone-macro-parentheses)

#define LAZARET_JOIN_TOKENS(a, b) a##b
#define LAZARET_JOIN(a, b) LAZARET_JOIN_TOKENS(a, b)

#define LAZARET_RETURN_ERROR(name, ...) \
  auto&& name = (__VA_ARGS__);          \
  if (!name) return std::unexpected(std::move(name.error()))

/// `LAZARET_TRY(step());` returns the step's error, if it has one.
#define LAZARET_TRY(...)                                               \
  do {                                                                 \
    LAZARET_RETURN_ERROR(LAZARET_JOIN(tried_, __LINE__), __VA_ARGS__); \
  } while (false)

/// `LAZARET_ASSIGN(const auto value, step());` returns the step's error, or keeps its value. It is several statements.
#define LAZARET_ASSIGN(target, ...)                                   \
  LAZARET_RETURN_ERROR(LAZARET_JOIN(result_, __LINE__), __VA_ARGS__); \
  target = std::move(*LAZARET_JOIN(result_, __LINE__))

// NOLINTEND(bugprone-macro-parentheses)

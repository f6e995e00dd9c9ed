#pragma once

#include <boost/core/demangle.hpp>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>

#include "lazaret/error.hpp"
#include "lazaret/handler.hpp"
#include "lazaret/shape.hpp"

// Handlers over JSON values decoded into plain structs. Every member is required unless it is a std::optional, and
// unknown fields are ignored. A value that does not fit is quarantined without reaching the handler.
//
// A member's name in JSON is its name in C++, unless the struct has `static std::string json_name(std::string_view)`.

namespace lazaret {

inline constexpr std::size_t kMaxJsonBytes = std::size_t{128} << 20U;
inline constexpr std::size_t kMaxJsonDepth = 1000;

/// `loan_id` becomes `loanId`. For use in a `json_name`.
[[nodiscard]] std::string camel_case(std::string_view snake_case);

namespace detail {
Verdict decode_json(Bytes value, const Shape& shape, void* event);
}  // namespace detail

/// Overwrites all of `event`, reusing its memory. After a failure, which is of class `data`, `event` is fit only for
/// another call.
template <class Event>
Verdict decode_json(Bytes value, Event& event) {
  return detail::decode_json(value, detail::shape_of<Event>(), std::addressof(event));
}

/// The event that a JSON handler would get for this text, or the reason that it would be quarantined with.
template <class Event>
[[nodiscard]] Result<Event> from_json(std::string_view text) {
  Event event{};
  const Verdict verdict = decode_json(text, event);
  if (Failure* failure = verdict.failure()) return fail(std::move(failure->reason));
  return event;
}

namespace detail {

template <class T>
struct JsonDecoder {
  using Event = T;
  static std::string name() { return "json:" + boost::core::demangle(typeid(T).name()); }
  static Verdict decode(const Record& record, T& event) { return lazaret::decode_json(record.value, event); }
};

}  // namespace detail

/// `Verdict function(const Event&)` or `(const Event&, const Record&)`, called as `raw` calls its function.
template <class Event, class Function>
std::unique_ptr<Handler> json(Function function) {
  return std::make_unique<detail::Blocking<detail::JsonDecoder<Event>, Function>>(std::move(function));
}

/// `void function(Event, Completion)` or `(Event, const Record&, Completion)`, called as `raw_async` calls its
/// function.
template <class Event, class Function>
std::unique_ptr<Handler> json_async(Function function) {
  return std::make_unique<detail::Async<detail::JsonDecoder<Event>, Function>>(std::move(function));
}

/// `Verdict function(std::span<const Event>)`, called as `raw_batch` calls its function, without the undecodable.
template <class Event, class Function>
std::unique_ptr<Handler> json_batch(Function function, std::size_t max_size = kDefaultBatchSize) {
  return std::make_unique<detail::Batch<detail::JsonDecoder<Event>, Function>>(std::move(function), max_size);
}

}  // namespace lazaret

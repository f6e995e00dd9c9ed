// Fills a user's struct from JSON. It walks simdjson's DOM, because the faster On-Demand parser does not check the
// parts of a document that nobody reads.

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <bitset>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstring>

#include "format/json_fault.hpp"
#include "lazaret/json.hpp"

namespace lazaret {
namespace {

using detail::Shape;
using format::JsonFault;
using JsonElement = simdjson::dom::element;
using JsonType = simdjson::dom::element_type;

std::string_view json_found(JsonElement element) {
  switch (element.type()) {
    case JsonType::ARRAY: return "an array";
    case JsonType::OBJECT: return "an object";
    case JsonType::DOUBLE: return "a number with a fraction or an exponent";
    case JsonType::STRING: return "a string";
    case JsonType::BOOL: return "a boolean";
    case JsonType::NULL_VALUE: return "null";
    default: return "an integer";
  }
}

template <class T>
bool store_bytes(void* target, T value) {
  std::memcpy(target, &value, sizeof value);
  return true;
}

/// Each function returns whether the element fitted. If not, `fault` says why.
class JsonReader {
 public:
  explicit JsonReader(JsonFault& fault) : fault_(fault) {}

  bool read(JsonElement element, const Shape& shape, void* target) {
    switch (shape.kind) {
      case Shape::Kind::boolean:
        return element.get(*static_cast<bool*>(target)) == simdjson::SUCCESS || wrong_type(element, "a boolean");
      case Shape::Kind::integer: return read_integer(element, shape, target);
      case Shape::Kind::real: return read_real(element, shape, target);
      case Shape::Kind::string: return read_string(element, *static_cast<std::string*>(target));
      case Shape::Kind::optional:
        if (!element.is_null()) return read(element, shape.item(), shape.at(target, 0));
        shape.truncate(target, 0);
        return true;
      case Shape::Kind::sequence: return read_sequence(element, shape, target);
      case Shape::Kind::map: return read_map(element, shape, target);
      case Shape::Kind::structure: return read_structure(element, shape, static_cast<std::byte*>(target));
    }
    std::unreachable();
  }

 private:
  [[gnu::flatten]] bool read_integer(JsonElement element, const Shape& shape, void* target) {
    std::uint64_t bits = 0;
    std::int64_t negative = 0;
    if (element.get(bits) == simdjson::SUCCESS) {
      if (bits > shape.max) return outside(shape);
    } else if (element.get(negative) == simdjson::SUCCESS) {
      if (negative < shape.min) return outside(shape);
      bits = static_cast<std::uint64_t>(negative);
    } else {
      double real = 0;
      const bool huge = element.is_bigint() || (element.get(real) == simdjson::SUCCESS && real >= 0x1p64);
      return huge ? outside(shape) : wrong_type(element, "an integer");
    }
    switch (shape.bytes) {
      case sizeof(std::uint8_t): return store_bytes(target, static_cast<std::uint8_t>(bits));
      case sizeof(std::uint16_t): return store_bytes(target, static_cast<std::uint16_t>(bits));
      case sizeof(std::uint32_t): return store_bytes(target, static_cast<std::uint32_t>(bits));
      default: return store_bytes(target, bits);
    }
  }

  bool read_real(JsonElement element, const Shape& shape, void* target) {
    double number = HUGE_VAL;
    if (element.get(number) != simdjson::SUCCESS) {
      std::string_view digits;
      if (element.get_bigint().get(digits) != simdjson::SUCCESS) return wrong_type(element, "a number");
      std::from_chars(digits.begin(), digits.end(), number);
    }
    if (shape.bytes == sizeof(double)) {
      return std::isfinite(number) ? store_bytes(target, number) : refuse("json.range", "is too large for a double");
    }
    const auto narrow = static_cast<float>(number);
    return std::isfinite(narrow) ? store_bytes(target, narrow) : refuse("json.range", "is too large for a float");
  }

  bool read_string(JsonElement element, std::string& target) {
    std::string_view text;
    if (element.get(text) != simdjson::SUCCESS) return wrong_type(element, "a string");
    target.clear();  // With append, cheaper than assign, which must allow for overlap.
    target.append(text);
    return true;
  }

  bool read_sequence(JsonElement element, const Shape& shape, void* target) {
    simdjson::dom::array array;
    if (element.get(array) != simdjson::SUCCESS) return wrong_type(element, "an array");
    const Shape& item_shape = shape.item();
    std::size_t size = 0;
    for (const JsonElement item : array) {
      if (!read(item, item_shape, shape.at(target, size))) return fault_.under(std::to_string(size));
      ++size;
    }
    shape.truncate(target, size);
    return true;
  }

  bool read_map(JsonElement element, const Shape& shape, void* target) {
    simdjson::dom::object object;
    if (element.get(object) != simdjson::SUCCESS) return wrong_type(element, "an object");
    shape.truncate(target, 0);
    for (const auto [key, value] : object) {
      void* entry = shape.insert(target, key);
      if (entry == nullptr) return repeated(key);
      if (!read(value, shape.item(), entry)) return fault_.under(key);
    }
    return true;
  }

  using Seen = std::bitset<Shape::kMaxFields>;

  bool read_structure(JsonElement element, const Shape& shape, std::byte* target) {
    simdjson::dom::object object;
    if (element.get(object) != simdjson::SUCCESS) return wrong_type(element, "an object");
    const auto& fields = shape.fields;
    Seen seen;
    std::size_t found = 0;
    auto next = fields.begin();
    for (const auto [key, value] : object) {
      // Producers nearly always write fields in the order in which the struct declares them.
      const auto field =
          next != fields.end() && next->name == key ? next : std::ranges::find(fields, key, &Shape::Field::name);
      if (field == fields.end()) continue;
      auto was_seen = seen[field - fields.begin()];
      if (was_seen) return repeated(key);
      if (!read(value, field->shape(), target + field->offset)) return fault_.under(key);
      was_seen = true;
      ++found;
      next = field + 1;
    }
    return found == fields.size() || clear_absent(shape, seen, target);
  }

  bool clear_absent(const Shape& shape, const Seen& seen, std::byte* target) {
    for (std::size_t i = 0; i < shape.fields.size(); ++i) {
      if (seen[i]) continue;
      const Shape::Field& field = shape.fields[i];
      const Shape& absent = field.shape();
      if (absent.kind != Shape::Kind::optional) return refuse("json.missing", "is missing") || fault_.under(field.name);
      absent.truncate(target + field.offset, 0);
    }
    return true;
  }

  [[gnu::cold, gnu::noinline]] bool refuse(std::string_view type, std::string_view complaint) {
    fault_ = {.type = type, .complaint = std::string(complaint)};
    return false;
  }

  [[gnu::cold, gnu::noinline]] bool wrong_type(JsonElement element, std::string_view wanted) {
    return refuse(element.is_null() ? "json.null" : "json.type",
                  fmt::format("is {}, expected {}", json_found(element), wanted));
  }

  [[gnu::cold, gnu::noinline]] bool outside(const Shape& shape) {
    return refuse("json.range", fmt::format("is outside {} to {}", shape.min, shape.max));
  }

  [[gnu::cold]] bool repeated(std::string_view key) {
    return refuse("json.duplicate", "appears twice") || fault_.under(key);
  }

  JsonFault& fault_;
};

class JsonParser {
 public:
  JsonParser() {
    parser_.number_as_string(true);  // Or a 30-digit integer would be malformed, even in a field that nobody reads.
    if (parser_.allocate(0, kMaxJsonDepth + 1) != simdjson::SUCCESS) throw std::bad_alloc();
  }

  Verdict decode(std::string_view text, const Shape& shape, void* event) {
    JsonElement root;
    if (!parse(text, root)) {
      const auto respelled = format::respell_or_explain(text);
      if (!respelled) return respelled.error().verdict();
      if (!parse(*respelled, root)) return JsonFault{.type = "json.syntax", .complaint = "is not valid JSON"}.verdict();
    }
    JsonFault fault;
    return JsonReader(fault).read(root, shape, event) ? done() : fault.verdict();
  }

 private:
  bool parse(std::string_view text, JsonElement& root) {
    const auto error = parser_.parse(text.data(), text.size()).get(root);
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();  // Not the record's fault.
    return error == simdjson::SUCCESS;
  }

  simdjson::dom::parser parser_;
};

}  // namespace

Verdict detail::decode_json(Bytes value, const Shape& shape, void* event) {
  if (!value && shape.kind == Shape::Kind::optional) value = "null";
  if (!value) return JsonFault{.type = "json.tombstone", .complaint = "is null (a tombstone), expected JSON"}.verdict();
  if (value->empty()) return JsonFault{.type = "json.empty", .complaint = "is empty, expected JSON"}.verdict();
  if (value->size() > kMaxJsonBytes) {
    const auto complaint = fmt::format("has {} bytes, and the limit for JSON is {}", value->size(), kMaxJsonBytes);
    return JsonFault{.type = "json.size", .complaint = complaint}.verdict();
  }

  // A parser keeps several times its largest input, which one outsized record should not cost a thread for ever.
  constexpr std::size_t kLargestKept = std::size_t{2} << 20U;
  if (value->size() > kLargestKept) return JsonParser().decode(*value, shape, event);
  thread_local JsonParser parser;
  return parser.decode(*value, shape, event);
}

std::string camel_case(std::string_view snake_case) {
  std::string name;
  bool raise = false;
  for (const char letter : snake_case) {
    if (letter != '_') name += raise ? static_cast<char>(std::toupper(static_cast<unsigned char>(letter))) : letter;
    raise = letter == '_' && !name.empty();
  }
  return name;
}

}  // namespace lazaret

#include "cases/filter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "format/bytes.hpp"
#include "format/rfc3339.hpp"
#include "format/words.hpp"

namespace lazaret::cases {
namespace {

std::string state_list(const std::vector<State>& states, std::string_view separator) {
  return fmt::to_string(fmt::join(states | std::views::transform([](State state) { return name(state); }), separator));
}

class ConditionBuilder {
 public:
  explicit ConditionBuilder(const Desk& desk) : desk_(&desk) {}

  Result<Selection> build(const Filter& filter) && {
    LAZARET_ASSIGN(const auto last, desk_->db().integer("SELECT max(seq) FROM cases"));
    selection_.up_to = std::min(last, filter.up_to.value_or(last));
    selection_.condition = fmt::format("c.seq <= {}", selection_.up_to);
    add(filter.states.empty() ? "c.state <> 'purged'"
                              : fmt::format("c.state IN ('{}')", state_list(filter.states, "', '")));
    LAZARET_TRY(add_ids(filter.ids));
    if (!filter.cause.empty()) LAZARET_TRY(add_cause(filter.cause));
    LAZARET_TRY(add_sources(filter));
    if (!filter.plan.empty()) LAZARET_TRY(add_plan(filter.plan));
    add_labels(filter);
    add_contents(filter);
    return std::move(selection_);
  }

 private:
  void add(std::string_view condition) { selection_.condition.append(" AND ").append(condition); }

  std::string bind(sql::Param::Type type, std::string value) {
    if (type == sql::Param::Type::text) format::make_text(value);  // As it was when it was stored.
    selection_.values.emplace_back(type, std::move(value));
    return fmt::format("${}", selection_.values.size());
  }
  std::string text(std::string value) { return bind(sql::Param::Type::text, std::move(value)); }
  std::string blob(std::string value) { return bind(sql::Param::Type::blob, std::move(value)); }

  Result<> add_ids(const std::vector<std::string>& ids) {
    std::vector<std::string> places;
    for (const auto& beginning : ids) {
      LAZARET_ASSIGN(auto id, complete_id(*desk_, "cases", "case", beginning));
      places.push_back(text(std::move(id)));
    }
    if (!places.empty()) add(fmt::format("c.id IN ({})", fmt::join(places, ", ")));
    return {};
  }

  /// Given `=`, PostgreSQL takes a frequent cause to be spread evenly, and walks the primary key until a page is full.
  /// Given an array, it keeps the cause in a page's order, which only the index of causes has.
  Result<> add_cause(const std::string& beginning) {
    LAZARET_ASSIGN(auto id, complete_id(*desk_, "causes", "cause", beginning));
    add(fmt::format(fmt::runtime(desk_->db().choose("c.cause = {}", "c.cause = ANY (ARRAY[{}])")),
                    text(std::move(id))));
    selection_.by_cause = desk_->db().dialect() == sql::Dialect::postgres;
    return {};
  }

  Result<> add_sources(const Filter& filter) {
    LAZARET_ASSIGN(auto sources, all_sources(*desk_));
    const std::size_t all = sources.size();
    for (const auto& topic : filter.sources) {
      if (std::ranges::contains(sources, topic, &Source::topic)) continue;
      return fail(fmt::format("the store has never collected {}; give -b or --namesrv to do that", topic),
                  Error::Kind::not_found);
    }
    std::erase_if(sources, [&](const Source& source) {
      const bool elsewhere = desk_->cluster && filter.ids.empty() && source.cluster != desk_->cluster->id();
      return elsewhere || (!filter.sources.empty() && !std::ranges::contains(filter.sources, source.topic));
    });
    if (sources.size() == all) return {};
    add(sources.empty()
            ? "1 = 0"
            : fmt::format("c.source IN ({})", fmt::join(sources | std::views::transform(&Source::id), ", ")));
    return {};
  }

  /// The cases of a small plan are looked up, and those of a large one are met soon enough on the way.
  Result<> add_plan(std::string plan) {
    constexpr std::int64_t kSmallPlan = 10'000;
    format::make_text(plan);
    LAZARET_ASSIGN(const auto size, desk_->db().integer("SELECT cases FROM plans WHERE id = $1", {plan}));
    add(fmt::format(fmt::runtime(size <= kSmallPlan
                                     ? "c.seq IN (SELECT case_seq FROM deliveries WHERE plan = {})"
                                     : "EXISTS (SELECT 1 FROM deliveries d WHERE d.case_seq = c.seq AND d.plan = {})"),
                    text(std::move(plan))));
    return {};
  }

  void add_labels(const Filter& filter) {
    for (const auto& [column, value] :
         {std::pair("origin_topic", &filter.topic), std::pair("consumer_group", &filter.group),
          std::pair("producer", &filter.producer), std::pair("version", &filter.version)}) {
      if (!value->empty()) add(fmt::format("c.{} = {}", column, text(*value)));
    }
    if (filter.since) add(fmt::format("c.last_failure >= {}", format::epoch_ms(*filter.since)));
    if (filter.until) add(fmt::format("c.last_failure < {}", format::epoch_ms(*filter.until)));
    if (filter.key) add(fmt::format("c.key_hash = {} AND c.record_key = {}", key_hash(filter.key), blob(*filter.key)));
    if (const auto& key = filter.business_key)
      add(fmt::format("c.business_hash = {} AND c.business_key = {}", key_hash(key), blob(*key)));
    if (!filter.error.empty()) add(desk_->db().contains("(c.error_type || ' ' || c.reason)", text(filter.error)));
  }

  void add_contents(const Filter& filter) {
    const auto holds = [&](std::string_view table, std::string_view column, std::string_view place) {
      return fmt::format("EXISTS (SELECT 1 FROM {} x WHERE x.case_seq = c.seq AND {})", table,
                         desk_->db().contains(column, place));
    };
    for (const auto& header : filter.headers) {
      const auto equals = header.find('=');
      const bool any_value = equals == std::string::npos;
      auto packed =
          pack_headers({{.name = header.substr(0, equals), .value = any_value ? Blob() : header.substr(equals + 1)}});
      if (any_value) packed.pop_back();
      add(holds("bodies", "x.headers", blob(std::move(packed))));
    }
    if (filter.text.empty()) return;
    const auto place = blob(filter.text);
    add(fmt::format("({} OR {})", holds("bodies", "x.value", place), holds("revisions", "x.value", place)));
  }

  const Desk* desk_;
  Selection selection_;
};

}  // namespace

std::string describe(const Filter& filter) {
  std::vector<std::string> parts;
  const auto say = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) parts.push_back(fmt::format("{} {}", label, value));
  };
  say("case", fmt::to_string(fmt::join(filter.ids, " ")));
  say("from", fmt::to_string(fmt::join(filter.sources, " ")));
  say("state", state_list(filter.states, " or "));
  say("topic", filter.topic);
  say("group", filter.group);
  say("cause", filter.cause);
  say("in plan", filter.plan);
  say("since", filter.since ? format::format_time(*filter.since) : "");
  say("until", filter.until ? format::format_time(*filter.until) : "");
  // These may be personal data, and the audit trail can never be purged.
  if (filter.key) say("one", "key");
  if (filter.business_key) say("one", "business key");
  if (!filter.text.empty()) say("a text", "in the value");
  for (const auto& header : filter.headers) say("header", header.substr(0, header.find('=')));
  say("error", filter.error);
  say("producer", filter.producer);
  say("version", filter.version);
  auto words = fmt::to_string(fmt::join(parts, ", "));
  format::make_text(words);
  return words;
}

sql::Params Selection::params() const {
  sql::Params all;
  for (const auto& [type, value] : values)
    all.push_back(type == sql::Param::Type::blob ? sql::Param(Bytes(value)) : sql::Param(value));
  return all;
}

Result<std::string> complete_id(const Desk& desk, std::string_view table, std::string_view noun,
                                std::string_view beginning) {
  struct Found {
    std::string id;
  };
  std::string typed = format::lower(format::trim(beginning));
  format::make_text(typed);
  const auto ordered = desk.db().choose("id", "id COLLATE \"C\"");
  LAZARET_ASSIGN(auto found,
                 sql::select<Found>(desk.db(), fmt::format("{0} WHERE {1} >= $1 AND {1} < $2 LIMIT 2", table, ordered),
                                    {typed, typed + "~"}));
  if (found.empty() || typed.empty()) {
    return fail(fmt::format("the store has no {} {}; check the id, and --store", noun, beginning),
                Error::Kind::not_found);
  }
  if (found.size() == 1) return std::move(found.front().id);
  return fail(fmt::format("more than one {} begins with {}; give more of its id", noun, beginning), Error::Kind::usage);
}

Result<Selection> select_cases(const Desk& desk, const Filter& filter) { return ConditionBuilder(desk).build(filter); }

Result<Selection> select_for_change(const Desk& desk, Filter filter, std::string_view verb,
                                    const std::vector<State>& allowed, const std::vector<State>& usual) {
  const auto rule = fmt::format("{} takes only cases that are {}", verb, state_list(allowed, " or "));
  for (const State state : filter.states) {
    if (!std::ranges::contains(allowed, state))
      return fail(fmt::format("{}, not {}", rule, name(state)), Error::Kind::usage);
  }
  for (const auto& beginning : filter.ids) {
    LAZARET_ASSIGN(const auto id, complete_id(desk, "cases", "case", beginning));
    LAZARET_ASSIGN(const auto found, sql::select<Case>(desk.db(), "cases WHERE id = $1", {id}));
    if (!std::ranges::contains(allowed, found.front().state))
      return fail(fmt::format("case {} is {}, and {}", id, name(found.front().state), rule));
  }
  if (filter.states.empty()) filter.states = filter.ids.empty() ? usual : allowed;
  return select_cases(desk, filter);
}

}  // namespace lazaret::cases

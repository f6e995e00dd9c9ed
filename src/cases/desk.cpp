#include "cases/desk.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <random>

#include "cases/schema.hpp"
#include "clock/clock.hpp"
#include "format/bytes.hpp"
#include "format/case_id.hpp"

namespace lazaret::cases {

Result<std::string> store_location(const std::string& given) {
  if (!given.empty()) return given;
  namespace fs = std::filesystem;
  const char* data = std::getenv("XDG_DATA_HOME");
  const char* home = std::getenv("HOME");
  const bool has_data = data != nullptr && *data == '/';
  if (!has_data && home == nullptr)
    return fail("HOME is not set; name the case store with --store", Error::Kind::usage);
  const fs::path directory = (has_data ? fs::path(data) : fs::path(home) / ".local/share") / "lazaret";
  std::error_code error;
  if (fs::create_directories(directory, error)) fs::permissions(directory, fs::perms::owner_all, error);
  if (error)
    return fail(
        fmt::format("cannot create {}: {}; name the case store with --store", directory.string(), error.message()));
  return (directory / "cases.db").string();
}

Result<Desk> open_store(const std::string& location) {
  Desk desk;
  LAZARET_ASSIGN(desk.database, sql::open(location, sql::Access::read_write));
  LAZARET_TRY(migrate(desk.db()));
  const auto read_id = [&] {
    return desk.db().run("SELECT id FROM identity", {},
                         [&](const sql::Row& row) { desk.store_id = row.bytes(0).value_or(""); });
  };
  LAZARET_TRY(read_id());
  if (!desk.store_id.empty()) return desk;
  LAZARET_TRY(desk.db().exclusively([&]() -> Result<> {
    LAZARET_TRY(
        desk.db().run("INSERT INTO identity (id) SELECT $1 WHERE NOT EXISTS (SELECT 1 FROM identity)", {random_id()}));
    LAZARET_TRY(read_id());
    return {};
  }));
  return desk;
}

Result<> need_cluster(const Desk& desk, std::string_view what_for) {
  if (desk.cluster) return {};
  return fail(fmt::format("{} needs the brokers: give -b HOST:PORT, or --namesrv HOST:PORT", what_for),
              Error::Kind::usage);
}

Result<std::vector<Source>> all_sources(const Desk& desk) {
  return sql::select<Source>(desk.db(), "sources ORDER BY id");
}

Result<Source> remember_source(const Desk& desk, Source source) {
  LAZARET_ASSIGN(source.id, desk.db().integer("SELECT coalesce(max(id), 0) + 1 FROM sources"));
  LAZARET_TRY(sql::insert(desk.db(), "sources", source, " ON CONFLICT DO NOTHING"));
  LAZARET_ASSIGN(auto stored, sql::select<Source>(desk.db(), "sources WHERE cluster = $1 AND topic = $2",
                                                  {source.cluster, source.topic}));
  return std::move(stored.front());
}

Result<std::int64_t> append_audit(const Desk& desk, AuditEntry entry) {
  for (std::string* text : {&entry.person, &entry.detail, &entry.reason}) format::make_text(*text);
  LAZARET_ASSIGN(entry.seq, desk.db().integer("SELECT coalesce(max(seq), 0) + 1 FROM audit"));
  LAZARET_TRY(sql::insert(desk.db(), "audit", entry, " ON CONFLICT DO NOTHING"));
  return desk.db().integer("SELECT seq FROM audit WHERE id = $1", {entry.id});
}

Result<std::int64_t> record_intent(const Desk& desk, std::string_view action, std::int64_t cases, std::string detail) {
  std::int64_t seq = 0;
  LAZARET_TRY(desk.db().exclusively([&]() -> Result<> {
    LAZARET_ASSIGN(seq, append_audit(desk, {.id = random_id(),
                                            .made_at = present(),
                                            .person = desk.person,
                                            .action = std::string(action),
                                            .cases = cases,
                                            .detail = std::move(detail),
                                            .reason = desk.reason}));
    return {};
  }));
  return seq;
}

Result<> link_audit(const Desk& desk, std::int64_t entry, std::span<const std::int64_t> seqs) {
  LAZARET_TRY(sql::run_each(desk.db(),
                            "INSERT INTO audit_cases (case_seq, entry) VALUES ($1, $2) ON CONFLICT DO NOTHING", seqs,
                            [&](std::int64_t seq) { return sql::Params{seq, entry}; }));
  return {};
}

Result<> note_growth(const Desk& desk, std::string_view table, std::int64_t rows) {
  constexpr std::int64_t kEnoughToMatter = 5000;
  return rows < kEnoughToMatter ? Result<>{} : desk.db().script(fmt::format("ANALYZE {}", table));
}

std::string random_id() {
  std::random_device source;
  return format::short_digest(fmt::format("{} {} {} {}", source(), source(), source(), source()));
}

Time present() { return std::chrono::floor<std::chrono::milliseconds>(now()); }

}  // namespace lazaret::cases

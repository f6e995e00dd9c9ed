#include "cases/schema.hpp"

#include <fmt/format.h>

#include <array>

namespace lazaret::cases {
namespace {

// {seq} is a key by which SQLite also orders the table, and {id} is text that sorts by its bytes.
// Never edit a step that has been released; add one.
constexpr auto kSchemaSteps = std::to_array<std::string_view>({R"(
CREATE TABLE identity (id TEXT NOT NULL);
CREATE TABLE sources (
  id BIGINT PRIMARY KEY, cluster TEXT NOT NULL, topic TEXT NOT NULL, topic_id TEXT NOT NULL, business_key TEXT NOT NULL,
  producer_header TEXT NOT NULL, version_header TEXT NOT NULL, owner TEXT NOT NULL, UNIQUE (cluster, topic));
CREATE TABLE positions (source BIGINT, part BIGINT, next_offset BIGINT NOT NULL, PRIMARY KEY (source, part));
CREATE TABLE parts (
  source BIGINT, whole TEXT, number BIGINT, case_id TEXT NOT NULL, source_partition BIGINT NOT NULL,
  source_offset BIGINT NOT NULL, value BLOB, headers BLOB, PRIMARY KEY (source, whole, number));
CREATE TABLE origins (source BIGINT, topic TEXT, partitions BIGINT NOT NULL, PRIMARY KEY (source, topic));
CREATE TABLE causes (
  id TEXT PRIMARY KEY, fingerprint BIGINT NOT NULL, error_class TEXT NOT NULL, error_type TEXT NOT NULL,
  pattern TEXT NOT NULL);
CREATE TABLE cases (
  seq {seq}, id {id} NOT NULL UNIQUE, state {id} NOT NULL, source BIGINT NOT NULL, source_partition BIGINT NOT NULL,
  source_offset BIGINT NOT NULL, format TEXT NOT NULL, origin_topic TEXT NOT NULL, origin_partition BIGINT NOT NULL,
  origin_offset BIGINT NOT NULL, origin_time BIGINT NOT NULL, origin_topic_id TEXT NOT NULL,
  consumer_group TEXT NOT NULL, record_key BLOB, business_key BLOB, key_hash BIGINT NOT NULL,
  business_hash BIGINT NOT NULL, cause {id} NOT NULL, error_class TEXT NOT NULL, error_type TEXT NOT NULL,
  reason TEXT NOT NULL, attempts BIGINT NOT NULL, first_failure BIGINT NOT NULL, last_failure BIGINT NOT NULL,
  decoder TEXT NOT NULL, why TEXT NOT NULL, person TEXT NOT NULL, producer TEXT NOT NULL, version TEXT NOT NULL,
  revision BIGINT NOT NULL, plan TEXT NOT NULL);
CREATE INDEX cases_by_state ON cases (state, seq);
CREATE INDEX cases_by_cause ON cases (cause, seq);
CREATE INDEX cases_by_key ON cases (key_hash);
CREATE INDEX cases_by_business_key ON cases (business_hash);
CREATE TABLE bodies (case_seq {seq}, value BLOB, headers BLOB, stack TEXT NOT NULL);
CREATE TABLE revisions (
  case_seq BIGINT, revision BIGINT, value BLOB, made_at BIGINT NOT NULL, person TEXT NOT NULL, reason TEXT NOT NULL,
  how TEXT NOT NULL, PRIMARY KEY (case_seq, revision));
CREATE TABLE plans (
  id TEXT PRIMARY KEY, state TEXT NOT NULL, cluster TEXT NOT NULL, made_at BIGINT NOT NULL, person TEXT NOT NULL,
  selection TEXT NOT NULL, cases BIGINT NOT NULL, executor TEXT NOT NULL, note TEXT NOT NULL);
CREATE TABLE routes (
  plan TEXT NOT NULL, source BIGINT NOT NULL, origin_topic TEXT NOT NULL, consumer_group TEXT NOT NULL,
  destination TEXT NOT NULL, group_only BIGINT NOT NULL, cases BIGINT NOT NULL);
CREATE TABLE deliveries (
  plan {id}, case_seq BIGINT, place BIGINT NOT NULL, revision BIGINT NOT NULL, prior_state TEXT NOT NULL,
  prior_plan TEXT NOT NULL, outcome {id} NOT NULL, came_back BIGINT NOT NULL, PRIMARY KEY (case_seq, plan)) WITHOUT ROWID;
CREATE INDEX deliveries_by_plan ON deliveries (plan, outcome, place);
CREATE TABLE receipt_positions (
  plan TEXT, topic TEXT, part BIGINT, next_offset BIGINT NOT NULL, PRIMARY KEY (plan, topic, part));
CREATE TABLE audit (
  seq {seq}, id TEXT NOT NULL UNIQUE, made_at BIGINT NOT NULL, person TEXT NOT NULL, action TEXT NOT NULL,
  cases BIGINT NOT NULL, detail TEXT NOT NULL, reason TEXT NOT NULL);
CREATE TABLE audit_cases (case_seq BIGINT, entry BIGINT, PRIMARY KEY (case_seq, entry)) WITHOUT ROWID;
{append_only}
)",
                                                               R"(
CREATE TABLE policies (name TEXT PRIMARY KEY);
CREATE TABLE approvals (plan TEXT PRIMARY KEY, person TEXT NOT NULL);
CREATE TABLE runs (
  plan TEXT PRIMARY KEY, person TEXT NOT NULL, reason TEXT NOT NULL, entry BIGINT NOT NULL, per_day BIGINT NOT NULL,
  first_few BIGINT NOT NULL, max_failures BIGINT NOT NULL, wait_ms BIGINT NOT NULL);
CREATE TABLE credentials (
  hash TEXT PRIMARY KEY, kind TEXT NOT NULL, name {id} NOT NULL, role TEXT NOT NULL, created_at BIGINT NOT NULL,
  created_by TEXT NOT NULL, expires_at BIGINT NOT NULL, used_at BIGINT NOT NULL);
CREATE TABLE alerts (
  scope TEXT, id TEXT, ended_at BIGINT, book TEXT NOT NULL, kind TEXT NOT NULL, consumer_group TEXT NOT NULL,
  topic TEXT NOT NULL, cause TEXT NOT NULL, partitions TEXT NOT NULL, summary TEXT NOT NULL, action TEXT NOT NULL,
  started_at BIGINT NOT NULL, queues TEXT NOT NULL, PRIMARY KEY (scope, ended_at, id));
CREATE TABLE jobs (
  id TEXT PRIMARY KEY, person TEXT NOT NULL, body TEXT NOT NULL, ended BIGINT NOT NULL, cancelled BIGINT NOT NULL,
  changed_at BIGINT NOT NULL);
CREATE INDEX audit_by_time ON audit (made_at, seq);
)",
                                                               R"(
ALTER TABLE cases ADD COLUMN origin_message_id TEXT NOT NULL DEFAULT '';
ALTER TABLE cases ADD COLUMN origin_queue TEXT NOT NULL DEFAULT '';
)"});

constexpr std::string_view kSqliteAppendOnly = R"(
CREATE TRIGGER {0}_no_update BEFORE UPDATE ON {0} BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
CREATE TRIGGER {0}_no_delete BEFORE DELETE ON {0} BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;)";

constexpr std::string_view kPostgresAppendOnly = R"(
CREATE OR REPLACE FUNCTION append_only() RETURNS trigger LANGUAGE plpgsql
  AS $$ BEGIN RAISE EXCEPTION 'the audit trail is append-only'; END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {0} EXECUTE FUNCTION append_only();)";

Result<> apply_step(sql::Database& database, std::string_view step) {
  const auto guard = [&](std::string_view table) {
    return fmt::format(fmt::runtime(database.choose(kSqliteAppendOnly, kPostgresAppendOnly)), table);
  };
  return database.define(fmt::format(fmt::runtime(step),
                                     fmt::arg("seq", database.choose("INTEGER PRIMARY KEY", "BIGINT PRIMARY KEY")),
                                     fmt::arg("id", database.choose("TEXT", "TEXT COLLATE \"C\"")),
                                     fmt::arg("append_only", guard("audit") + guard("audit_cases"))));
}

Result<std::int64_t> schema_version(sql::Database& database) {
  auto version = database.integer("SELECT max(version) FROM lazaret_schema");
  if (!version || *version <= std::ssize(kSchemaSteps)) return version;
  return fail(fmt::format("the case store has schema version {}, and this build knows up to {}; upgrade Lazaret",
                          *version, kSchemaSteps.size()));
}

}  // namespace

Result<> migrate(sql::Database& database) {
  // The team's database may well have a table called `cases` or `audit` of its own.
  const bool postgres = database.dialect() == sql::Dialect::postgres;
  if (postgres) LAZARET_TRY(database.script("SET search_path = lazaret; SET jit = off"));
  if (schema_version(database) == std::ssize(kSchemaSteps)) return {};
  return database.exclusively([&]() -> Result<> {
    // Even with IF NOT EXISTS it needs a right on the database, which the owner of a schema made for us may lack.
    if (postgres && database.integer("SELECT count(*) FROM pg_namespace WHERE nspname = 'lazaret'") == 0) {
      LAZARET_TRY(database.script("CREATE SCHEMA lazaret"));
    }
    const bool foreign =
        !postgres &&
        database.integer("SELECT count(*) > 0 AND sum(name = 'lazaret_schema') = 0 FROM sqlite_schema") == 1;
    if (foreign) return fail("that SQLite file is not a case store: it holds other tables", Error::Kind::usage);
    LAZARET_TRY(database.script("CREATE TABLE IF NOT EXISTS lazaret_schema (version BIGINT PRIMARY KEY)"));
    LAZARET_ASSIGN(auto version, schema_version(database));
    for (; version < std::ssize(kSchemaSteps); ++version) {
      LAZARET_TRY(apply_step(database, kSchemaSteps.at(version)));
      LAZARET_TRY(database.run("INSERT INTO lazaret_schema (version) VALUES ($1)", {version + 1}));
    }
    return {};
  });
}

}  // namespace lazaret::cases

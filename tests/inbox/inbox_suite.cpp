// The inbox on the database that INBOX_DATABASE names: a SQLite file or a PostgreSQL URL.

#include <gmock/gmock.h>
#include <libpq-fe.h>
#include <sqlite3.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "lazaret/inbox.hpp"
#include "sql/database.hpp"

namespace lazaret {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

/// A connection of the application's own.
class Application {
 public:
  Application() {
    const char* location = std::getenv("INBOX_DATABASE");
    if (location == nullptr) throw std::runtime_error("set INBOX_DATABASE");
    if (sql::is_postgres_url(location)) {
      postgres_.reset(PQconnectdb(location));
      database_ = sql::borrow(postgres_.get());
    } else {
      sqlite3* opened = nullptr;
      sqlite3_open(location, &opened);
      sqlite_.reset(opened);
      sqlite3_busy_timeout(opened, 60'000);
      database_ = sql::borrow(opened);
    }
  }

  Result<Inbox> open(InboxOptions options) {
    return postgres_ ? Inbox::open(postgres_.get(), std::move(options))
                     : Inbox::open(sqlite_.get(), std::move(options));
  }

  void run(const std::string& statements) {
    if (const auto done = database_->script(statements); !done) throw std::runtime_error(done.error().message);
  }

  void begin() { run(postgres_ ? "BEGIN" : "BEGIN IMMEDIATE"); }
  std::int64_t count(const std::string& rows) { return database_->integer("SELECT count(*) FROM " + rows).value(); }

 private:
  std::unique_ptr<PGconn, decltype(&PQfinish)> postgres_{nullptr, PQfinish};
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> sqlite_{nullptr, sqlite3_close};
  std::unique_ptr<sql::Database> database_;
};

class InboxTest : public testing::Test {
 protected:
  InboxTest() {
    app.run(
        "DROP TABLE IF EXISTS lazaret_inbox; DROP TABLE IF EXISTS lazaret_inbox_versions; DROP TABLE IF EXISTS loans;"
        "CREATE TABLE loans (id INTEGER PRIMARY KEY, state TEXT);"
        "INSERT INTO loans VALUES (1, 'out'), (2, 'lost'), (3, 'overdue'), (4, NULL)");
    inbox = app.open({.scope = "library", .clock = [this] { return now; }}).value();
    app.begin();
  }

  Result<Inbox::Change> give_back(std::string_view id, std::string_view column = "state") {
    return inbox->apply({.table = "loans",
                         .key_column = "id",
                         .key = id,
                         .column = column,
                         .from = {"out", "overdue"},
                         .to = "returned"});
  }

  Application app;
  Time now{std::chrono::days(20'000)};
  std::optional<Inbox> inbox;
};

TEST_F(InboxTest, KnowsABusinessKeyTheSecondTime) {
  for (const std::string& key : {std::string("loan-1"), std::string("LOAN-1"), std::string("loan-1\0\xff", 8)}) {
    EXPECT_EQ(inbox->claim(key), Inbox::Seen::first_time);
    app.run("COMMIT");
    app.begin();
    EXPECT_EQ(inbox->claim(key), Inbox::Seen::before);
  }
}

TEST_F(InboxTest, ForgetsWhatWasRolledBack) {
  EXPECT_EQ(inbox->claim("loan-1"), Inbox::Seen::first_time);
  EXPECT_EQ(inbox->advance("loan-1", 5), Inbox::Age::newer);
  app.run("ROLLBACK");
  app.begin();
  EXPECT_EQ(inbox->claim("loan-1"), Inbox::Seen::first_time);
  EXPECT_EQ(inbox->advance("loan-1", 1), Inbox::Age::newer);
}

TEST_F(InboxTest, KeepsScopesApart) {
  EXPECT_EQ(inbox->claim("loan-1"), Inbox::Seen::first_time);
  app.run("COMMIT");
  auto other = app.open({.scope = "billing", .clock = [this] { return now; }}).value();
  app.begin();
  EXPECT_EQ(other.claim("loan-1"), Inbox::Seen::first_time);
}

TEST_F(InboxTest, RemembersAKeyForExactlyItsTtl) {
  EXPECT_EQ(inbox->claim("loan-1"), Inbox::Seen::first_time);
  now += std::chrono::days(45) - 1ms;
  EXPECT_EQ(inbox->claim("loan-1"), Inbox::Seen::before);
  now += 1ms;
  EXPECT_EQ(inbox->claim("loan-1"), Inbox::Seen::first_time);
}

TEST_F(InboxTest, SweepsExpiredKeysAsItGoes) {
  for (int i = 0; i < 600; ++i) ASSERT_TRUE(inbox->claim("old-" + std::to_string(i)));
  now += std::chrono::days(46);
  for (int i = 0; i < 200; ++i) ASSERT_TRUE(inbox->claim("new-" + std::to_string(i)));
  EXPECT_EQ(app.count("lazaret_inbox"), 200);
}

TEST_F(InboxTest, RefusesATtlShorterThanTheRedriveWindow) {
  app.run("COMMIT");
  EXPECT_THAT(app.open({.scope = "library", .ttl = 24h}).error().message, HasSubstr("shorter than the redrive window"));
  EXPECT_TRUE(app.open({.scope = "library", .ttl = 24h, .redrive_window = 24h}));
}

TEST_F(InboxTest, RefusesToWorkOutsideATransaction) {
  app.run("COMMIT");
  EXPECT_THAT(inbox->claim("loan-1").error().message, HasSubstr("BEGIN"));
  EXPECT_FALSE(inbox->advance("loan-1", 1));
  EXPECT_FALSE(give_back("1"));
  EXPECT_EQ(app.count("lazaret_inbox"), 0);
}

TEST_F(InboxTest, RefusesAnEmptyKeyThatWouldMakeAllEventsOne) {
  EXPECT_EQ(inbox->claim("").error().kind, Error::Kind::usage);
  EXPECT_EQ(inbox->claim(std::string(2001, 'k')).error().kind, Error::Kind::usage);
}

TEST_F(InboxTest, SaysWhyAnUpdateMatchedNoRow) {
  EXPECT_EQ(give_back("1"), Inbox::Change::applied);
  EXPECT_EQ(give_back("3"), Inbox::Change::applied);
  EXPECT_EQ(give_back("1"), Inbox::Change::already_applied);
  EXPECT_EQ(give_back("2"), Inbox::Change::illegal);
  EXPECT_EQ(give_back("4"), Inbox::Change::illegal);
  EXPECT_EQ(give_back("9"), Inbox::Change::missing);
  EXPECT_EQ(app.count("loans WHERE state = 'returned'"), 2);
}

TEST_F(InboxTest, ReportsAMisspeltColumn) {
  EXPECT_THAT(give_back("1", "sta\"t`e").error().message, HasSubstr("sta\"t`e"));
}

TEST_F(InboxTest, RefusesAnOlderEventAfterANewerOne) {
  EXPECT_EQ(inbox->advance("loan-1", 7), Inbox::Age::newer);
  EXPECT_EQ(inbox->advance("loan-1", 6), Inbox::Age::older);
  EXPECT_EQ(inbox->advance("loan-1", 7), Inbox::Age::same);
  EXPECT_EQ(inbox->advance("loan-2", 1), Inbox::Age::newer);
  EXPECT_EQ(inbox->advance("loan-1", 1'800'000'000'000), Inbox::Age::newer);
}

TEST_F(InboxTest, GivesAKeyToOneOfSeveralRacingTransactions) {
  app.run("COMMIT");
  constexpr int kKeys = 25;
  std::atomic<int> effects = 0;
  const auto race = [&] {
    Application own;
    auto mine = own.open({.scope = "library"}).value();
    for (int key = 0; key < kKeys; ++key) {
      own.begin();
      if (mine.claim(std::to_string(key)).value() == Inbox::Seen::first_time) ++effects;
      own.run("COMMIT");
    }
  };
  {
    const std::array racers{std::jthread(race), std::jthread(race), std::jthread(race)};
  }
  EXPECT_EQ(effects, kKeys);
}

}  // namespace
}  // namespace lazaret

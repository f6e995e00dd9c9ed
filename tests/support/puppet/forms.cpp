#include "forms.hpp"

#include <sqlite3.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "lazaret/json.hpp"

namespace puppet {

struct Payment {
  std::string id;
  std::int64_t amount = 0;
};

namespace {

using lazaret::Completion;
using lazaret::Record;
using lazaret::Verdict;

/// Gives verdicts from a thread of its own, as an event loop would.
class Completer {
 public:
  explicit Completer(const Script& script)
      : thread_([this, &script](const std::stop_token& stop) { serve(script, stop); }) {}

  void submit(const Record& record, Completion completion) {
    const std::scoped_lock lock(mutex_);
    calls_.emplace_back(&record, std::move(completion));
    arrived_.notify_one();
  }

 private:
  void serve(const Script& script, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (arrived_.wait(lock, stop, [&] { return !calls_.empty(); })) {
      auto [record, completion] = std::move(calls_.front());
      calls_.pop_front();
      lock.unlock();
      completion(script.handle(*record));
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<std::pair<const Record*, Completion>> calls_;
  std::jthread thread_;
};

Verdict handle_batch(const Script& script, std::span<const Record> records) {
  for (const Record& record : records) {
    if (auto verdict = script.attempt(record); verdict.failure() != nullptr) return verdict;
  }
  for (const Record& record : records) script.take_effect(record);
  return lazaret::done();
}

/// Writes a batch in one transaction, and notes its size there. The tables and their constraints are the test's.
class Ledger {
 public:
  explicit Ledger(const std::string& path) {
    sqlite3* opened = nullptr;
    sqlite3_open(path.c_str(), &opened);
    database_.reset(opened, sqlite3_close);
    sqlite3_busy_timeout(opened, 10'000);
  }

  Verdict operator()(std::span<const Payment> payments) const {
    std::string sql = "BEGIN; INSERT INTO batches VALUES (" + std::to_string(payments.size()) + ");";
    for (const Payment& payment : payments) {
      char* row = sqlite3_mprintf("INSERT INTO payments VALUES (%Q, %lld);", payment.id.c_str(), payment.amount);
      sql += row;
      sqlite3_free(row);
    }
    const int status = execute(sql + "COMMIT");
    if (status == SQLITE_OK) return lazaret::done();
    const std::string error = sqlite3_errmsg(database_.get());
    execute("ROLLBACK");
    if (status == SQLITE_CONSTRAINT) throw std::invalid_argument(error);
    return lazaret::retry(error);
  }

 private:
  int execute(const std::string& sql) const {
    return sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr);
  }

  std::shared_ptr<sqlite3> database_;
};

}  // namespace

std::unique_ptr<lazaret::Handler> make_handler(const Flags& flags, const Script& script) {
  const std::string form = flags.text("form").value_or("blocking");
  if (form == "blocking") return lazaret::raw([&](const Record& record) { return script.handle(record); });
  if (form == "batch") {
    return lazaret::raw_batch([&](std::span<const Record> records) { return handle_batch(script, records); });
  }
  if (form == "async") {
    return lazaret::raw_async([completer = std::make_shared<Completer>(script)](const Record& record, Completion done) {
      completer->submit(record, std::move(done));
    });
  }
  if (form == "json") {
    return lazaret::json<Payment>([&](const Payment&, const Record& record) { return script.handle(record); });
  }
  if (form == "sqlite") return lazaret::json_batch<Payment>(Ledger(flags.text("database").value()));
  throw std::invalid_argument(form + " is not a form");
}

}  // namespace puppet

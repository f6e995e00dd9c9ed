#include "handlers/child.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <csignal>
#include <random>

#include "format/words.hpp"
#include "handlers/child_protocol.hpp"
#include "handlers/outcome.hpp"
#include "handlers/pool.hpp"
#include "handlers/process.hpp"

namespace lazaret::handlers {
namespace {

constexpr std::chrono::milliseconds kCheckInterval{50};
constexpr std::chrono::seconds kTimeToExit{3};

/// One life of one child. Two coroutines keep it, reading its output and checking on it, until it is dead.
struct Child {
  Child(asio::io_context& io, const ChildOptions& settings)
      : options(&settings),
        input(io),
        output(io),
        changed(io, asio::steady_timer::time_point::max()),
        scanner([this](std::string_view line) {
          options->log(LogLevel::info, fmt::format("handler {}: {}", pid, line));
        }) {}

  /// Kills it, and keeps the first cause.
  void kill(std::string why) {
    if (cause.empty()) cause = std::move(why);
    process.kill();
  }

  void bury() {
    if (dead) return;
    dead = true;
    const auto ending = process.end();
    if (cause.empty()) cause = ending;
    scanner.flush();
    unread = input.is_open() ? unread_bytes(input.native_handle()) : 0;
    input.close();
    output.close();
    changed.cancel();
  }

  const ChildOptions* options;
  Process process;
  pid_t pid = 0;
  asio::posix::stream_descriptor input;
  asio::posix::stream_descriptor output;
  asio::steady_timer changed;  ///< Never expires: cancelling it wakes the call that waits for this child.
  OutputScanner scanner;
  std::optional<std::string> answer;
  bool ready = false;
  bool dead = false;
  std::string cause;       ///< Of its death.
  std::size_t unread = 0;  ///< What it left in its input.
  std::optional<std::chrono::steady_clock::time_point> exit_by;
};

/// Reads all the time, so that a child never blocks on a print.
asio::awaitable<void> read_child(std::shared_ptr<Child> child) {
  std::vector<char> buffer(16 << 10);
  while (!child->dead) {
    const auto [error, size] = co_await child->output.async_read_some(asio::buffer(buffer), kNoThrow);
    if (error) break;
    if (auto answer = child->scanner.feed({buffer.data(), size})) {
      child->answer = std::move(answer);
      child->changed.cancel();
    }
  }
  if (!child->exit_by) child->bury();
}

asio::awaitable<void> check_child(std::shared_ptr<Child> child) {
  asio::steady_timer timer(child->input.get_executor());
  const auto limit = child->options->memory_limit;
  // Its descendants may hold its output open. One more interval lets its last words be read.
  for (bool exited = false; !child->dead;) {
    if (exited) co_return child->bury();
    exited = child->process.has_exited();
    if (child->exit_by && std::chrono::steady_clock::now() > *child->exit_by) child->process.kill();
    if (limit && child->process.resident_bytes() > *limit) {
      child->kill(fmt::format("was killed for using more than its memory limit of {} MiB", *limit >> 20U));
    }
    timer.expires_after(kCheckInterval);
    co_await timer.async_wait(kNoThrow);
  }
}

/// A place in the pool, filled by a new child whenever the last one is gone.
class ChildWorker {
 public:
  ChildWorker(asio::io_context& io, const ChildOptions& options) : io_(&io), options_(&options) {}

  asio::awaitable<Verdict> handle(const Record& record) {
    interrupted_ = false;
    for (;;) {
      const bool fresh = !child_ || child_->dead || !child_->ready;
      if (fresh) {
        if (const auto started = co_await start(); !started) co_return cannot_start(started.error().message);
      }
      const auto tag = fmt::format("lz{:016x}.{}", salt_, ++sent_);
      write_request_line(line_, tag, options_->subscription, record);
      child_->scanner.await(tag);
      const std::array<asio::const_buffer, 3> request{asio::buffer(line_), asio::buffer(record.value.value_or("")),
                                                      asio::buffer("\n", 1)};
      const auto [error, written] = co_await asio::async_write(child_->input, request, kNoThrow);
      while (!child_->answer && !child_->dead) co_await child_->changed.async_wait(kNoThrow);

      if (child_->answer) co_return take_answer();
      if (interrupted_) co_return retry("interrupted");
      if (child_->unread < written) co_return failed(FailureClass::fatal, "handler died");
      // It was gone before it read a byte of this record, so the record is not to blame.
      if (fresh) co_return cannot_start(child_->cause);
    }
  }

  void interrupt() {
    interrupted_ = true;
    if (!child_) return;
    // One that is slow to start is left to it: killed at every deadline, it would never be ready.
    if (!child_->ready) return void(child_->changed.cancel());
    child_->bury();
  }

  void retire() {
    if (!child_ || child_->dead) return;
    child_->exit_by = std::chrono::steady_clock::now() + kTimeToExit;
    child_->input.close();
  }

 private:
  Result<> spawn() {
    auto child = std::make_shared<Child>(*io_, *options_);
    auto pipes = child->process.spawn(options_->command);
    if (!pipes) return fail("could not be spawned: " + pipes.error().message);
    child->pid = child->process.pid();
    child->input.assign(pipes->input.release());
    child->output.assign(pipes->output.release());
    child->scanner.await(kReadyMark);
    asio::co_spawn(*io_, read_child(child), rethrow_if_any);
    asio::co_spawn(*io_, check_child(child), rethrow_if_any);
    child_ = std::move(child);
    return {};
  }

  asio::awaitable<Result<>> start() {
    if (!child_ || child_->dead) {
      if (auto spawned = spawn(); !spawned) co_return spawned;
    }
    while (!child_->answer && !child_->dead && !interrupted_) co_await child_->changed.async_wait(kNoThrow);
    if (child_->dead) co_return fail(child_->cause + " before it was ready");
    if (interrupted_) co_return fail(fmt::format("has not printed the line `{} {}` yet", kReadyMark, kProtocolVersion));
    const auto version = *std::exchange(child_->answer, std::nullopt);
    if (format::trim(version) != kProtocolVersion) {
      child_->bury();
      co_return fail(fmt::format("speaks protocol {:.20}, and this Lazaret speaks {}", version, kProtocolVersion));
    }
    child_->ready = true;
    co_return Result<>{};
  }

  Verdict take_answer() {
    const auto answer = *std::exchange(child_->answer, std::nullopt);
    if (auto verdict = parse_answer(answer)) return *std::move(verdict);
    // It may still be at work on the record, which must not be entered twice.
    child_->kill(fmt::format("answered '{:.80}', which does not begin with {}", answer, kOutcomeWords));
    child_->bury();
    return failed(FailureClass::program, "bad answer");
  }

  [[nodiscard]] Verdict failed(FailureClass failure_class, const char* type) const {
    return Verdict({.failure_class = failure_class, .reason = "the handler " + child_->cause, .type = type});
  }

  static Verdict cannot_start(std::string_view why) {
    return Verdict({.failure_class = FailureClass::down,
                    .reason = fmt::format("the --exec command {}", why),
                    .type = "cannot start"});
  }

  asio::io_context* io_;
  const ChildOptions* options_;
  std::shared_ptr<Child> child_;
  std::string line_;
  /// Random, so that no record can carry the tag of an answer for a careless handler to print.
  std::uint64_t salt_ = (std::uint64_t{std::random_device{}()} << 32U) | std::random_device{}();
  std::uint64_t sent_ = 0;
  bool interrupted_ = false;
};

}  // namespace

std::unique_ptr<Handler> child_handler(ChildOptions options) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  return std::make_unique<Pool<ChildWorker, ChildOptions>>(std::move(options));
}

}  // namespace lazaret::handlers

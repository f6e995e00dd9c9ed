#pragma once

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <cstdint>
#include <deque>
#include <exception>
#include <stop_token>
#include <thread>
#include <vector>

#include "lazaret/run.hpp"

namespace lazaret::handlers {

namespace asio = boost::asio;

/// Makes an awaited operation return its error instead of throwing it.
inline constexpr auto kNoThrow = asio::as_tuple(asio::deferred);

/// Completes a coroutine whose exception can only be our bug or an exhausted memory.
inline void rethrow_if_any(const std::exception_ptr& thrown) {
  if (thrown) std::rethrow_exception(thrown);
}

/// Gives each run to a worker: a connection or a child process. All of them live on one thread. A `Worker` has:
///
///     Worker(asio::io_context&, Shared&);
///     asio::awaitable<Verdict> handle(const Record&);
///     void interrupt();  // Makes the `handle` that is under way return soon.
///     void retire();     // Ends, in a bounded time, whatever it has in the background.
template <class Worker, class Shared>
class Pool final : public Handler {
 public:
  explicit Pool(Shared shared) : shared_(std::move(shared)) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  ~Pool() override {
    asio::post(io_, [this] {
      for (auto& seat : seats_) seat.worker.retire();
      keep_running_.reset();
    });
  }

  [[nodiscard]] Traits traits() const override { return {.blocking = false, .in_process = false}; }

  void start(Run& run) override { asio::co_spawn(io_, serve(run), rethrow_if_any); }

 private:
  struct Seat {
    Seat(asio::io_context& io, Shared& shared) : worker(io, shared) {}

    Worker worker;
    std::uint64_t calls_finished = 0;
  };

  asio::awaitable<void> serve(Run& run) {
    if (idle_.empty()) idle_.push_back(&seats_.emplace_back(io_, shared_));
    Seat* seat = idle_.back();
    idle_.pop_back();
    while (const Record* record = run.next()) {
      Verdict verdict;
      {
        const std::stop_callback on_stop(record->stop_token(), [this, seat, call = seat->calls_finished] {
          asio::post(io_, [seat, call] {
            if (seat->calls_finished == call) seat->worker.interrupt();
          });
        });
        verdict = co_await seat->worker.handle(*record);
      }
      ++seat->calls_finished;
      run.finish(std::move(verdict));
    }
    idle_.push_back(seat);
    run.end();
  }

  Shared shared_;
  asio::io_context io_{1};
  std::deque<Seat> seats_;
  std::vector<Seat*> idle_;  ///< A stack, so that a light load keeps few connections or children busy.
  asio::executor_work_guard<asio::io_context::executor_type> keep_running_{io_.get_executor()};
  std::jthread thread_{[this] { io_.run(); }};
};

}  // namespace lazaret::handlers

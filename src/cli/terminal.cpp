#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <string>

#include "app/text.hpp"
#include "app/units.hpp"

namespace lazaret::cli {
namespace {

using namespace std::chrono_literals;
using ProgressClock = std::chrono::steady_clock;

constexpr std::string_view kEraseLine = "\r\x1b[K";
constexpr std::uint64_t kBarColumns = 24;

/// A failed write leaves the stream's error flag set, which the program checks before it exits.
void put(std::FILE* stream, std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stream));
}

struct Screen {
  std::mutex mutex;
  bool interactive = isatty(STDERR_FILENO) != 0;
  bool data_on_screen = isatty(STDOUT_FILENO) != 0;
  bool bar_drawn = false;
  std::string what;
  std::uint64_t done_at_start = 0;
  ProgressClock::time_point started;
  ProgressClock::time_point next_draw;

  void erase_bar() {
    if (std::exchange(bar_drawn, false)) put(stderr, kEraseLine);
  }

  [[nodiscard]] std::string progress_line(std::uint64_t done, std::uint64_t total,
                                          ProgressClock::time_point now) const {
    const auto rate = static_cast<double>(done - done_at_start) / std::chrono::duration<double>(now - started).count();
    if (total == 0 || done > total) return fmt::format("{}: {} ({:.0f}/s)", what, done, rate);
    const auto filled = done * kBarColumns / total;
    const std::chrono::seconds left(rate > 0 ? static_cast<std::int64_t>(static_cast<double>(total - done) / rate) : 0);
    return fmt::format("{} [{:#<{}}{:{}}] {}/{} ({:.0f}/s, {} left)", what, "", filled, "", kBarColumns - filled, done,
                       total, rate, rate > 0 ? app::format_duration(left) : "?");
  }
};

Screen& screen() {
  static Screen instance;
  return instance;
}

std::size_t screen_columns() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col > 1 ? size.ws_col : 80;
}

}  // namespace

void print_data(std::string_view text) {
  if (!text.empty() && screen().data_on_screen) hide_progress();
  put(stdout, text);
}

void print_note(std::string_view line) {
  const std::scoped_lock lock(screen().mutex);
  screen().erase_bar();
  put(stderr, std::string(line) + '\n');
}

void print_log(LogLevel level, std::string_view line) {
  const std::string_view label = level == LogLevel::warning ? "warning: " : "error: ";
  print_note(fmt::format("{}{}", level == LogLevel::info ? "" : label, app::printable(line)));
}

void show_progress(std::string_view what, std::uint64_t done, std::uint64_t total) {
  auto& state = screen();
  const std::scoped_lock lock(state.mutex);
  const auto now = ProgressClock::now();
  if (what != state.what || done < state.done_at_start) {
    state.what = what;
    state.done_at_start = done;
    state.started = now;
    state.next_draw = now + (state.interactive ? 300ms : 10s);
  }
  if (done == total && total != 0) return state.erase_bar();
  if (now < state.next_draw) return;
  state.next_draw = now + (state.interactive ? 100ms : 10s);
  const auto line = app::printable(state.progress_line(done, total, now));
  put(stderr, state.interactive ? std::string(kEraseLine) + app::clip(line, screen_columns() - 1) : line + '\n');
  state.bar_drawn = state.interactive;
}

void hide_progress() {
  const std::scoped_lock lock(screen().mutex);
  screen().erase_bar();
}

}  // namespace lazaret::cli

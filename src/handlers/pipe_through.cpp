#include "handlers/pipe_through.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <thread>
#include <tuple>

#include "core/try.hpp"
#include "handlers/process.hpp"

namespace lazaret::handlers {
namespace {

constexpr std::chrono::milliseconds kLongestSilence = std::chrono::minutes(1);
constexpr std::size_t kMostPipedBytes = std::size_t{256} << 20U;

/// Writes and reads at once, since a command may print before it has read everything.
Result<std::string> exchange_bytes(Process::Pipes pipes, std::string_view input) {
  fcntl(pipes.input.number(), F_SETFL, O_NONBLOCK);
  std::string output;
  std::string buffer(std::size_t{64} << 10U, '\0');
  while (output.size() <= kMostPipedBytes) {
    if (input.empty()) pipes.input = Descriptor();
    std::array ready{pollfd{.fd = pipes.input.number(), .events = POLLOUT},
                     pollfd{.fd = pipes.output.number(), .events = POLLIN}};
    if (poll(ready.data(), ready.size(), kLongestSilence.count()) == 0) return fail("did nothing for a minute");
    if (ready[0].revents != 0) {
      const auto written = write(ready[0].fd, input.data(), input.size());
      if (written >= 0 || errno == EPIPE) input.remove_prefix(written >= 0 ? written : input.size());
    }
    if (ready[1].revents == 0) continue;
    const auto got = read(ready[1].fd, buffer.data(), buffer.size());
    if (got == 0) return output;
    if (got > 0) output.append(buffer, 0, got);
  }
  return fail("printed more than 256 MiB");
}

}  // namespace

Result<std::string> pipe_through(const std::string& command, std::string_view input) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  Process process;
  LAZARET_ASSIGN(auto pipes, process.spawn(command));
  auto output = exchange_bytes(std::move(pipes), input);
  if (!output) return fail(fmt::format("`{}` {}", command, output.error().message));
  const auto deadline = std::chrono::steady_clock::now() + kLongestSilence;
  while (!process.has_exited() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  if (const auto ending = process.end(); ending != "exited with 0")
    return fail(fmt::format("`{}` {}", command, ending));
  return output;
}

}  // namespace lazaret::handlers

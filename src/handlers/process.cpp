#include "handlers/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <vector>

namespace lazaret::handlers {
namespace {

/// Above the numbers that shell scripts redirect.
constexpr int kLifelineNumber = 63;

struct Pipe {
  Pipe() {
    std::array ends{-1, -1};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) error = errno;
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
  }

  Descriptor reading;
  Descriptor writing;
  int error = 0;
};

/// The broker's credentials and our settings are none of a handler's business.
std::vector<char*> child_environment() {
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("LAZARET_")) variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  return variables;
}

/// Returns an errno. Its own group keeps a terminal's Ctrl-C from killing a child in the middle of a record.
int spawn_shell(pid_t& pid, std::string command, int input, int output, int lifeline) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, lifeline, kLifelineNumber);

  sigset_t none;
  sigset_t ignored_by_us;
  sigemptyset(&none);
  sigemptyset(&ignored_by_us);
  sigaddset(&ignored_by_us, SIGPIPE);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &ignored_by_us);

  std::string shell = "/bin/sh";
  std::string flag = "-c";
  // So that when memory runs out, the kernel kills a handler and not the consumer.
  command.insert(0, "{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null; ");
  const std::array<char*, 4> arguments{shell.data(), flag.data(), command.data(), nullptr};
  const int error = posix_spawn(&pid, shell.c_str(), &files, &attributes, arguments.data(), child_environment().data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

std::string ending(int status) {
  constexpr int kShellSignalBase = 128;  // How a shell reports that its command was killed.
  const int code = WEXITSTATUS(status);
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : code - kShellSignalBase;
  if (signal > 0 && signal < SIGRTMIN) return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with {}{}", code, code == 127 ? " (command not found)" : "");
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Result<Process::Pipes> Process::spawn(const std::string& command) {
  Pipe input;
  Pipe output;
  Pipe lifeline;
  int error = std::max({input.error, output.error, lifeline.error});
  if (error == 0)
    error = spawn_shell(pid_, command, input.reading.number(), output.writing.number(), lifeline.reading.number());
  if (error != 0) return fail(std::generic_category().message(error));

  // When the writing end closes, even by our kill -9, the kernel sends this signal to the whole group.
  fcntl(lifeline.reading.number(), F_SETOWN, -pid_);
  fcntl(lifeline.reading.number(), F_SETSIG, SIGKILL);
  fcntl(lifeline.reading.number(), F_SETFL, O_ASYNC);
  lifeline_ = std::move(lifeline.writing);
  return Pipes{.input = std::move(input.writing), .output = std::move(output.reading)};
}

bool Process::has_exited() const {
  siginfo_t info{};
  // It stays a zombie until `end`, which keeps its number from going to a stranger that we would then kill.
  return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

std::uint64_t Process::resident_bytes() const {
  std::uint64_t pages = 0;
  for (std::vector<pid_t> unvisited{pid_}; !unvisited.empty();) {
    const std::filesystem::path directory = fmt::format("/proc/{}", unvisited.back());
    unvisited.pop_back();
    std::uint64_t mapped = 0;
    std::uint64_t resident = 0;
    std::ifstream(directory / "statm") >> mapped >> resident;
    pages += resident;
    std::error_code gone;
    for (std::filesystem::directory_iterator task(directory / "task", gone), last; !gone && task != last;
         task.increment(gone)) {
      std::ifstream children(task->path() / "children");
      for (pid_t child = 0; children >> child;) unvisited.push_back(child);
    }
  }
  return pages * sysconf(_SC_PAGESIZE);
}

void Process::kill() const {
  if (pid_ <= 0) return;
  ::kill(-pid_, SIGKILL);
  ::kill(pid_, SIGKILL);
}

std::string Process::end() {
  if (pid_ <= 0) return {};
  kill();
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  return ending(status);
}

std::size_t unread_bytes(int pipe) {
  int count = 0;
  ioctl(pipe, FIONREAD, &count);
  return count;
}

}  // namespace lazaret::handlers

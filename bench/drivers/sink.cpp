// The trivial handler of `lazaret run`: an HTTP endpoint if it is given a port, and otherwise a child process.
// All copies keep one tally, in a file that the harness reads.

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <charconv>
#include <csignal>
#include <deque>
#include <map>
#include <system_error>

#include "tally.hpp"

namespace bench {
namespace {

/// bench/runner.py knows this layout.
struct SharedTally {
  std::atomic<std::int64_t> longest_delay_micros;
  std::atomic<std::int64_t> handled;
  std::atomic<std::int64_t> repeated;
  std::atomic<std::int64_t> out_of_order;
  std::atomic<std::int64_t> first_micros;
  std::atomic<std::int64_t> last_micros;
  std::array<std::int32_t, 1 << 20> last_of_key;
  std::array<bool, 1 << 24> seen;
};

int checked_call(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

std::size_t number_after(std::string_view text, std::string_view label) {
  const auto at = text.find(label);
  std::size_t number = 0;
  if (at != std::string_view::npos) std::from_chars(text.begin() + at + label.size(), text.end(), number);
  return number;
}

void note_loan(SharedTally& tally, std::string_view json) {
  const auto id = static_cast<std::int32_t>(number_after(json, R"("id":)"));
  if (std::exchange(tally.seen.at(id), true)) return void(++tally.repeated);
  if (std::exchange(tally.last_of_key.at(number_after(json, R"("member":)")), id) > id) ++tally.out_of_order;
  const std::int64_t now = tally.last_micros = epoch_micros();
  const std::int64_t delay = now - static_cast<std::int64_t>(number_after(json, R"("sentAt":)"));
  if (delay > tally.longest_delay_micros) tally.longest_delay_micros = delay;
  if (tally.handled++ == 0) tally.first_micros = now;
}

/// False at the end of the input.
bool read_more(int from, std::string& pending) {
  static std::array<char, 16 << 10> buffer;
  const auto size = read(from, buffer.data(), buffer.size());
  if (size > 0) pending.append(buffer.data(), size);
  return size > 0;
}

/// Takes one request off the front: a head that ends in `end_of_head`, and a body whose size follows `size_label`.
std::optional<std::string> take_request(SharedTally& tally, std::string& pending, std::string_view end_of_head,
                                        std::string_view size_label, std::size_t trailer) {
  const auto head = pending.find(end_of_head);
  if (head == std::string::npos) return std::nullopt;
  const auto body = head + end_of_head.size();
  const auto end = body + number_after(pending, size_label) + trailer;
  if (pending.size() < end) return std::nullopt;
  note_loan(tally, std::string_view(pending).substr(body));
  auto taken = pending.substr(0, head);
  pending.erase(0, end);
  return taken;
}

void put_all(int to, std::string_view text) { std::ignore = write(to, text.data(), text.size()); }

void serve_as_child(SharedTally& tally) {
  constexpr std::size_t kTagAt = std::string_view(R"({"tag":")").size();
  put_all(STDOUT_FILENO, "lazaret-ready 1\n");
  for (std::string pending; read_more(STDIN_FILENO, pending);) {
    if (const auto line = take_request(tally, pending, "\n", R"("size":)", 1)) {
      put_all(STDOUT_FILENO, line->substr(kTagAt, line->find('"', kTagAt) - kTagAt) + " done\n");
    }
  }
}

/// Answers each request after the same wait.
class Answers {
 public:
  explicit Answers(std::int64_t wait_micros) : wait_micros_(wait_micros) {}

  void owe(int to) {
    wait_micros_ == 0 ? answer(to) : owed_.push_back({.due = epoch_micros() + wait_micros_, .to = to});
  }
  void forget(int to) {
    std::erase_if(owed_, [&](const Owed& each) { return each.to == to; });
  }

  /// Returns the milliseconds until the next, or -1.
  int send_due() {
    for (; !owed_.empty() && owed_.front().due <= epoch_micros(); owed_.pop_front()) answer(owed_.front().to);
    return owed_.empty() ? -1
                         : static_cast<int>(std::max<std::int64_t>(owed_.front().due - epoch_micros(), 0) / 1000) + 1;
  }

 private:
  struct Owed {
    std::int64_t due;
    int to;
  };

  static void answer(int to) { put_all(to, "HTTP/1.1 204 No Content\r\n\r\n"); }

  std::int64_t wait_micros_;
  std::deque<Owed> owed_;
};

[[noreturn]] void serve_http(SharedTally& tally, std::uint16_t port, Answers answers) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  const int listener = checked_call(socket(AF_INET, SOCK_STREAM, 0), "socket");
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  checked_call(bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind");
  checked_call(listen(listener, SOMAXCONN), "listen");
  const int poller = checked_call(epoll_create1(0), "epoll_create1");
  const auto watch = [&](int fd) {
    epoll_event event{.events = EPOLLIN, .data = {.fd = fd}};
    epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event);
  };
  watch(listener);
  put_all(STDOUT_FILENO, "listening\n");
  std::map<int, std::string> pending;
  for (std::array<epoll_event, 256> events{};;) {
    for (int ready = epoll_wait(poller, events.data(), events.size(), answers.send_due()); ready-- > 0;) {
      const int fd = events.at(ready).data.fd;
      if (fd == listener) {
        watch(accept(listener, nullptr, nullptr));
      } else if (!read_more(fd, pending[fd])) {
        pending.erase(fd);
        answers.forget(fd);
        close(fd);
      } else if (take_request(tally, pending[fd], "\r\n\r\n", "Content-Length: ", 0)) {
        answers.owe(fd);
      }
    }
  }
}

void run_sink(const Arguments& arguments) {
  const int file = checked_call(open(arguments.text("tally").c_str(), O_RDWR), "open");
  checked_call(ftruncate(file, sizeof(SharedTally)), "ftruncate");
  void* memory = mmap(nullptr, sizeof(SharedTally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  checked_call(memory == MAP_FAILED ? -1 : 0, "mmap");
  auto& tally = *static_cast<SharedTally*>(memory);
  const auto port = static_cast<std::uint16_t>(arguments.number("port", "0"));
  if (port != 0) serve_http(tally, port, Answers(arguments.number("wait_ms", "0") * 1000));
  serve_as_child(tally);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_driver(argc, argv, bench::run_sink); }

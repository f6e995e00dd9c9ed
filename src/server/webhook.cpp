#include "server/webhook.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/hmac.h>

#include <array>
#include <ranges>

#include "app/text.hpp"
#include "app/units.hpp"
#include "app/value.hpp"
#include "cases/desk.hpp"

namespace lazaret::server {

struct WebhookBody {
  std::int64_t version = 1;
  std::string id{};
  std::string cluster{};
  std::string text{};
  std::vector<watch::Alert> alerts{};
};

namespace {

using namespace std::chrono_literals;

constexpr std::size_t kAlertsInANotice = 100;
constexpr std::size_t kNoticesQueued = 1000;

std::string signature_of(const std::string& secret, const std::string& text) {
  std::array<unsigned char, 32> digest{};
  HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
       reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

/// Chat services show `text`, and take `<` in it for the start of a link or a mention.
std::string chat_text(std::span<const watch::Alert> alerts) {
  std::string text;
  for (const watch::Alert& alert : alerts) {
    text += fmt::format("{}[{}] ", text.empty() ? "" : "\n", alert.status);
    for (const char letter : app::printable(alert.summary)) {
      const auto special = std::string_view("&<>").find(letter);
      text += special == std::string_view::npos ? std::string(1, letter)
                                                : std::to_array({"&amp;", "&lt;", "&gt;"}).at(special);
    }
  }
  return text;
}

}  // namespace

Webhook::Webhook(http::Url url, std::string secret, Log log)
    : url_(std::move(url)),
      secret_(std::move(secret)),
      log_(std::move(log)),
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

void Webhook::send(const std::string& cluster, std::span<const watch::Alert> alerts) {
  const std::scoped_lock lock(mutex_);
  for (const auto some : alerts | std::views::chunk(kAlertsInANotice)) {
    WebhookBody body{.id = cases::random_id(), .cluster = cluster, .alerts = some | std::ranges::to<std::vector>()};
    body.text = chat_text(body.alerts);
    app::append_json(queue_.emplace_back(body.id, "").body, app::to_value(body));
  }
  for (; queue_.size() > kNoticesQueued; ++dropped_) queue_.pop_front();
  queued_.notify_one();
}

bool Webhook::deliver(const Notice& notice, bool first_try) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(now()).time_since_epoch().count();
  const auto signature =
      fmt::format("t={},v1={}", seconds, signature_of(secret_, fmt::format("{}.{}", seconds, notice.body)));
  const auto status = http::post_json(
      url_, {{"Lazaret-Delivery", notice.id}, {"Lazaret-Signature", signature}, {"User-Agent", "lazaret"}},
      notice.body);
  const int code = status.value_or(0);
  if (code / 100 == 2) {
    if (!first_try) log_(LogLevel::info, fmt::format("the webhook at {} takes alerts again", url_.origin));
    return true;
  }
  ++failures_;
  // One notice that is refused for its content must not hold up all later ones.
  const bool refused = code == 400 || code == 413 || code == 422;
  if (refused) ++dropped_;
  if (first_try || refused) {
    log_(LogLevel::warning, fmt::format("the webhook at {} failed: {}; {}", url_.origin,
                                        status ? fmt::format("HTTP {}", code) : status.error().message,
                                        refused ? "that notice is dropped" : "it is tried again until it answers"));
  }
  return refused;
}

/// After a stop it goes on until the queue is empty or a post fails.
void Webhook::work(const std::stop_token& stop) {
  constexpr Duration kFirstPause = 500ms;
  std::unique_lock lock(mutex_);
  while (queued_.wait(lock, stop, [&] { return !queue_.empty(); })) {
    const Notice notice = std::move(queue_.front());
    queue_.pop_front();
    for (Duration pause = kFirstPause;; pause = std::min<Duration>(2 * pause, 1min)) {
      lock.unlock();
      const bool done = deliver(notice, pause == kFirstPause);
      lock.lock();
      if (done) break;
      if (stop.stop_requested())
        return log_(LogLevel::warning, fmt::format("{} notice(s) never reached {}", queue_.size() + 1, url_.origin));
      queued_.wait_for(lock, stop, pause, [] { return false; });
    }
  }
}

}  // namespace lazaret::server

#pragma once

#include "server/access/quota.hpp"
#include "server/api/jobs.hpp"
#include "server/api/memo.hpp"

namespace lazaret::api {

/// Everything under `/api/v1`, as docs/openapi.yaml has it. Any thread may use it.
class Api {
 public:
  explicit Api(Grounds grounds);

  [[nodiscard]] http::Response answer(const http::Request& request);

  /// The writes that no request should wait for. Call it often.
  [[nodiscard]] Result<> tidy(const cases::Desk& desk);

 private:
  [[nodiscard]] Result<Reply> serve(Call& call, const http::Request& request);
  [[nodiscard]] Result<const Route*> find_route(Call& call, const http::Request& request) const;
  [[nodiscard]] Result<> identify(Call& call, const http::Request& request);
  [[nodiscard]] Result<> borrow_desk(Call& call);
  void note_denial(const Call& call, const http::Request& request, access::Problem& problem);

  Grounds grounds_;
  std::vector<Route> routes_;
  access::Quota requests_;
  access::Quota denials_{60, std::chrono::minutes(1)};
  std::mutex mutex_;
  std::map<std::string, Time> uses_;  ///< Of tokens, since they were last written down.
  Time uses_written_at_{};
  Memo memo_;
  Jobs jobs_;
};

/// Servers of different stores on one host have different cookies, since a cookie takes no notice of ports.
[[nodiscard]] std::string cookie_name(const cases::Desk& desk);

}  // namespace lazaret::api

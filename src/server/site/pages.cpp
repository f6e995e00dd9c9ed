#include "server/site/pages.hpp"

#include "console/files.hpp"

namespace lazaret::server {
namespace {

http::Response console_page(const access::Gate& gate, const http::Request& request) {
  if (const auto problem = gate.check_way(request))
    return {.status = status_of(problem->code), .body = problem->message + '\n'};
  const console::File* file =
      request.method == "GET" || request.method == "HEAD" ? console::find(request.path) : nullptr;
  if (file == nullptr) return {.status = 404, .body = "not found\n"};
  return {.content_type = std::string(file->type),
          .body = std::string(file->bytes),
          .headers = {{"Cache-Control",
                       file->path.starts_with("/assets/") ? "public, max-age=31536000, immutable" : "no-cache"}}};
}

}  // namespace

http::Response answer_request(api::Api& api, const access::Gate& gate, const http::Request& request) {
  auto response = request.path.starts_with("/api/") ? api.answer(request) : console_page(gate, request);
  if (!response.headers.contains("Cache-Control")) response.headers.emplace("Cache-Control", "no-store");
  response.headers.insert({
      {"Content-Security-Policy",
       "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; connect-src "
       "'self'; "
       "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
      {"Cross-Origin-Opener-Policy", "same-origin"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"Referrer-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"},
      {"X-Frame-Options", "DENY"},
  });
  return response;
}

}  // namespace lazaret::server

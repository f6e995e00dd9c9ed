#include "format/exposition.hpp"
#include "server/http/http.hpp"

namespace lazaret {

http::Routes http::probe_routes(std::function<std::string()> metrics, std::function<bool()> healthy) {
  Routes routes;
  routes["/metrics"] = [metrics = std::move(metrics)] {
    return Response{.content_type = format::Exposition::kContentType, .body = metrics()};
  };
  routes["/healthz"] = [healthy = std::move(healthy)] {
    return healthy() ? Response{.body = "ok\n"} : Response{.status = 503, .body = "the loop has stopped\n"};
  };
  return routes;
}

Result<std::unique_ptr<Listener>> serve_metrics(const Consumer& consumer, std::string_view address) {
  return http::listen(address,
                      http::probe_routes([&] { return consumer.metrics(); }, [&] { return consumer.healthy(); }));
}

}  // namespace lazaret

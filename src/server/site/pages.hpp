#pragma once

#include "server/api/api.hpp"

namespace lazaret::server {

/// Answers with the API or with a file of the console, and with the headers that make a browser guard either.
[[nodiscard]] http::Response answer_request(api::Api& api, const access::Gate& gate, const http::Request& request);

}  // namespace lazaret::server

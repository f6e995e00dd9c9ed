#pragma once

#include "server/api/call.hpp"

namespace lazaret::api {

/// Reads a GET's query or a POST's body into the call's settings and words, and checks that its person may give them.
[[nodiscard]] Result<> take_parameters(Call& call, const Route& route, const http::Request& request);

/// Whether the route takes this option and it is given.
[[nodiscard]] bool is_given(const Call& call, std::string_view option);

}  // namespace lazaret::api

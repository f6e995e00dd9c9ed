#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lazaret/options.hpp"
#include "rocketmq/wire/frame.hpp"

namespace lazaret::rocketmq {

/// How to reach a cluster.
struct Access {
  std::vector<std::string> name_servers{};
  Credentials credentials{};
  bool tls = false;
  bool verify_host = true;  ///< The certificate's chain is always verified.
  std::string ca_file{};    ///< Empty: the system's.
  std::string cert_file{};
  std::string key_file{};
  Duration timeout = std::chrono::seconds(10);
};

/// `name_servers` are separated by commas or semicolons. docs/rocketmq.md lists the properties; any other is refused.
[[nodiscard]] Result<Access> access_from(std::string_view name_servers, const Properties& properties);

}  // namespace lazaret::rocketmq

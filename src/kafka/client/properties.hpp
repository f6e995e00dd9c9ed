#pragma once

#include <cstdint>
#include <string>

#include "kafka/client/handles.hpp"
#include "lazaret/options.hpp"

namespace lazaret::kafka {

enum class Role : std::uint8_t { consumer, producer };

/// What a client is built from. Of `defaults`, `user` and `forced`, the later wins.
///
/// Every producer is idempotent with `acks=all`. Every consumer checks CRCs, reports the end of a partition, and
/// neither commits nor resets an offset by itself. No client creates a topic by naming it.
struct ClientSpec {
  Role role = Role::consumer;
  std::string brokers{};  ///< Empty: the user's `bootstrap.servers`.
  Properties user{};      ///< Those that belong to the other role are left out.
  Properties defaults{};
  Properties forced{};  ///< An empty value leaves the property unset, whatever the user gave.
  Log log{};
};

/// Refuses, by name, a property that librdkafka does not accept or that would break a promise.
[[nodiscard]] Result<> check_properties(const Properties& user);

[[nodiscard]] Result<ConfHandle> make_conf(const ClientSpec& spec);

/// `text` with the values of passwords and keys among `user` blanked out.
[[nodiscard]] std::string without_secrets(std::string text, const Properties& user);

}  // namespace lazaret::kafka

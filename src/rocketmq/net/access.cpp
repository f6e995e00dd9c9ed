#include "rocketmq/net/access.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>

#include "core/try.hpp"

namespace lazaret::rocketmq {
namespace {

Result<std::vector<std::string>> name_servers_from(std::string_view list) {
  constexpr std::string_view kUsualPort = ":9876";
  std::vector<std::string> addresses;
  boost::split(addresses, list, boost::is_any_of(",; \t"));
  std::erase(addresses, "");
  if (addresses.empty()) return fail("no name server is named", Error::Kind::usage);
  for (auto& address : addresses) {
    if (!address.contains(':') || address.ends_with(']')) address += kUsualPort;
    if (address.contains('/') || !format::number_from<std::uint16_t>(address.substr(address.rfind(':') + 1))) {
      return fail(fmt::format("the name server {:?} is not HOST:PORT", address), Error::Kind::usage);
    }
  }
  return addresses;
}

Result<> apply_property(Access& access, const std::string& name, const std::string& value) {
  // So that RocketMQ's `accessKey` and Spring's `access-key` work too.
  std::string plain = boost::to_lower_copy(name);
  std::erase_if(plain, boost::is_any_of("._-"));
  const auto word = boost::to_lower_copy(value);
  const auto refuse = [&](std::string_view allowed) {
    return fail(fmt::format("the property {} is {:?}, and must be {}", name, value, allowed), Error::Kind::usage);
  };
  const std::map<std::string_view, std::string*> texts{
      {"accesskey", &access.credentials.access_key},         {"secretkey", &access.credentials.secret_key},
      {"securitytoken", &access.credentials.security_token}, {"sslcalocation", &access.ca_file},
      {"sslcertificatelocation", &access.cert_file},         {"sslkeylocation", &access.key_file}};
  if (const auto text = texts.find(plain); text != texts.end()) {
    *text->second = value;
  } else if (plain == "securityprotocol") {
    if (word != "ssl" && word != "plaintext") return refuse("ssl or plaintext");
    access.tls = word == "ssl";
  } else if (plain == "sslendpointidentificationalgorithm") {
    if (word != "https" && word != "none") return refuse("https or none");
    access.verify_host = word == "https";
  } else if (plain == "requesttimeoutms") {
    const auto ms = format::number_from<std::int32_t>(value);
    if (ms.value_or(0) < 100) return refuse("a number from 100 up");
    access.timeout = std::chrono::milliseconds(ms.value_or(0));
  } else {
    return fail(fmt::format("{:?} is not a RocketMQ property. Those are access.key, secret.key, security.token, "
                            "security.protocol, ssl.ca.location, ssl.certificate.location, ssl.key.location, "
                            "ssl.endpoint.identification.algorithm and request.timeout.ms",
                            name),
                Error::Kind::usage);
  }
  return {};
}

}  // namespace

Result<Access> access_from(std::string_view name_servers, const Properties& properties) {
  Access access;
  LAZARET_ASSIGN(access.name_servers, name_servers_from(name_servers));
  for (const auto& [name, value] : properties) LAZARET_TRY(apply_property(access, name, value));
  if (access.credentials.access_key.empty() != access.credentials.secret_key.empty()) {
    return fail("access.key and secret.key go together", Error::Kind::usage);
  }
  if (!access.tls && !(access.ca_file.empty() && access.cert_file.empty())) {
    return fail("certificates are named, but TLS is off. Add security.protocol=ssl", Error::Kind::usage);
  }
  return access;
}

}  // namespace lazaret::rocketmq

// Java's SASL settings under librdkafka's names.

#include <fmt/format.h>

#include <initializer_list>
#include <utility>

#include "core/try.hpp"
#include "format/words.hpp"
#include "kafka/properties/draft.hpp"

namespace lazaret::kafka {
namespace {

void copy_login_options(const LoginModule& login, std::initializer_list<std::pair<const char*, const char*>> names,
                        Properties& out) {
  for (const auto& [java, ours] : names) {
    if (login.options.contains(java)) out[ours] = login.options.at(java);
  }
}

Result<> translate_password_login(const LoginModule& login, Properties& out) {
  if (login.options.contains("tokenauth") && format::lower(login.options.at("tokenauth")) == "true") {
    return fail("delegation tokens are not supported; use a SCRAM user");
  }
  if (!login.options.contains("username") || !login.options.contains("password")) {
    return fail("it needs both username and password");
  }
  copy_login_options(login, {{"username", "sasl.username"}, {"password", "sasl.password"}}, out);
  return {};
}

void translate_kerberos_login(const LoginModule& login, Properties& out) {
  copy_login_options(login,
                     {{"keyTab", "sasl.kerberos.keytab"},
                      {"principal", "sasl.kerberos.principal"},
                      {"serviceName", "sasl.kerberos.service.name"}},
                     out);
  // Without a keytab the ticket cache is all there is, and kinit must not be run.
  if (!login.options.contains("keyTab")) out["sasl.kerberos.min.time.before.relogin"] = "0";
}

void translate_oauth_login(const LoginModule& login, Properties& out) {
  constexpr std::string_view kExtension = "extension_";
  copy_login_options(login,
                     {{"clientId", "sasl.oauthbearer.client.id"},
                      {"clientSecret", "sasl.oauthbearer.client.secret"},
                      {"scope", "sasl.oauthbearer.scope"}},
                     out);
  out["sasl.oauthbearer.method"] = "oidc";
  for (const auto& [name, value] : login.options) {
    if (!name.starts_with(kExtension)) continue;
    auto& extensions = out["sasl.oauthbearer.extensions"];
    extensions += fmt::format("{}{}={}", extensions.empty() ? "" : ",", name.substr(kExtension.size()), value);
  }
}

std::string only_java_runs(std::string_view java_class) {
  return fmt::format(
      "{} is Java code, which Lazaret cannot run. PLAIN, SCRAM, Kerberos, OAuth client credentials "
      "and TLS certificates work",
      java_class);
}

Result<> translate_jaas(std::string_view text, Properties& out) {
  LAZARET_ASSIGN(const auto login, parse_jaas(text));
  const auto& name = login.name;
  if (name.ends_with(".PlainLoginModule") || name.ends_with(".ScramLoginModule"))
    return translate_password_login(login, out);
  if (name.ends_with(".Krb5LoginModule")) {
    translate_kerberos_login(login, out);
  } else if (name.ends_with(".OAuthBearerLoginModule")) {
    translate_oauth_login(login, out);
  } else {
    return fail(only_java_runs(name));
  }
  return {};
}

}  // namespace

Result<> translate_login(Draft& draft) {
  for (const auto* name : {"sasl.login.callback.handler.class", "sasl.client.callback.handler.class",
                           "sasl.login.class", "ssl.engine.factory.class", "security.providers"}) {
    const auto line = draft.take(name);
    if (!line || line->value.empty()) continue;
    // librdkafka has Kafka's own OAuth handler built in.
    if (line->value.starts_with("org.apache.kafka.") && line->value.ends_with(".OAuthBearerLoginCallbackHandler"))
      continue;
    return draft.refuse(*line, only_java_runs(line->value));
  }
  const auto line = draft.take("sasl.jaas.config");
  if (!line || line->value.empty()) return {};
  if (const auto done = translate_jaas(line->value, draft.out); !done) return draft.refuse(*line, done.error().message);
  return {};
}

}  // namespace lazaret::kafka

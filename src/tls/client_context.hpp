#pragma once

#include <fmt/format.h>

#include <boost/asio/ip/address.hpp>
#include <boost/asio/ssl/context.hpp>
#include <optional>
#include <string>

#include "lazaret/error.hpp"

namespace lazaret::tls {

/// In PEM.
struct Files {
  std::string ca_file{};  ///< Empty: the system's authorities.
  std::string cert_file{};
  std::string key_file{};  ///< Empty: in `cert_file`.
};

/// TLS 1.2 or later, with the server's chain verified. Each connection has to `name_server`.
[[nodiscard]] inline Result<boost::asio::ssl::context> client_context(const Files& files) {
  boost::asio::ssl::context context(boost::asio::ssl::context::tls_client);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  context.set_verify_mode(boost::asio::ssl::verify_peer);
  context.set_password_callback([](auto, auto) { return std::string(); });  // Or OpenSSL would ask the terminal.
  boost::system::error_code error;
  const auto refuse = [&](std::string_view what, std::string_view file) {
    return fail(fmt::format("cannot read {} in PEM from {}: {}", what, file, error.message()), Error::Kind::usage);
  };
  if (files.ca_file.empty()) {
    // The OpenSSL that we ship with does not know where this system keeps its authorities.
    std::ignore = context.set_default_verify_paths(error);
    std::ignore = context.add_verify_path("/etc/ssl/certs", error);
    std::ignore = context.load_verify_file("/etc/pki/tls/cert.pem", error);
  } else if (context.load_verify_file(files.ca_file, error)) {
    return refuse("certificates", files.ca_file);
  }
  if (files.cert_file.empty()) return context;
  const auto& key_file = files.key_file.empty() ? files.cert_file : files.key_file;
  if (context.use_certificate_chain_file(files.cert_file, error)) return refuse("a certificate", files.cert_file);
  if (context.use_private_key_file(key_file, boost::asio::ssl::context::pem, error))
    return refuse("its unencrypted key", key_file);
  return context;
}

/// Tells the server which host is meant, unless that is an address, which TLS does not allow there. With `verify`,
/// its certificate has to name the host. Returns false for what cannot be a host's name.
[[nodiscard]] inline bool name_server(SSL* session, const std::string& host, bool verify = true) {
  boost::system::error_code no_address;
  std::ignore = boost::asio::ip::make_address(host, no_address);
  if (no_address) SSL_set_tlsext_host_name(session, host.c_str());  // NOLINT(cppcoreguidelines-pro-type-cstyle-cast)
  return !verify || SSL_set1_host(session, host.c_str()) == 1;
}

/// Why the server's certificate was refused in the handshake, if it was.
[[nodiscard]] inline std::optional<std::string> refusal_of(const SSL* session) {
  const auto verdict = SSL_get_verify_result(session);
  if (verdict == X509_V_OK) return std::nullopt;
  return fmt::format("its certificate is refused: {}", X509_verify_cert_error_string(verdict));
}

}  // namespace lazaret::tls

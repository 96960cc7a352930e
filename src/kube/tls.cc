#include "tls.h"

#include <vector>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace rebalancer::kube {
namespace {

std::shared_ptr<BIO> PemSource(const std::string& pem) {
  return {BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free};
}

// Without this OpenSSL would prompt on the terminal for an encrypted key.
int NoPassphrase(char*, int, int, void*) { return -1; }

std::vector<std::shared_ptr<X509>> ReadCertificates(const std::string& pem) {
  const auto source = PemSource(pem);
  std::vector<std::shared_ptr<X509>> certificates;
  while (X509* certificate = PEM_read_bio_X509(source.get(), nullptr, NoPassphrase, nullptr)) {
    certificates.emplace_back(certificate, X509_free);
  }
  ERR_clear_error();
  return certificates;
}

TlsContext NewTlsContext(const SSL_METHOD* method) {
  TlsContext context(SSL_CTX_new(method), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  return context;
}

Status UseCertificate(SSL_CTX* context, const std::string& certificate_pem,
                      const std::string& key_pem) {
  const auto chain = ReadCertificates(certificate_pem);
  if (chain.empty()) return absl::InvalidArgumentError("our own certificate is not in PEM form");
  const std::shared_ptr<EVP_PKEY> key(
      PEM_read_bio_PrivateKey(PemSource(key_pem).get(), nullptr, NoPassphrase, nullptr),
      EVP_PKEY_free);
  if (!key) return absl::InvalidArgumentError("our private key is not an unencrypted PEM key");
  if (SSL_CTX_use_cert_and_key(context, chain[0].get(), key.get(), nullptr, 1) != 1) {
    return absl::InvalidArgumentError("our private key is too weak, or not our certificate's key");
  }
  for (size_t i = 1; i < chain.size(); ++i) SSL_CTX_add1_chain_cert(context, chain[i].get());
  return absl::OkStatus();
}

Status TrustAuthorities(SSL_CTX* context, const std::string& ca_pem) {
  if (ca_pem.empty()) {
    SSL_CTX_set_default_verify_paths(context);
    return absl::OkStatus();
  }
  const auto authorities = ReadCertificates(ca_pem);
  if (authorities.empty()) {
    return absl::InvalidArgumentError("the certificate authority is not in PEM form");
  }
  for (const auto& authority : authorities) {
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get());
  }
  return absl::OkStatus();
}

}  // namespace

Result<TlsContext> MakeClientTlsContext(const TlsOptions& options, const std::string& server_name) {
  TlsContext context = NewTlsContext(TLS_client_method());
  if (!options.certificate_pem.empty() || !options.key_pem.empty()) {
    RETURN_IF_ERROR(UseCertificate(context.get(), options.certificate_pem, options.key_pem));
  }
  if (options.skip_verification) return context;

  RETURN_IF_ERROR(TrustAuthorities(context.get(), options.ca_pem));
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  X509_VERIFY_PARAM* checks = SSL_CTX_get0_param(context.get());
  // As in kubectl, an intermediate may be the trusted authority, and a common name is no host name.
  X509_VERIFY_PARAM_set_flags(checks, X509_V_FLAG_PARTIAL_CHAIN);
  X509_VERIFY_PARAM_set_hostflags(
      checks, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS | X509_CHECK_FLAG_NEVER_CHECK_SUBJECT);
  if (server_name.empty() ||
      (X509_VERIFY_PARAM_set1_ip_asc(checks, server_name.c_str()) != 1 &&
       X509_VERIFY_PARAM_set1_host(checks, server_name.data(), server_name.size()) != 1)) {
    return absl::InvalidArgumentError("the TLS server name is not a host name or an address");
  }
  return context;
}

Result<TlsContext> MakeServerTlsContext(const std::string& certificate_pem,
                                        const std::string& key_pem) {
  TlsContext context = NewTlsContext(TLS_server_method());
  RETURN_IF_ERROR(UseCertificate(context.get(), certificate_pem, key_pem));
  return context;
}

}  // namespace rebalancer::kube

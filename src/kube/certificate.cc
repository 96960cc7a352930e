#include "rebalancer/kube/certificate.h"

#include <memory>

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "rebalancer/base/file.h"

namespace rebalancer::kube {
namespace {

std::string CapturePem(const auto& write) {
  const std::shared_ptr<BIO> memory(BIO_new(BIO_s_mem()), BIO_free);
  write(memory.get());
  char* data = nullptr;
  const size_t size = BIO_get_mem_data(memory.get(), &data);
  return {data, size};
}

}  // namespace

Result<Certificate> MakeSelfSignedCertificate() {
  constexpr long kHour = 3600;
  const std::shared_ptr<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"),
                                      EVP_PKEY_free);
  const std::shared_ptr<X509> owner(X509_new(), X509_free);
  X509* certificate = owner.get();
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1);
  X509_gmtime_adj(X509_getm_notBefore(certificate), -kHour);
  X509_gmtime_adj(X509_getm_notAfter(certificate), kHour * 24 * 3650);
  X509_NAME* name = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("rebalancer"), -1, -1, 0);
  X509_set_issuer_name(certificate, name);
  const std::shared_ptr<X509_EXTENSION> hosts(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name,
                          "DNS:localhost,IP:127.0.0.1,IP:::1"),
      X509_EXTENSION_free);
  if (!key || !hosts || X509_add_ext(certificate, hosts.get(), -1) != 1 ||
      X509_set_pubkey(certificate, key.get()) != 1 ||
      X509_sign(certificate, key.get(), EVP_sha256()) == 0) {
    return absl::InternalError("OpenSSL could not make a certificate");
  }
  return Certificate{CapturePem([&](BIO* out) { PEM_write_bio_X509(out, certificate); }),
                     CapturePem([&](BIO* out) {
                       PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr,
                                                nullptr);
                     })};
}

Result<Certificate> ReadCertificate(const std::string& certificate_file,
                                    const std::string& key_file) {
  constexpr size_t kMaxPemBytes = size_t{1} << 20;
  Certificate certificate;
  ASSIGN_OR_RETURN(certificate.certificate_pem, ReadFile(certificate_file, kMaxPemBytes));
  ASSIGN_OR_RETURN(certificate.key_pem, ReadFile(key_file, kMaxPemBytes));
  return certificate;
}

}  // namespace rebalancer::kube

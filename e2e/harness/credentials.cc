#include "harness/credentials.h"

#include <vector>

#include "harness/files.h"
#include "harness/json.h"
#include "harness/process.h"

namespace rebalancer::e2e {
namespace {

Certificate NewCertificate(std::vector<std::string> arguments) {
  Certificate made = {.certificate = ScratchPath("tls.crt"), .key = ScratchPath("tls.key")};
  arguments.insert(arguments.begin(), {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                                       "ec_paramgen_curve:prime256v1", "-nodes", "-days", "7",
                                       "-keyout", made.key, "-out", made.certificate});
  RunTool(std::move(arguments));
  return made;
}

}  // namespace

Certificate NewAuthority(const std::string& name) {
  return NewCertificate({"-subj", "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1"});
}

Certificate NewClientCertificate(const Certificate& authority, const std::string& subject) {
  return NewCertificate({"-subj", subject, "-CA", authority.certificate, "-CAkey", authority.key,
                         "-addext", "extendedKeyUsage=clientAuth"});
}

std::string Access::Kubeconfig() const {
  Json user = Json::object();
  if (!token.empty()) user["token"] = token;
  if (!client.key.empty()) {
    user.update({{"client-certificate", client.certificate}, {"client-key", client.key}});
  }
  Json config = {{"apiVersion", "v1"}, {"kind", "Config"}, {"current-context", "e2e"}};
  config["clusters"][0] = {{"name", "e2e"},
                           {"cluster", {{"server", server}, {"certificate-authority", authority}}}};
  config["users"][0] = {{"name", "e2e"}, {"user", user}};
  config["contexts"][0] = {{"name", "e2e"}, {"context", {{"cluster", "e2e"}, {"user", "e2e"}}}};
  return ScratchFile("kubeconfig", config.dump(2));
}

}  // namespace rebalancer::e2e

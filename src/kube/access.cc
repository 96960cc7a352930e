#include "rebalancer/kube/access.h"

#include <filesystem>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "kubeconfig.h"
#include "rebalancer/base/file.h"

namespace rebalancer::kube {
namespace {

constexpr size_t kMaxSecretBytes = size_t{4} << 20;

bool IsMissingFile(const std::string& path) {
  std::error_code error;
  return !std::filesystem::exists(path, error) && !error;
}

Result<Access> InClusterAccess(const AccessOptions& options) {
  const std::string& directory = options.service_account_directory;
  const std::string port = VariableOf(options.environment, "KUBERNETES_SERVICE_PORT");
  std::string host = VariableOf(options.environment, "KUBERNETES_SERVICE_HOST");
  if (host.find(':') != std::string::npos) host = "[" + host + "]";
  const Result<Url> url = ParseUrl("https://" + host + ":" + port);
  if (!url.ok()) return WithContext("KUBERNETES_SERVICE_HOST and _PORT", url.status());

  Access access{.in_cluster = true, .endpoint = {.url = *url}};
  access.token = {.file = directory + "/token", .where = directory + "/token"};
  ASSIGN_OR_RETURN(access.endpoint.tls.ca_pem, ReadFile(directory + "/ca.crt", kMaxSecretBytes));
  if (const Result<std::string> ns = Secret{.file = directory + "/namespace"}.Read(); ns.ok()) {
    access.ns = *ns;
  }
  return access;
}

Result<Access> ChooseAccess(const AccessOptions& options) {
  const Environment& environment = options.environment;
  if (!options.kubeconfig.empty()) return ReadKubeconfigs({options.kubeconfig}, options);

  std::vector<std::string> paths =
      absl::StrSplit(VariableOf(environment, "KUBECONFIG"), ':', absl::SkipEmpty());
  if (!paths.empty()) {
    std::erase_if(paths, IsMissingFile);
    // kubectl would try the service account next, but that may be another cluster than was meant.
    if (paths.empty()) return absl::NotFoundError("none of the files in KUBECONFIG exists");
    return ReadKubeconfigs(paths, options);
  }

  const bool in_pod = !VariableOf(environment, "KUBERNETES_SERVICE_HOST").empty();
  const bool has_account = in_pod && options.context.empty() &&
                           !IsMissingFile(options.service_account_directory + "/token");
  // As in kubectl, the file wins: a CI runner in one cluster is often set up to act on another.
  const std::string home_file = VariableOf(environment, "HOME") + "/.kube/config";
  if (!IsMissingFile(home_file)) {
    Result<Access> access = ReadKubeconfigs({home_file}, options);
    if (!has_account || !absl::IsNotFound(access.status())) return access;
  }
  if (has_account) return InClusterAccess(options);
  return absl::NotFoundError(
      std::string("found no cluster: pass --kubeconfig, set KUBECONFIG or create ~/.kube/config") +
      (in_pod ? ", or mount a service account token in this pod" : ""));
}

}  // namespace

Result<std::string> Secret::Read() const {
  if (file.empty()) return value;
  Result<std::string> content = ReadFile(file, kMaxSecretBytes);
  if (content.ok()) absl::StripAsciiWhitespace(&*content);
  if (content.ok() && !content->empty()) return content;
  if (!value.empty()) return value;
  if (content.ok()) return absl::InvalidArgumentError(where + ": the file is empty");
  return absl::InvalidArgumentError(
      where + ": " + absl::StrReplaceAll(content.status().message(), {{file, "the file"}}));
}

Result<Access> FindAccess(const AccessOptions& options) {
  ASSIGN_OR_RETURN(Access access, ChooseAccess(options));
  if (!access.endpoint.proxy) {
    ASSIGN_OR_RETURN(access.endpoint.proxy, ProxyFor(access.endpoint.url, options.environment));
  }

  const Impersonation& asked = options.impersonation;
  Impersonation& as = access.impersonation;
  if (!asked.user.empty()) as.user = asked.user;
  if (!asked.uid.empty()) as.uid = asked.uid;
  if (!asked.groups.empty()) as.groups = asked.groups;
  if (as.user.empty() && !(as.uid.empty() && as.groups.empty() && as.extra.empty())) {
    return absl::InvalidArgumentError("to impersonate a group or a uid, name a user too (--as)");
  }
  return access;
}

}  // namespace rebalancer::kube

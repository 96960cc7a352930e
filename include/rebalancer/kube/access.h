#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rebalancer/base/status.h"
#include "rebalancer/kube/environment.h"
#include "rebalancer/kube/http.h"

namespace rebalancer::kube {

// Given directly, or kept in a file that may be rotated. The file wins while it can be read.
struct Secret {
  std::string value;
  std::string file;
  std::string where;  // Names it in errors. A path is not shown: people paste keys in its place.

  bool IsSet() const { return !value.empty() || !file.empty(); }
  Result<std::string> Read() const;
};

// A program that prints an ExecCredential.
struct ExecPlugin {
  enum class Interaction : uint8_t { kNever, kIfAvailable, kAlways };

  std::string command;
  std::vector<std::string> args;
  Environment environment;  // Ours, with the kubeconfig's additions.
  std::string api_version;
  Interaction interaction = Interaction::kIfAvailable;
  std::string install_hint;
  std::string cluster_json;  // Empty unless the plugin wants to be told of the cluster.
  std::string where;
};

struct Impersonation {
  std::string user;
  std::string uid;
  std::vector<std::string> groups;
  NameValues extra;
};

// Where a cluster is, and how we prove who we are.
struct Access {
  std::string context;         // Empty in a cluster.
  std::string ns = "default";  // The context's namespace, or our pod's.
  bool in_cluster = false;
  bool compress = false;  // Over a fast link gzip costs the server more time than it saves.
  Endpoint endpoint;      // Without the client certificate.
  Secret token;
  Secret certificate;
  Secret key;
  std::string basic_auth;  // "user:password"
  std::optional<ExecPlugin> exec;
  Impersonation impersonation;
};

struct AccessOptions {
  std::string kubeconfig;       // --kubeconfig
  std::string context;          // --context
  Impersonation impersonation;  // --as, --as-uid, --as-group
  Environment environment = ProcessEnvironment();
  std::string service_account_directory = "/var/run/secrets/kubernetes.io/serviceaccount";
};

// Takes the first of: --kubeconfig, KUBECONFIG, the pod's service account, ~/.kube/config. It only
// reads files: no plugin runs and nothing is contacted.
Result<Access> FindAccess(const AccessOptions& options);

}  // namespace rebalancer::kube

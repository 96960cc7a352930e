#include "harness/control_plane.h"

#include <random>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/files.h"
#include "harness/objects.h"

namespace rebalancer::e2e {
namespace {

constexpr const char* kControllers =
    "deployment,replicaset,replicationcontroller,statefulset,daemonset,job,disruption,"
    "garbagecollector,persistentvolume-binder";

constexpr const char* kDefaultSchedulerConfig = R"(
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
)";

std::string RandomToken() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

// Trades memory for CPU, which tests are shorter of.
Command GoCommand(std::vector<std::string> argv) {
  return {.argv = std::move(argv), .environment = {{"GOGC", "300"}, {"GOMEMLIMIT", "8GiB"}}};
}

}  // namespace

ControlPlane::ControlPlane(const ControlPlaneOptions& options)
    : harness_token_(RandomToken()),
      product_token_(RandomToken()),
      api_({.url = *kube::ParseUrl(TokenAccess().server),
            .tls = {.ca_pem = ReadFile(certificate_.certificate)}},
           harness_token_) {
  if (options.fill) options.fill(etcd_);
  StartApiServer(options);
  if (options.controllers_and_scheduler) StartControllersAndScheduler(options);
}

void ControlPlane::StartApiServer(const ControlPlaneOptions& options) {
  const std::string tokens =
      fmt::format("{},harness,harness,system:masters\n{},rebalancer,rebalancer,system:masters\n",
                  harness_token_, product_token_);
  const Certificate signer = NewAuthority("service-accounts");
  std::vector<std::string> argv = {
      "kube-apiserver",
      "--etcd-servers=" + etcd_.url(),
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
      fmt::format("--secure-port={}", port_),
      "--permit-address-sharing",
      "--endpoint-reconciler-type=none",
      "--service-cluster-ip-range=10.96.0.0/16",
      "--tls-cert-file=" + certificate_.certificate,
      "--tls-private-key-file=" + certificate_.key,
      "--client-ca-file=" + client_authority_.certificate,
      "--token-auth-file=" + ScratchFile("tokens.csv", tokens),
      "--authorization-mode=RBAC",
      "--service-account-issuer=https://kubernetes.default.svc",
      "--service-account-key-file=" + signer.certificate,
      "--service-account-signing-key-file=" + signer.key,
      "--delete-collection-workers=8",
      "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
      "--disable-admission-plugins=StorageObjectInUseProtection"};
  for (const auto& flags : {audit_.ApiServerFlags(), options.api_server_flags}) {
    argv.insert(argv.end(), flags.begin(), flags.end());
  }
  api_server_.emplace(GoCommand(std::move(argv)));
  WaitForApiServer();
}

void ControlPlane::WaitForApiServer() {
  const auto ready = [&] {
    if (!api_server_->running()) {
      throw std::runtime_error("kube-apiserver exited:\n" + api_server_->err());
    }
    return api_.Try(kube::Method::kGet, "/readyz") == 200 &&
           api_.Try(kube::Method::kGet, "/api/v1/namespaces/default") == 200;
  };
  WaitUntil("kube-apiserver is ready", ready, 10min);
}

void ControlPlane::RestartApiServer() {
  api_server_->Restart();
  WaitForApiServer();
}

void ControlPlane::StartControllersAndScheduler(const ControlPlaneOptions& options) {
  const std::string kubeconfig = AccessWithToken(harness_token_).Kubeconfig();
  std::string controllers = kControllers;
  for (const std::string& name : options.more_controllers) controllers += "," + name;
  controller_manager_.emplace(
      GoCommand({"kube-controller-manager", "--kubeconfig=" + kubeconfig, "--leader-elect=false",
                 "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=1000",
                 "--pvclaimbinder-sync-period=1s", "--controllers=" + controllers}));

  const std::string config = fmt::format(
      "{}\nleaderElection: {{leaderElect: false}}\n"
      "clientConnection: {{kubeconfig: '{}', qps: 1000, burst: 1000}}\n",
      options.scheduler_config.empty() ? kDefaultSchedulerConfig : options.scheduler_config,
      kubeconfig);
  std::vector<std::string> argv = {"kube-scheduler", "--secure-port=0",
                                   "--config=" + ScratchFile("scheduler.yaml", config)};
  if (options.scheduler_log) argv.emplace_back("--vmodule=schedule_one=10");
  scheduler_.emplace(GoCommand(std::move(argv)));
}

Access ControlPlane::AccessWithToken(const std::string& token) const {
  return {.server = fmt::format("https://127.0.0.1:{}", port_),
          .authority = certificate_.certificate,
          .token = token};
}

Access ControlPlane::TokenAccess() const { return AccessWithToken(product_token_); }

Access ControlPlane::CertificateAccess() const {
  Access access = AccessWithToken("");
  access.client = NewClientCertificate(client_authority_, "/CN=rebalancer/O=system:masters");
  return access;
}

Access ControlPlane::ServiceAccountAccess(const std::string& name_space, const std::string& name) {
  const Json answer =
      api_.Post(CollectionPath("v1", "ServiceAccount", name_space) + "/" + name + "/token",
                Object("authentication.k8s.io/v1", "TokenRequest", name));
  return AccessWithToken(Field(answer, "/status/token"));
}

Access ControlPlane::AccessWithRules(const std::string& name, const Json& rules) {
  const std::string rbac = "rbac.authorization.k8s.io/v1";
  api_.Create(Object("v1", "ServiceAccount", name, {{"metadata", {{"namespace", "kube-system"}}}}));
  // The last rule is a marker, which shows when the authorizer has learnt of the role.
  const std::string marker = "/marker-" + RandomToken();
  Json role = Object(rbac, "ClusterRole", name, {{"rules", rules}});
  role["rules"].push_back({{"nonResourceURLs", {marker}}, {"verbs", {"get"}}});
  api_.Create(role);
  Json binding = Object(rbac, "ClusterRoleBinding", name);
  binding["roleRef"] = {{"kind", "ClusterRole"}, {"name", name}};
  binding["subjects"][0] = {
      {"kind", "ServiceAccount"}, {"namespace", "kube-system"}, {"name", name}};
  api_.Create(binding);

  Json review = Object("authorization.k8s.io/v1", "SubjectAccessReview", "");
  review["spec"] = {{"user", "system:serviceaccount:kube-system:" + name},
                    {"nonResourceAttributes", {{"path", marker}, {"verb", "get"}}}};
  WaitUntil("the role " + name + " applies", [&] {
    return Field<bool>(api_.Post("/apis/authorization.k8s.io/v1/subjectaccessreviews", review),
                       "/status/allowed");
  });
  return ServiceAccountAccess("kube-system", name);
}

}  // namespace rebalancer::e2e

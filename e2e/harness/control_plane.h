#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/api.h"
#include "harness/audit.h"
#include "harness/credentials.h"
#include "harness/etcd.h"
#include "harness/process.h"

namespace rebalancer::e2e {

struct ControlPlaneOptions {
  // A KubeSchedulerConfiguration in YAML, without clientConnection and leaderElection.
  std::string scheduler_config;
  // Makes the scheduler log each plugin's score for each node, to scheduler().err_path().
  bool scheduler_log = false;
  std::vector<std::string> api_server_flags;
  // Besides the workload, disruption, garbage and volume controllers. The node lifecycle
  // controller is left out, so that made-up nodes stay Ready.
  std::vector<std::string> more_controllers;
  // False starts etcd and the API server alone.
  bool controllers_and_scheduler = true;
  // Runs before the API server starts.
  std::function<void(const Etcd&)> fill;
};

// etcd, kube-apiserver, kube-controller-manager and kube-scheduler on free loopback ports.
class ControlPlane {
 public:
  explicit ControlPlane(const ControlPlaneOptions& options = {});

  // The harness's own client, which may do anything and is not audited.
  Api& api() { return api_; }
  AuditLog& audit() { return audit_; }

  // The audited user "rebalancer", who may do anything.
  Access TokenAccess() const;
  Access CertificateAccess() const;
  // A real token for a service account that exists.
  Access ServiceAccountAccess(const std::string& name_space, const std::string& name);
  // Creates a service account in kube-system that has just these ClusterRole rules.
  Access AccessWithRules(const std::string& name, const Json& rules);

  void RestartApiServer();  // Also after api_server().Kill(). Returns once it is ready.

  // The API server's own certificate, which every Access trusts; a proxy can serve it too.
  const Certificate& certificate() const { return certificate_; }
  int port() const { return port_; }
  Etcd& etcd() { return etcd_; }
  Process& api_server() { return *api_server_; }
  Process& controller_manager() { return controller_manager_.value(); }
  Process& scheduler() { return scheduler_.value(); }

 private:
  Access AccessWithToken(const std::string& token) const;
  void StartApiServer(const ControlPlaneOptions& options);
  void WaitForApiServer();
  void StartControllersAndScheduler(const ControlPlaneOptions& options);

  const int port_ = FreePort();
  const Certificate certificate_ = NewAuthority("kube-apiserver");
  const Certificate client_authority_ = NewAuthority("clients");
  const std::string harness_token_;
  const std::string product_token_;
  AuditLog audit_;
  Etcd etcd_;
  Api api_;
  std::optional<Process> api_server_;
  std::optional<Process> controller_manager_;
  std::optional<Process> scheduler_;
};

}  // namespace rebalancer::e2e

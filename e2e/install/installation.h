#pragma once

#include <string>
#include <vector>

#include "harness/fixture.h"
#include "install/container.h"

namespace rebalancer::e2e {

// The YAML of a directory under manifests/.
std::string Kustomized(const std::string& directory);
// The YAML of the chart, as the release "rebalancer".
std::string Charted(std::vector<std::string> flags = {},
                    const std::string& name_space = "kube-system");

// Three nodes, and a namespace that enforces the restricted Pod Security Standard.
class InstallTest : public ClusterTest {
 protected:
  void SetUp() override;
  void TearDown() override;

  void Restrict(const std::string& name_space);

  // Applies it with kubectl until the test ends, and waits until its roles are in force.
  void Apply(const std::string& yaml);
  // The objects as the API server would store them, by "KIND/NAME".
  Json Admitted(const std::string& yaml);

  // The pod that the controllers make of what was applied; a CronJob is triggered first.
  Container InstalledContainer();

  // Whether the installed service account may. `resource` is as in "deployments.apps".
  bool May(const std::string& verb, const std::string& resource, const std::string& name = "",
           const std::string& name_space = "kube-system");

  // "VERB RESOURCE" of each request that RBAC has refused.
  std::vector<std::string> Refused();

  std::string Kubectl(std::vector<std::string> arguments);

 private:
  std::vector<std::string> applied_;
  Json workload_;
};

}  // namespace rebalancer::e2e

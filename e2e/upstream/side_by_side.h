#pragma once

#include <cstdlib>
#include <stdexcept>

#include "harness/files.h"
#include "harness/fixture.h"

namespace rebalancer::e2e {

// Gives kubernetes-sigs/descheduler and the product the same cluster and policy.
class SideBySide : public ClusterTest {
 protected:
  // Returns its log.
  std::string RunUpstream() {
    const char* binary = std::getenv("UPSTREAM");
    if (binary == nullptr) throw std::runtime_error("set UPSTREAM to descheduler v0.36.0's binary");
    const Command command = {
        {binary, "--bind-address=127.0.0.1", "--secure-port=0", "--v=1",
         "--client-connection-qps=500", "--client-connection-burst=500",
         "--client-connection-kubeconfig=" + product().access->Kubeconfig(),
         "--policy-config-file=" + ScratchFile("policy.yaml", product().policy)}};
    const Outcome outcome = Process(command).Wait();
    if (outcome.exit_code != 0) throw std::runtime_error("upstream failed:\n" + outcome.err);
    return outcome.err;
  }

  void SetStatus(const PodState& pod, const Json& status) {
    cluster().api().Patch(pod.path() + "/status", {{"status", status}});
  }

  static Json NotReady(const std::string& phase, Json more = Json::object()) {
    more["phase"] = phase;
    more["conditions"] = {{{"type", "Ready"},
                           {"status", "False"},
                           {"reason", "ContainersNotReady"},
                           {"lastTransitionTime", FormatTime(Now() - 30min)}}};
    return more;
  }
};

}  // namespace rebalancer::e2e

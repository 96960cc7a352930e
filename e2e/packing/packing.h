#pragma once

#include <string>
#include <vector>

#include "harness/steered_fixture.h"

namespace rebalancer::e2e {

class Packing : public Steered {
 protected:
  void Use(const Plugin& strategy) {
    product().policy = Policy({{"DefaultEvictor", "{minReplicas: 1}"}, strategy}, kSteer);
  }

  // Waits until the scheduler has given up on all its pods.
  void AddPending(const Workload& workload, int replicas = 1) {
    cluster().Add(Workload(workload).Replicas(replicas));
    WaitUntil("it is unschedulable", [&] {
      return std::ranges::count_if(cluster().Pods(workload.name()), &PodState::unschedulable) ==
             replicas;
    });
  }

  std::vector<std::string> Fenced() {
    std::vector<std::string> names;
    for (const Json& node : cluster().api().List("/api/v1/nodes")) {
      if (Field<Json>(node, "/spec/taints").dump().find("/rebalancer") != std::string::npos)
        names.push_back(Field(node, "/metadata/name"));
    }
    return names;
  }
};

}  // namespace rebalancer::e2e

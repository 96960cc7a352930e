#include <utility>

#include "../plugins.h"

namespace rebalancer::scheduler {
namespace {

bool Collide(const cluster::HostPort& a, const cluster::HostPort& b, KubernetesVersion version) {
  if ((a.of_sidecar || b.of_sidecar) && !version.counts_sidecar_ports()) return false;
  const auto any_address = [](const api::ContainerPort& port) {
    return port.host_ip.empty() || port.host_ip == "0.0.0.0";
  };
  return a.port.host_port == b.port.host_port && a.port.protocol == b.port.protocol &&
         (any_address(a.port) || any_address(b.port) || a.port.host_ip == b.port.host_ip);
}

}  // namespace

void FilterNodePorts(const Cycle& cycle, Feasibility& feasibility) {
  cluster::NodeSet taken = cycle.NoNodes();
  for (const cluster::HostPort& wanted : cycle.spec.host_ports) {
    for (const cluster::Pod* resident : cycle.cluster.exclusive_users()) {
      for (const cluster::HostPort& used : resident->spec().host_ports) {
        if (Collide(wanted, used, cycle.version)) taken.Add(resident->node);
      }
    }
  }
  feasibility.Reject(std::move(taken), Rejection::kHostPort);
}

}  // namespace rebalancer::scheduler

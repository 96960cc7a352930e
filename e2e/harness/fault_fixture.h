#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/fixture.h"
#include "harness/proxy.h"

namespace rebalancer::e2e {

// Three nodes, with the product reaching them through a proxy.
class FaultTest : public ClusterTest {
 protected:
  void SetUp() override;

  Proxy& proxy() { return *proxy_; }

  // Three replicas on the first node, which two evictions spread.
  void Pile(const Workload& workload = Deployment("web"));
  void AwaitSpread(const std::string& workload = "web");
  // With that many evictions in all, and one at a time.
  void ExpectSpread(int evictions = 2, const std::string& workload = "web");

  // The API server's answer to each eviction, in order.
  std::vector<int> EvictionAnswers();
  PodState VictimOf(const ProxiedRequest& eviction);

  // `run` as a controller, with further flags. Returns after its first cycle.
  std::unique_ptr<Process> StartController(std::vector<std::string> flags = {});

 private:
  std::optional<Proxy> proxy_;
};

// For a copy whose Lease is to lapse within seconds.
std::vector<std::string> WithShortLease(std::vector<std::string> arguments);

// Those that it has logged the end of.
int CyclesOf(const Process& controller);
// Throws, with its log, if it exits first or hangs.
void AwaitCycles(const Process& controller, int more);
void AwaitLog(const Process& process, const std::string& text);

}  // namespace rebalancer::e2e

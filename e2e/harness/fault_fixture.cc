#include "harness/fault_fixture.h"

#include <stdexcept>

namespace rebalancer::e2e {
namespace {

void AwaitWhileRunning(const Process& process, const std::string& what,
                       const std::function<bool()>& condition) {
  Eventually([&] { return !process.running() || condition(); });
  if (!condition()) throw std::runtime_error("never saw " + what + " in:\n" + process.err());
}

}  // namespace

void FaultTest::SetUp() {
  cluster().AddNodes(3);
  cluster().kubelet().SetTiming("", {.ready_after = 200ms, .gone_after = 100ms});
  product().access = proxy_.emplace(cluster()).Through(cluster().TokenAccess());
}

void FaultTest::Pile(const Workload& workload) { cluster().Place(workload, {3, 0, 0}); }

void FaultTest::AwaitSpread(const std::string& workload) {
  WaitUntil(workload + " is spread", [&] {
    return cluster().PerNode(workload) == Counts{1, 1, 1};
  });
}

void FaultTest::ExpectSpread(int evictions, const std::string& workload) {
  cluster().Settle();
  EXPECT_EQ(cluster().PerNode(workload), (Counts{1, 1, 1}));
  EXPECT_EQ(cluster().Evictions(), evictions);
  EXPECT_EQ(cluster().kubelet().History().MostInFlight(workload), 1);
}

std::vector<int> FaultTest::EvictionAnswers() {
  std::vector<int> answers;
  for (const AuditedRequest& write : cluster().audit().Writes()) {
    if (write.resource == "pods/eviction") answers.push_back(write.status);
  }
  return answers;
}

PodState FaultTest::VictimOf(const ProxiedRequest& eviction) {
  return PodState::Of(cluster().api().Get(eviction.target.substr(0, eviction.target.rfind('/'))));
}

std::unique_ptr<Process> FaultTest::StartController(std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"run", "--descheduling-interval=200ms"});
  auto controller = std::make_unique<Process>(product().CommandFor(flags));
  AwaitCycles(*controller, 1);
  return controller;
}

std::vector<std::string> WithShortLease(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(),
                   {"--leader-elect-lease-duration=3s", "--leader-elect-renew-deadline=2500ms",
                    "--leader-elect-retry-period=300ms"});
  return arguments;
}

int CyclesOf(const Process& controller) {
  const std::string log = controller.err();
  int cycles = 0;
  for (size_t at = 0; (at = log.find("Cycle ended", at)) != std::string::npos; ++at) ++cycles;
  return cycles;
}

void AwaitCycles(const Process& controller, int more) {
  const int wanted = CyclesOf(controller) + more;
  AwaitWhileRunning(controller, "another cycle", [&] { return CyclesOf(controller) >= wanted; });
}

void AwaitLog(const Process& process, const std::string& text) {
  AwaitWhileRunning(process, text, [&] { return process.err().find(text) != std::string::npos; });
}

}  // namespace rebalancer::e2e

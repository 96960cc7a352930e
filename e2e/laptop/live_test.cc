#include <filesystem>
#include <iterator>
#include <sstream>

#include <fmt/format.h>

#include "errors/movable.h"
#include "laptop/offline.h"

namespace rebalancer::e2e {
namespace {

using Live = MovableTest;

int ListeningSockets(pid_t pid) {
  std::set<std::string> open;
  std::error_code closed;
  for (const auto& file : std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", pid)))
    open.insert(std::filesystem::read_symlink(file, closed));
  int listening = 0;
  std::istringstream table(RunTool({"cat", "/proc/net/tcp"}));
  for (std::string line; std::getline(table, line);) {
    std::istringstream row(line);
    const std::vector<std::string> cells(std::istream_iterator<std::string>(row), {});
    listening += cells.at(3) == "0A" && open.contains("socket:[" + cells.at(9) + "]");
  }
  return listening;
}

TEST_F(Live, ASingleRunOpensNoPortAndReportsWhenItIsStopped) {
  cluster().Place(Deployment("slow"), {4, 0});
  cluster().kubelet().SetTiming("slow", {.ready_after = kNever});
  Process process = product().Start({"run", "-l", "app=slow", "-o", "json"});
  WaitUntil("it evicts", [&] { return cluster().Evictions() == 1; });

  EXPECT_EQ(ListeningSockets(process.pid()), 0);
  const Outcome outcome = process.Stop();

  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(outcome.json()["moves"].size(), 1);
  EXPECT_EQ(cluster().Evictions(), 1);
}

TEST_F(Live, PlansAsAnotherUser) {
  const Outcome nobody = product().Call({"plan", "--as", "visitor"});
  const Json admin = product().Plan({"--as", "visitor", "--as-group", "system:masters"});

  EXPECT_EQ(nobody.exit_code, 1);
  EXPECT_THAT(nobody.err, HasSubstr("visitor"));
  EXPECT_EQ(admin["moves"].size(), 1);
}

TEST_F(Live, WhatIfAndExplainWriteNothing) {
  const Json plan = product().Plan({"--lose-node", "n1"});
  const Outcome explained = product().Call({"explain", "deployment", "default/web"});

  EXPECT_EQ(plan["whatIf"]["rescheduled"].size(), 2);
  EXPECT_THAT(explained.out, ContainsRegex("default/web +2 -> 1/1"));
  EXPECT_THAT(cluster().audit().Writes(), IsEmpty());
}

TEST_F(Live, RunMovesOnlyWhatIsInFocusAndSaysWhereItLanded) {
  cluster().Place(Deployment("other"), {2, 0});

  const Json run = product().Run({"-l", "app=web"});

  ASSERT_EQ(run["moves"].size(), 1);
  EXPECT_EQ(run["moves"][0]["landed"], "n2");
  EXPECT_EQ(run["moves"][0]["outcome"], "Gain");
  EXPECT_EQ(cluster().PerNode("other"), (Counts{2, 0}));
  EXPECT_THAT(product().Call({"run"}).out,
              ContainsRegex("default/other-[^\n]* n1 +n2 [^\n]* Gain"));
}

TEST_F(Live, WithNoCommandItRunsAndLogsAsUpstreamDoes) {
  EXPECT_EQ(product().Call({"--dry-run"}).exit_code, 0);
  EXPECT_THAT(cluster().audit().Writes(), IsEmpty());

  const Outcome outcome = product().Call({"--v=3", "--logging-format=json"});

  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "");
  Json log = Json::array();
  std::istringstream lines(outcome.err);
  for (std::string line; std::getline(lines, line);) log.push_back(Json::parse(line));
  const Json evicted = Where(log, "msg", "Evicted pod").at(0);
  EXPECT_THAT(cluster().audit().Evicted(), ElementsAre("default/" + Field(evicted, "/pod/name")));
  EXPECT_EQ(evicted["node"], "n1");
}

TEST_F(Live, ADryRunAtAnIntervalFollowsThePolicyAndTheCluster) {
  product().policy.clear();
  const std::string policy = ScratchFile("policy.yaml", CorePolicy());
  Process process = product().Start(
      {"--dry-run", "--descheduling-interval=100ms", "--policy-config-file", policy});
  const auto await_twice = [&](const std::string& moves) {
    for (int i = 0; i < 2; ++i) {
      const size_t seen = process.err().size();
      WaitUntil("a cycle has " + moves,
                [&] { return process.err().find(moves, seen) != std::string::npos; });
    }
  };

  await_twice("moves=1 ");
  WriteFile(policy, CorePolicy({}, "maxNoOfPodsToEvictTotal: 0"));
  await_twice("moves=0 ");
  WriteFile(policy, CorePolicy());
  await_twice("moves=1 ");
  cluster().Add(MaxUnavailable("web", 0));
  await_twice("moves=0 ");

  EXPECT_EQ(process.Stop().exit_code, 0);
}

TEST_F(Live, ADryRunAtAnIntervalAnswersProbesUntilItIsStopped) {
  const std::string port = std::to_string(FreePort());
  const Certificate served = NewAuthority("served");
  Process process = product().Start({"--dry-run", "--descheduling-interval=1s", "--secure-port",
                                     port, "--tls-cert-file", served.certificate,
                                     "--tls-private-key-file", served.key, "--disable-metrics"});
  const auto status_of = [&](const std::string& path) {
    return Shell(fmt::format(
                     "curl -s -o /dev/null -w %{{http_code}} --cacert {} https://127.0.0.1:{}{}",
                     served.certificate, port, path))
        .out;
  };

  WaitUntil("it has planned", [&] { return process.out().find("1 move") != std::string::npos; });

  EXPECT_EQ(ListeningSockets(process.pid()), 1);
  EXPECT_EQ(status_of("/healthz"), "200");
  EXPECT_EQ(status_of("/metrics"), "404");
  EXPECT_EQ(process.Stop().exit_code, 0);
  EXPECT_THAT(cluster().audit().Writes(), IsEmpty());
}

TEST_F(Live, LeaderElectionTakesUpstreamsLease) {
  Process process = product().Start({"--leader-elect=true", "--descheduling-interval=1h"});

  WaitUntil("it evicts", [&] { return cluster().Evictions() == 1; });

  const Json lease =
      cluster().api().Get("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/descheduler");
  EXPECT_EQ(lease["spec"]["leaseDurationSeconds"], 137);
  EXPECT_EQ(process.Stop().exit_code, 0);
}

}  // namespace
}  // namespace rebalancer::e2e

#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/policy.h"
#include "laptop/offline.h"

namespace rebalancer::e2e {
namespace {

TEST(Usage, NoArgumentsPrintsHelp) {
  const Outcome outcome = Product().Call({});

  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.out, HasSubstr("Usage: rebalancer COMMAND"));
  EXPECT_THAT(Product().Call({"plan", "--help"}).out, HasSubstr("--lose-zone"));
  EXPECT_THAT(Product().Call({"help", "run"}).out, Not(HasSubstr("--lose-zone")));
  EXPECT_THAT(Product().Call({"version"}).out, ContainsRegex("^rebalancer [0-9]+\\.[0-9]+"));
}

TEST(Usage, AMistakeIsOneLineThatNamesIt) {
  const std::string demo = "--snapshot=" + Demo();
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"plna"}, "did you mean plan?"},
      {{"run", "--dryrun"}, "did you mean --dry-run?"},
      {{"run", "--dry-run=perhaps"}, "not true or false"},
      {{"run", "--dry-run", "false"}, "does not take \"false\""},
      {{"run", "--namespace", "--dry-run"}, "--namespace needs a value"},
      {{"run", "--namespace="}, "empty"},
      {{"run", "-l", ""}, "empty"},
      {{"run", "--policy-config-file="}, "empty"},
      {{"run", "--lose-zone=a"}, "run does not take --lose-zone"},
      {{"run", "--timeout=5"}, "such as 90s"},
      {{"run", "--feature-gates=Other=true"}, "EvictionsInBackground"},
      {{"run", "--leader-elect", "--leader-elect-lease-duration=15s"}, "renew deadline"},
      {{"run", "--bind-address=localhost"}, "IP address"},
      {{"--v=3"}, "name a command"},
      {{"plan", "-o"}, "--output"},
      {{"plan", "-o", "xml"}, "table, json, yaml or html"},
      {{"plan", "-l", "a in b"}, "--selector"},
      {{"plan", demo, "--lose-zone=c"}, "it has: eu-west-1a, eu-west-1b, eu-west-1c"},
      {{"plan", demo, "--cordon=n9"}, "no node \"n9\""},
      {{"plan", demo, "--add-nodes=node-a1=99999"}, "from 1 to 5000"},
      {{"explain", "job", "a/b"}, "pod, deployment or statefulset"},
      {{"explain", "pod", "web"}, "NS/NAME"},
      {{"validate"}, "--policy-config-file"},
      {{"completion", "fish"}, "bash or zsh"},
  };
  for (const auto& [arguments, cause] : cases) {
    SCOPED_TRACE(testing::PrintToString(arguments));
    const Outcome outcome = Product().Call(arguments);
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1);
  }
}

TEST(Usage, ValidateNeedsNoCluster) {
  EXPECT_THAT(Product{.policy = CorePolicy()}.Call({"validate"}).out, HasSubstr("is valid."));
  EXPECT_EQ(Product{.policy = Policy({{"RemoveEverything"}})}.Call({"validate"}).exit_code, 2);
}

TEST(Usage, UpstreamsFlagsAreTakenInBothFormsAndIdleOnesSaySo) {
  const Product product = {.policy = CorePolicy()};
  const std::vector<std::vector<std::string>> forms = {
      {"--dry-run=True", "-v=0", "--client-connection-qps=5.5", "--enable-http2=false",
       "--leader-elect=false", "--feature-gates=EvictionsInBackground=true", "--kubeconfig="},
      {"--dry-run", "--v", "0", "--client-connection-qps", "5.5", "--enable-http2",
       "--descheduling-interval", "0s", "--logging-format", "text", "--vmodule", "run=3"}};
  for (std::vector<std::string> flags : forms) {
    flags.insert(flags.end(), {"--snapshot", Demo()});
    const Outcome outcome = product.Call(flags);
    EXPECT_EQ(outcome.out, product.Call({"plan", "--snapshot", Demo()}).out);
    EXPECT_EQ(outcome.err,
              "warning: --client-connection-qps is accepted but has no effect\n"
              "warning: --enable-http2 is accepted but has no effect\n");
  }
}

TEST(Usage, AFailureIsJsonWhereTheLogIs) {
  const Outcome outcome = Product().Call({"plan", "--logging-format=json", "--snapshot=none.json"});

  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(Field(Json::parse(outcome.err), "/msg"), HasSubstr("none.json"));
}

TEST(Shell, ItIsAKubectlPlugin) {
  const Outcome outcome =
      Shell(fmt::format("mkdir {0} && ln -s $REBALANCER {0}/kubectl-rebalance && PATH={0}:$PATH && "
                        "kubectl-rebalance plan --help && kubectl-rebalance plan --snapshot $DEMO",
                        ScratchPath("bin")));

  EXPECT_THAT(outcome.out, HasSubstr("Usage: kubectl rebalance plan"));
  EXPECT_THAT(outcome.out, HasSubstr("shop/orders"));
}

TEST(Shell, CompletesCommandsFlagsAndValues) {
  const auto completed = [](const std::string& words) {
    return Shell("source <($REBALANCER completion bash); COMP_WORDS=(rebalancer " + words +
                 "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _rebalancer; echo -n ${COMPREPLY[@]}")
        .out;
  };

  EXPECT_EQ(completed("ex"), "explain");
  EXPECT_EQ(completed("explain d"), "deployment");
  EXPECT_EQ(completed("plan --lose"), "--lose-zone --lose-node");
  EXPECT_EQ(completed("run --lose"), "");
  EXPECT_EQ(completed("plan -o j"), "json");
  EXPECT_EQ(completed("plan --output = h"), "html");
  const Outcome zsh = Shell(R"(zsh -fc 'autoload -U compinit; compinit -u -D
      source <($REBALANCER completion zsh); COMP_WORDS=(rebalancer plan --cord) COMP_CWORD=2
      echo $_comps[rebalancer] $(compgen -F _rebalancer)')");
  EXPECT_THAT(zsh.out, ContainsRegex("-F _rebalancer .*--cordon")) << zsh.err;
}

TEST(Shell, ATerminalGetsProgressAndColourUnlessNoColorIsSet) {
  const auto on_terminal = [](const std::string& variables) {
    return Shell(variables + " script -qec \"$REBALANCER plan --snapshot $DEMO\" /dev/null").out;
  };

  EXPECT_THAT(on_terminal("TERM=xterm"), HasSubstr("\x1b[32mshop/orders\x1b[0m"));
  EXPECT_THAT(on_terminal("TERM=xterm"), HasSubstr("Planning 49 pods on 11 nodes"));
  EXPECT_THAT(on_terminal("TERM=xterm NO_COLOR=1"), Not(HasSubstr("\x1b[0m")));
  EXPECT_THAT(on_terminal("TERM=dumb"), Not(HasSubstr("\x1b")));
  EXPECT_THAT(OutputOf({"plan"}), Not(HasSubstr("\x1b")));
}

TEST(Shell, ClusterTextCannotSteerATerminal) {
  const std::string snapshot = EditedDemo([](Json& items) {
    items.back()["clusterName"] = "\x1b[2Jprod";
    for (Json& item : items) {
      if (Field(item, "/metadata/name") == "pg-1") item["metadata"]["name"] = "pg\r\n1";
    }
  });

  const std::string table = OutputOf({"plan"}, snapshot);

  EXPECT_THAT(table, testing::StartsWith("\\u001b[2Jprod: "));
  EXPECT_THAT(table, HasSubstr("pg\\u000d\\u000a1"));
}

TEST(Shell, AReaderThatLeavesIsHarmlessButAFullDiskIsNot) {
  const Outcome left = Shell("$REBALANCER plan -o json --snapshot " + LargeSnapshot() + " | true");
  const Outcome full = Shell("$REBALANCER plan --snapshot $DEMO >/dev/full");

  EXPECT_EQ(left.exit_code, 0);
  EXPECT_EQ(left.err, "");
  EXPECT_EQ(full.exit_code, 1);
  EXPECT_THAT(full.err, HasSubstr("could not write"));
}

TEST(Shell, ASignalEndsAPlanThatWaitsForInput) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const std::string pipe = ScratchPath("pipe");
    ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    Process plan = Product().Start({"plan", "--snapshot", pipe});
    int writer = -1;
    WaitUntil("it reads",
              [&] { return (writer = open(pipe.c_str(), O_WRONLY | O_NONBLOCK)) >= 0; });

    plan.Signal(signal);
    const Outcome outcome = plan.Wait();
    close(writer);

    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_EQ(outcome.err, "error: interrupted\n");
  }
}

}  // namespace
}  // namespace rebalancer::e2e

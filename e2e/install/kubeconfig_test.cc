#include <filesystem>
#include <sstream>

#include <fmt/format.h>

#include "harness/files.h"
#include "harness/fixture.h"
#include "install/relay.h"

// Each case gives the same files, flags and variables to kubectl and to us.
namespace rebalancer::e2e {
namespace {

using testing::HasSubstr;

constexpr const char* kAlice = "system:serviceaccount:kube-system:alice";
constexpr const char* kBob = "system:serviceaccount:kube-system:bob";
constexpr const char* kCertificateUser = "rebalancer";
constexpr const char* kNobody = "(fails)";

class Kubeconfig : public ClusterTest {
 protected:
  void SetUp() override {
    cluster().AddNodes(1);
    const Json rules = Json::parse(R"([
      {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}])");
    alice_ = cluster().AccessWithRules("alice", rules).token;
    bob_ = cluster().AccessWithRules("bob", rules).token;
    const Access access = cluster().TokenAccess();
    server_ = {{"server", access.server}, {"certificate-authority", access.authority}};
  }

  // Writes a file under the test's directory, and returns its path.
  std::string Put(const std::string& relative, const std::string& text) {
    const std::filesystem::path path = directory_ / relative;
    std::filesystem::create_directories(path.parent_path());
    WriteFile(path, text);
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
  }

  // A kubeconfig whose cluster, user and current context all have that name.
  Json Config(const Json& user, const std::string& name = "main") const {
    Json config = {{"apiVersion", "v1"}, {"kind", "Config"}, {"current-context", name}};
    config["clusters"][0] = {{"name", name}, {"cluster", server_}};
    config["users"][0] = {{"name", name}, {"user", user}};
    config["contexts"][0] = {{"name", name}, {"context", {{"cluster", name}, {"user", name}}}};
    return config;
  }

  // Expects both programs to reach the cluster as the same user, and returns that, or kNobody.
  std::string Who(const std::vector<std::string>& flags = {}) {
    const std::string theirs = UserOf({"kubectl", "get", "--raw", "/api/v1/nodes"}, flags);
    std::string ours = UserOf(Product().CommandFor({"snapshot"}).argv, flags);
    EXPECT_EQ(ours, theirs) << errors_;
    return ours;
  }

  std::string WhoIs(const Json& user, std::vector<std::string> flags = {}) {
    flags.push_back("--kubeconfig=" + Put("config", Config(user).dump()));
    return Who(flags);
  }

  // A user whose plugin is this shell script; `reply` prints a credential with that status.
  Json PluginUser(const std::string& script, const std::string& version = "v1") {
    const std::string api = "client.authentication.k8s.io/" + version;
    Put("bin/plugin", fmt::format(R"(#!/bin/sh
reply() {{ printf '{{"apiVersion": "{}", "kind": "ExecCredential", "status": %s}}' "$1"; }}
{}
)",
                                  api, script));
    return {
        {"exec", {{"apiVersion", api}, {"command", "./bin/plugin"}, {"interactiveMode", "Never"}}}};
  }

  const std::filesystem::path directory_ = ScratchPath("kube");
  std::string alice_;
  std::string bob_;
  Json server_;
  std::map<std::string, std::string> environment_;
  std::string errors_;

 private:
  std::string UserOf(std::vector<std::string> argv, const std::vector<std::string>& flags) {
    argv.insert(argv.end(), flags.begin(), flags.end());
    cluster().audit().Clear();
    const Outcome outcome = Process({.argv = argv, .environment = environment_}).Wait();
    errors_ += outcome.err;
    EXPECT_THAT(outcome.out + outcome.err, testing::Not(HasSubstr(alice_)));
    if (outcome.exit_code != 0) return kNobody;
    EXPECT_THAT(outcome.out, HasSubstr("\"n1\""));
    std::string user;
    WaitUntil("the request is audited", [&] {
      for (const AuditedRequest& request : cluster().audit().Requests()) {
        if (request.resource == "nodes" && request.status == 200) user = request.user;
      }
      return !user.empty();
    });
    return user;
  }
};

TEST_F(Kubeconfig, TheFirstFileOfAListWins) {
  const std::string first = Put("first", Config({{"token", alice_}}).dump());
  const std::string second = Put("second", Config({{"token", bob_}}).dump());

  environment_["KUBECONFIG"] = fmt::format("{}:{}", first, second);
  EXPECT_EQ(Who(), kAlice);
  environment_["KUBECONFIG"] =
      fmt::format(":{0}.missing:{1}:{2}:{0}", first, Put("empty", ""), second);
  EXPECT_EQ(Who(), kBob);
  EXPECT_EQ(Who({"--kubeconfig", first}), kAlice);
}

TEST_F(Kubeconfig, AnEntryIsTakenWholeFromOneFile) {
  const std::string first = Put("first", Config({{"token", alice_}}).dump());
  const std::string second = Put("second", Config({{"token", bob_}, {"as", "nobody"}}).dump());

  environment_["KUBECONFIG"] = fmt::format("{}:{}", first, second);
  EXPECT_EQ(Who(), kAlice);
}

TEST_F(Kubeconfig, PathsStartFromTheFileThatNamesThem) {
  Put("clusters/pki/ca.pem", ReadFile(server_["certificate-authority"]));
  server_["certificate-authority"] = "pki/ca.pem";
  const Certificate client = cluster().CertificateAccess().client;
  Put("users/me.pem", ReadFile(client.certificate));
  Put("me.key", ReadFile(client.key));
  const Json config = Config({{"client-certificate", "./me.pem"}, {"client-key", "../me.key"}});
  const auto part = [&](const std::string& key) {
    return Put(key + "/config", Json{{key, config.at(key)}}.dump());
  };

  environment_["KUBECONFIG"] = fmt::format("{}:{}:{}:{}", part("users"), part("current-context"),
                                           part("clusters"), part("contexts"));
  EXPECT_EQ(Who(), kCertificateUser);
}

TEST_F(Kubeconfig, ReadsWhatKubectlWritesAtHome) {
  const Access access = cluster().CertificateAccess();
  Put(".kube/config",
      RunTool({"kubectl", "config", "view", "--flatten", "--kubeconfig", access.Kubeconfig()}));

  environment_["HOME"] = directory_;
  EXPECT_EQ(Who(), kCertificateUser);
}

TEST_F(Kubeconfig, TheContextFlagPicksAnother) {
  environment_["KUBECONFIG"] =
      fmt::format("{}:{}", Put("first", Config({{"token", alice_}}).dump()),
                  Put("second", Config({{"token", bob_}}, "arn:aws:eks:eu:1:cluster/b").dump()));

  EXPECT_EQ(Who(), kAlice);
  EXPECT_EQ(Who({"--context", "arn:aws:eks:eu:1:cluster/b"}), kBob);
  EXPECT_EQ(Who({"--context", "other"}), kNobody);
}

TEST_F(Kubeconfig, ATokenFileWinsOverAToken) {
  Put("token", alice_ + "\r\n");

  EXPECT_EQ(WhoIs({{"tokenFile", "token"}}), kAlice);
  EXPECT_EQ(WhoIs({{"tokenFile", "token"}, {"token", bob_}}), kAlice);
  EXPECT_EQ(WhoIs({{"tokenFile", "missing"}, {"token", bob_}}), kBob);
  EXPECT_EQ(WhoIs({{"tokenFile", "missing"}}), kNobody);
}

TEST_F(Kubeconfig, APluginGetsItsArgumentsVariablesAndCluster) {
  for (const char* version : {"v1", "v1beta1"}) {
    Json user =
        PluginUser(R"(echo "$KUBERNETES_EXEC_INFO" >>"$1"; reply "{\"token\": \"$T\"}")", version);
    const std::string seen = Put("seen by plugin", "");
    user["exec"].update({{"args", {seen}}, {"provideClusterInfo", true}});
    user["exec"]["env"][0] = {{"name", "T"}, {"value", alice_}};

    EXPECT_EQ(WhoIs(user), kAlice);
    std::istringstream lines(ReadFile(seen));
    Json from_kubectl;
    Json from_us;
    lines >> from_kubectl >> from_us;
    from_kubectl["spec"]["cluster"].erase("config");  // It is null.
    EXPECT_EQ(from_us, from_kubectl);
  }
}

TEST_F(Kubeconfig, APluginGivesACertificate) {
  const Certificate client = cluster().CertificateAccess().client;
  const Json status = {{"clientCertificateData", ReadFile(client.certificate)},
                       {"clientKeyData", ReadFile(client.key)}};

  EXPECT_EQ(WhoIs(PluginUser(fmt::format("reply '{}'", status.dump()))), kCertificateUser);
}

TEST_F(Kubeconfig, APluginRunsAgainOnlyWhenItsCredentialHasExpired) {
  const auto runs_with = [&](const char* expiry) {
    const std::string runs = Put("runs", "");
    const Json status = {{"token", alice_}, {"expirationTimestamp", expiry}};
    EXPECT_EQ(WhoIs(PluginUser(fmt::format("echo >>'{}'; reply '{}'", runs, status.dump()))),
              kAlice);
    return ReadFile(runs).size();
  };

  EXPECT_EQ(runs_with("2200-01-01T00:00:00Z"), 2);  // Once for each program.
  EXPECT_GT(runs_with("2000-01-01T00:00:00Z"), 3);
}

TEST_F(Kubeconfig, APluginThatFailsIsHeardAndNotNeededBesideAToken) {
  Json user = PluginUser("echo log in first >&2; exit 1");

  EXPECT_EQ(WhoIs(user), kNobody);
  EXPECT_THAT(errors_, testing::ContainsRegex("log in first.*log in first\n.*plugin failed"));
  user["token"] = bob_;
  EXPECT_EQ(WhoIs(user), kBob);
}

TEST_F(Kubeconfig, TheCertificateMustNameTheHostOrTheServerName) {
  server_["server"] = fmt::format("https://localhost:{}", cluster().port());
  EXPECT_EQ(WhoIs({{"token", alice_}}), kNobody);
  server_["tls-server-name"] = "127.0.0.1";
  EXPECT_EQ(WhoIs({{"token", alice_}}), kAlice);

  server_["server"] = cluster().TokenAccess().server;
  server_["tls-server-name"] = "other.invalid";
  EXPECT_EQ(WhoIs({{"token", alice_}}), kNobody);
  server_.erase("certificate-authority");
  server_["insecure-skip-tls-verify"] = true;
  EXPECT_EQ(WhoIs({{"token", alice_}}), kAlice);
}

TEST_F(Kubeconfig, TheServerMayHaveAPathPrefix) {
  const int port = FreePort();
  const std::string prefix = "/k8s/clusters/one";
  const Process gateway({.argv = {"kubectl", "proxy", "--address=127.0.0.1",
                                  fmt::format("--port={}", port), "--api-prefix=" + prefix,
                                  "--kubeconfig=" + Put("bob", Config({{"token", bob_}}).dump())}});
  WaitUntil("the gateway serves", [&] { return !gateway.out().empty() || !gateway.running(); });

  for (const char* end : {"", "/"}) {
    server_ = {{"server", fmt::format("http://127.0.0.1:{}{}{}", port, prefix, end)}};
    EXPECT_EQ(WhoIs(Json::object()), kBob);
  }
}

TEST_F(Kubeconfig, TheServerMayHaveAnIpv6Address) {
  const Relay relay("::1", cluster().port());
  if (relay.port() == 0) GTEST_SKIP() << "This machine has no IPv6 loopback.";
  server_["server"] = fmt::format("https://[::1]:{}", relay.port());
  server_["tls-server-name"] = "127.0.0.1";

  EXPECT_EQ(WhoIs({{"token", alice_}}), kAlice);
}

TEST_F(Kubeconfig, AProxyIsNamedInTheFileOrTheEnvironment) {
  Relay proxy("127.0.0.1", cluster().port());
  const std::string url = fmt::format("http://me:p%40ss@127.0.0.1:{}", proxy.port());
  const auto expect_tunnels_to = [&](const std::string& authority) {
    EXPECT_EQ(WhoIs({{"token", alice_}}), kAlice);
    const std::vector<std::string> connects = proxy.TakeConnects();
    EXPECT_GE(connects.size(), 2);
    EXPECT_THAT(connects, testing::Each(testing::AllOf(testing::StartsWith("CONNECT " + authority),
                                                       HasSubstr("Basic bWU6cEBzcw=="))));
  };

  server_["proxy-url"] = url;
  expect_tunnels_to(fmt::format("127.0.0.1:{} ", cluster().port()));

  server_.erase("proxy-url");
  environment_["HTTPS_PROXY"] = url;
  EXPECT_EQ(WhoIs({{"token", alice_}}), kAlice);
  EXPECT_THAT(proxy.TakeConnects(), testing::IsEmpty()) << "loopback is exempt";

  // Only the proxy sees this name.
  server_.update({{"server", "https://cluster.invalid"}, {"tls-server-name", "127.0.0.1"}});
  environment_["NO_PROXY"] = "other.invalid,10.0.0.0/8";
  expect_tunnels_to("cluster.invalid:443 ");
}

// The audit log names who authenticated, so these tell by the rights that apply.
TEST_F(Kubeconfig, ImpersonationComesFromFlagsOrTheFile) {
  Json admin = {{"token", cluster().TokenAccess().token}};

  EXPECT_EQ(WhoIs(admin, {"--as", "carol"}), kNobody);
  EXPECT_THAT(errors_, testing::ContainsRegex("carol.*\n.*carol"));
  EXPECT_NE(WhoIs(admin, {"--as", kAlice}), kNobody);
  EXPECT_NE(WhoIs(admin, {"--as", "carol", "--as-group", "system:masters"}), kNobody);
  admin["as"] = "carol";
  EXPECT_EQ(WhoIs(admin), kNobody);
  EXPECT_NE(WhoIs(admin, {"--as", kAlice}), kNobody);
  EXPECT_EQ(WhoIs({{"token", alice_}}, {"--as", kBob}), kNobody);
}

}  // namespace
}  // namespace rebalancer::e2e

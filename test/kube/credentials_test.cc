#include "rebalancer/kube/credentials.h"

#include <filesystem>
#include <fstream>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "rebalancer/base/file.h"

namespace rebalancer::kube {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

std::string KubeconfigText(std::string_view cluster, std::string_view user,
                           std::string_view context = "main") {
  return fmt::format(
      "current-context: {2}\n"
      "contexts: [{{name: {2}, context: {{cluster: c, user: u, namespace: shop}}}}]\n"
      "clusters: [{{name: c, cluster: {{{0}}}}}]\n"
      "users: [{{name: u, user: {{{1}}}}}]\n",
      cluster, user, context);
}

constexpr std::string_view kSomeServer = "server: 'https://api.invalid'";

class Kubeconfig : public testing::Test {
 protected:
  Kubeconfig() {
    directory_ = mkdtemp(directory_.data());
    options_.environment = {{"HOME", directory_}, {"PATH", "/usr/bin:/bin"}};
    options_.service_account_directory = directory_ + "/account";
  }
  ~Kubeconfig() override { std::filesystem::remove_all(directory_); }

  std::string Write(const std::string& name, std::string_view text) const {
    const std::filesystem::path path = directory_ + "/" + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
  }

  void Use(std::string_view cluster, std::string_view user) {
    options_.kubeconfig = Write("config", KubeconfigText(cluster, user));
  }

  void UsePlugin(const std::string& script, const std::string& cluster_extras = "") {
    Write("bin/login", "#!/bin/sh\ncd \"$HOME\"\n" + script);
    Use(std::string(kSomeServer) + cluster_extras,
        "exec: {apiVersion: client.authentication.k8s.io/v1, command: bin/login, args: [a b], "
        "env: [{name: X, value: z}], interactiveMode: Never, provideClusterInfo: true}");
  }

  static std::string PrintCredential(const std::string& status) {
    return "cat <<END\n{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"status\": {" +
           status + "}}\nEND\n";
  }

  std::string Host() const { return FindAccess(options_).value().endpoint.url.host; }
  static std::string Authorization(Credentials& credentials) {
    return credentials.Current({}).value().headers.at(0).second;
  }
  std::string Failure() const {
    const auto credentials = Credentials::Load(options_);
    return MessageOf(credentials.ok() ? (*credentials)->Current({}).status()
                                      : credentials.status());
  }

  std::string directory_ = testing::TempDir() + "kubeconfig-XXXXXX";
  AccessOptions options_;
};

TEST_F(Kubeconfig, FlagBeatsVariableBeatsHomeBeatsServiceAccount) {
  EXPECT_THAT(Failure(), HasSubstr("found no cluster"));

  options_.environment["KUBERNETES_SERVICE_HOST"] = "::1";
  options_.environment["KUBERNETES_SERVICE_PORT"] = "6443";
  Write("account/token", "t");
  Write("account/ca.crt", "ca");
  Write("account/namespace", "ops\n");
  EXPECT_EQ(Host(), "::1");
  EXPECT_EQ(FindAccess(options_)->ns, "ops");

  Write(".kube/config", "apiVersion: v1\nkind: Config\nclusters: null\n");
  EXPECT_EQ(Host(), "::1");
  Write(".kube/config", KubeconfigText("server: home.invalid", ""));
  EXPECT_EQ(Host(), "home.invalid");

  options_.environment["KUBECONFIG"] = directory_ + "/listed";
  EXPECT_THAT(Failure(), HasSubstr("none of the files in KUBECONFIG exists"));
  Write("listed", KubeconfigText("server: listed.invalid", ""));
  EXPECT_EQ(Host(), "listed.invalid");

  Use(kSomeServer, "");
  EXPECT_EQ(Host(), "api.invalid");
}

TEST_F(Kubeconfig, FirstFileWinsAndPathsStartFromTheFileThatHasThem) {
  Write("b/token", "from-b\n");
  options_.environment["KUBECONFIG"] = fmt::format(
      "{}::{}/missing:{}:{}", Write("empty", ""), directory_,
      Write("a/config", "clusters: [{name: c, cluster: {server: 'https://a.invalid/k8s/'}}]"),
      Write("b/config", KubeconfigText("server: b.invalid", "tokenFile: token")));
  const auto credentials = Credentials::Load(options_).value();
  EXPECT_EQ(credentials->access().endpoint.url.ToString(), "https://a.invalid:443/k8s");
  EXPECT_EQ(credentials->access().context, "main");
  EXPECT_EQ(credentials->access().ns, "shop");
  EXPECT_EQ(Authorization(*credentials), "Bearer from-b");

  options_.context = "other";
  EXPECT_THAT(Failure(), HasSubstr("no context \"other\""));
}

TEST_F(Kubeconfig, RereadsARotatedTokenOnceItIsRefused) {
  Write("token", "old");
  Use(kSomeServer, "tokenFile: token");
  const auto credentials = Credentials::Load(options_).value();
  const Identity old = credentials->Current({}).value();
  Write("token", "new");
  credentials->Reject(old);
  EXPECT_EQ(Authorization(*credentials), "Bearer new");
}

TEST_F(Kubeconfig, ImpersonatesAndSendsNoTokenOverPlainHttp) {
  Use("server: 'http://api.invalid'",
      "token: t, as: ann, as-groups: [ops], as-user-extra: {a/b: [c]}");
  options_.impersonation.user = "bob";
  EXPECT_THAT(Credentials::Load(options_).value()->Current({}).value().headers,
              ElementsAre(Pair("Impersonate-User", "bob"), Pair("Impersonate-Group", "ops"),
                          Pair("Impersonate-Extra-a%2Fb", "c")));
}

TEST_F(Kubeconfig, NamesTheFieldOfAMistakeButNotItsValue) {
  const std::string server(kSomeServer);
  const std::array<std::string, 3> cases[] = {
      {server, "tokenFile: hunter2", ":4: users[0].user.tokenFile: cannot read the file"},
      {server, "client-certificate-data: hunter2!", "client-certificate-data: not valid base64"},
      {server, "token: [hunter2]", "user.token: expected"},
      {server, "token: \"hunter2", "a quote is never closed"},
      {server, "auth-provider: {name: hunter2}", "use an exec credential plugin"},
      {"server: 'https://a:hunter2'", "", ":3: clusters[0].cluster.server: the URL's port"},
      {server + ", insecure-skip-tls-verify: true, certificate-authority-data: YQ==", "",
       "cannot be used with a certificate authority"}};
  for (const auto& [cluster, user, message] : cases) {
    Use(cluster, user);
    EXPECT_THAT(Failure(), HasSubstr(message));
    EXPECT_THAT(Failure(), Not(HasSubstr("hunter2")));
  }
}

TEST_F(Kubeconfig, RunsAPluginAgainOnlyOnceItsCredentialHasExpired) {
  for (const auto& [year, token] :
       {std::pair{"2001", "Bearer a b z 2"}, {"2999", "Bearer a b z 1"}}) {
    Write("runs", "");
    UsePlugin("echo >>runs\n" +
              PrintCredential(fmt::format(R"x("token": "$1 $X $(wc -l <runs)", )x"
                                          R"("expirationTimestamp": "{}-01-01T00:00:00Z")",
                                          year)));
    const auto credentials = Credentials::Load(options_).value();
    Authorization(*credentials);
    EXPECT_EQ(Authorization(*credentials), token);
  }
}

TEST_F(Kubeconfig, TellsAPluginOfTheClusterAndTakesItsCertificate) {
  UsePlugin("printf %s \"$KUBERNETES_EXEC_INFO\" >info\n" +
                PrintCredential(R"("clientCertificateData": "c", "clientKeyData": "k")"),
            ", extensions: [{name: client.authentication.k8s.io/exec, extension: {a: [1]}}]");
  EXPECT_EQ(Credentials::Load(options_).value()->Current({}).value(), (Identity{{}, "c", "k"}));
  EXPECT_THAT(ReadFile(directory_ + "/info", 1000).value(),
              HasSubstr(R"("spec":{"interactive":false,"cluster":)"
                        R"({"server":"https://api.invalid","config":{"a":[1]}}})"));
}

TEST_F(Kubeconfig, ExplainsAPluginThatFails) {
  const std::pair<std::string, std::string> cases[] = {{"exit 3", "it exited with 3"},
                                                       {"echo hunter2", "not valid JSON"},
                                                       {"exec yes", "limit of 1 MiB"},
                                                       {PrintCredential(""), "expected a token"}};
  for (const auto& [script, message] : cases) {
    UsePlugin(script);
    EXPECT_THAT(Failure(), testing::AllOf(HasSubstr(message), Not(HasSubstr("hunter2"))));
  }
  Use(kSomeServer,
      "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: ./absent, "
      "installHint: Install it first}");
  EXPECT_THAT(Failure(), HasSubstr("No such file or directory\nInstall it first"));
}

TEST(ProxyFor, FollowsNoProxy) {
  const Environment environment = {
      {"https_proxy", "proxy.invalid:3128"},
      {"NO_PROXY", "a.invalid, .b.invalid,c.invalid:6443,192.0.2.0/25,[2001:db8::1]:443"}};
  const auto proxied = [&](const std::string& authority) {
    return ProxyFor(ParseUrl("https://" + authority).value(), environment).value().has_value();
  };
  for (const char* direct : {"localhost", "127.0.0.1", "A.invalid", "x.a.invalid", "x.b.invalid",
                             "c.invalid:6443", "192.0.2.127", "[2001:db8::1]"}) {
    EXPECT_FALSE(proxied(direct)) << direct;
  }
  for (const char* other : {"xa.invalid", "b.invalid", "c.invalid", "192.0.2.128"}) {
    EXPECT_TRUE(proxied(other)) << other;
  }
}

}  // namespace
}  // namespace rebalancer::kube

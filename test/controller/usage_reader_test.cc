#include "rebalancer/controller/usage_reader.h"

#include <cstring>

#include <gmock/gmock.h>

#include "kube/scripted_server.h"

// What a real Prometheus cannot show: which credentials reach it, and replies that it never gives.
namespace rebalancer::controller {
namespace {

using kube::ScriptedServer;

std::function<void(ScriptedServer::Peer&)> Answering(int status, const std::string& body,
                                                     const std::string& headers = "") {
  return [=](ScriptedServer::Peer& peer) {
    while (peer.Receive()) peer.Reply(status, body, headers);
  };
}

std::string VectorReply(const std::string& series = "") {
  return R"({"data": {"resultType": "vector", "result": [)" + series + "]}}";
}

class UsageReader : public testing::Test {
 protected:
  Result<strategies::Usage> ReadFrom(const ScriptedServer& prometheus) {
    policy::Policy policy;
    policy.settings.profiles = {{.strategies = {{.prometheus_query = "load"}}}};
    policy.metrics.prometheus = {
        prometheus.url().ToString().insert(std::strlen("http://"), user_info_), secret_};
    kube::ApiClient client(std::make_shared<kube::Credentials>(access_));
    return ReadUsage(client, policy);
  }

  std::string AuthorizationSent() {
    const ScriptedServer prometheus(Answering(200, VectorReply()));
    EXPECT_EQ(ReadFrom(prometheus).status(), absl::OkStatus());
    const kube::RequestHead request = prometheus.requests().at(0);
    for (const auto& [name, value] : request.headers) {
      if (name == "authorization") return value;
    }
    return "";
  }

  // The Secret holds "reader-token\n".
  const ScriptedServer secrets_{
      Answering(200, R"({"data": {"prometheusAuthToken": "cmVhZGVyLXRva2VuCg=="}})")};
  kube::Access access_ = {.endpoint = {secrets_.url()}, .token = {"own-token"}};
  std::optional<policy::PrometheusProvider::Secret> secret_;
  std::string user_info_;
};

TEST_F(UsageReader, SendsTheSecretsTokenElseTheServiceAccountsButNeverAUsers) {
  EXPECT_EQ(AuthorizationSent(), "");
  access_.in_cluster = true;
  EXPECT_EQ(AuthorizationSent(), "Bearer own-token");
  secret_ = {"monitoring", "reader"};
  EXPECT_EQ(AuthorizationSent(), "Bearer reader-token");
}

TEST_F(UsageReader, SendsTheUrlsPasswordAndKeepsItOutOfErrors) {
  access_.in_cluster = true;
  user_info_ = "ops:s%40fe@";
  EXPECT_EQ(AuthorizationSent(), "Basic b3BzOnNAZmU=");
  const ScriptedServer prometheus(Answering(400, R"({"error": "b3BzOnNAZmU= is ops:s@fe"})"));
  const std::string error = MessageOf(ReadFrom(prometheus).status());
  EXPECT_THAT(error, testing::EndsWith("400: [password] is ops:[password]"));
  EXPECT_THAT(error, testing::Not(testing::HasSubstr("fe@")));
}

TEST_F(UsageReader, FollowsNoRedirect) {
  access_.in_cluster = true;
  const ScriptedServer elsewhere(Answering(200, VectorReply()));
  const ScriptedServer prometheus(
      Answering(307, "", "Location: " + elsewhere.url().ToString() + "/api/v1/query\r\n"));
  EXPECT_THAT(MessageOf(ReadFrom(prometheus).status()), testing::HasSubstr("redirects"));
  EXPECT_THAT(elsewhere.requests(), testing::IsEmpty());
}

TEST_F(UsageReader, KeepsAnEchoedTokenOutOfItsError) {
  access_.in_cluster = true;
  const ScriptedServer prometheus(Answering(400, R"({"error": "bad header Bearer own-token"})"));
  EXPECT_THAT(MessageOf(ReadFrom(prometheus).status()),
              testing::EndsWith("400: bad header Bearer [token]"));
}

TEST_F(UsageReader, DropsStaleAmbiguousAndOutOfRangeSamples) {
  std::string series = R"({"metric": {}, "value": []})";
  const auto add = [&](const char* node, const char* value, int age_seconds = 0) {
    series += fmt::format(R"(, {{"metric": {{"instance": "{}"}}, "value": [{}.5, "{}"]}})", node,
                          Now().time_since_epoch().count() - age_seconds, value);
  };
  add("idle", "0");
  add("full", "1");
  add("stale", "0.5", 3600);
  add("over", "1.01");
  add("under", "-0.1");
  add("broken", "NaN");
  for (int i = 0; i < 3; ++i) add("repeated", "0.5");
  const ScriptedServer prometheus(Answering(200, VectorReply(series)));
  EXPECT_EQ(ReadFrom(prometheus).value().samples.at("load"),
            (std::map<std::string, double>{{"full", 1}, {"idle", 0}}));
}

}  // namespace
}  // namespace rebalancer::controller

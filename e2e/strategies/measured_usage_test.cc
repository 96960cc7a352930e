#include <fmt/format.h>

#include "harness/files.h"
#include "harness/fixture.h"
#include "rebalancer/kube/http_server.h"

namespace rebalancer::e2e {
namespace {

// By requests, nothing is wrong with this cluster.
class MeasuredUsage : public ClusterTest {
 protected:
  void SetUp() override {
    cluster().AddNodes(2);
    cluster().Add(Node("unmeasured").Taint("new"));
    cluster().Place(Deployment("web"), {4, 0, 0});
  }

  void ExpectOneMoveAndThenRest() {
    EXPECT_EQ(product().Plan().at("moves").size(), 1);
    EXPECT_EQ(RunFourTimes(), 1);
    EXPECT_EQ(cluster().PerNode("web"), (Counts{3, 1, 0}));
    // The samples have not changed, so only the cool-down stops the next move.
    ExpectHeld("web", {"BackedOff"});
  }
};

class MetricsApi : public MeasuredUsage {
 protected:
  void SetUp() override {
    MeasuredUsage::SetUp();
    product().policy = Policy({{"LowNodeUtilization",
                                "{thresholds: {cpu: 20}, targetThresholds: {cpu: 50}, "
                                "metricsUtilization: {source: KubernetesMetrics}}"}},
                              "metricsProviders: [{source: KubernetesMetrics}]");
  }

  // Serves metrics.k8s.io on loopback, behind the real API server.
  void Register(const char* busy_cpu, Duration age) {
    const std::string group = "metrics.k8s.io/v1beta1";
    const std::string taken = FormatTime(std::chrono::floor<std::chrono::seconds>(Now() - age));
    const auto usage = [](const char* cpu) { return Json{{"cpu", cpu}, {"memory", "1048576Ki"}}; };
    Json nodes = Json::array();
    for (const auto& [name, cpu] : {std::pair("n1", busy_cpu), std::pair("n2", "250123456n")})
      nodes.push_back(
          Object(group, "NodeMetrics", name, {{"timestamp", taken}, {"usage", usage(cpu)}}));
    Json pods = Json::array();
    for (const PodState& pod : cluster().Pods("web")) {
      pods.push_back({{"metadata", {{"name", pod.name}, {"namespace", pod.name_space}}},
                      {"timestamp", taken},
                      {"containers", {{{"usage", usage("1")}}, {{"usage", usage("200m")}}}}});
    }
    const std::string root = "/apis/" + group;
    const std::map<std::string, Json, std::less<>> pages = {
        {root,
         {{"kind", "APIResourceList"}, {"groupVersion", group}, {"resources", Json::array()}}},
        {root + "/nodes", {{"items", nodes}}},
        {root + "/pods", {{"items", pods}}}};
    server_ =
        kube::HttpServer::Start({.certificate = kube::MakeSelfSignedCertificate().value()},
                                [pages](std::string_view path) {
                                  const auto page = pages.find(path);
                                  if (page == pages.end()) return kube::Page{404};
                                  return kube::Page{200, page->second.dump(), "application/json"};
                                })
            .value();

    cluster().Add(Object("v1", "Service", "metrics",
                         {{"spec", {{"type", "ExternalName"}, {"externalName", "localhost"}}}}));
    Json service = Object("apiregistration.k8s.io/v1", "APIService", "v1beta1.metrics.k8s.io",
                          R"({"spec": {"group": "metrics.k8s.io", "version": "v1beta1",
        "groupPriorityMinimum": 100, "versionPriority": 100, "insecureSkipTLSVerify": true,
        "service": {"namespace": "default", "name": "metrics"}}})"_json);
    service["spec"]["service"]["port"] = server_->port();
    cluster().api().Post(kApiServices, service);
    WaitUntil("the metrics API answers",
              [&] { return cluster().api().Try(kube::Method::kGet, root + "/nodes") == 200; });
  }

  void TearDown() override {
    cluster().api().Delete(std::string(kApiServices) + "/v1beta1.metrics.k8s.io");
  }

 private:
  static constexpr const char* kApiServices = "/apis/apiregistration.k8s.io/v1/apiservices";

  std::unique_ptr<kube::HttpServer> server_;
};

TEST_F(MetricsApi, RelievesABusyNodeThoughAnotherIsNotMeasured) {
  Register("5", 10s);
  ExpectOneMoveAndThenRest();
}

TEST_F(MetricsApi, LeavesANodeWithinItsTarget) {
  Register("4", 10s);
  ExpectNoMoves();
}

TEST_F(MetricsApi, IgnoresStaleSamples) {
  Register("5", 1h);
  ExpectNoMoves();
  EXPECT_THAT(product().Call({"plan"}).err, testing::HasSubstr("stale"));
}

TEST_F(MetricsApi, SaysSoWhenThereIsNone) {
  const Outcome outcome = product().Call({"run"});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, testing::HasSubstr("metrics.k8s.io"));
  EXPECT_EQ(cluster().Evictions(), 0);
}

class Prometheus : public MeasuredUsage {
 protected:
  void SetUp() override {
    MeasuredUsage::SetUp();
    target_ = kube::HttpServer::Start({}, [](std::string_view) {
                return kube::Page{.body =
                                      "load{instance=\"n1\",team=\"a&b c\"} 0.7\n"
                                      "load{instance=\"n2\",team=\"a&b c\"} 0.05\n"};
              }).value();
    const std::string config = fmt::format(R"(
global: {{scrape_interval: 200ms}}
scrape_configs:
- {{job_name: nodes, honor_labels: true, static_configs: [{{targets: ["127.0.0.1:{}"]}}]}}
)",
                                           target_->port());
    server_.emplace(Command{.argv = {"prometheus", "--web.listen-address=" + address_,
                                     "--config.file=" + ScratchFile("prometheus.yaml", config),
                                     "--storage.tsdb.path=" + ScratchPath("prometheus")}});
    kube::HttpClient client({.url = kube::ParseUrl("http://" + address_).value()});
    WaitUntil("Prometheus has scraped its target", [&] {
      const auto reply = client.Send({.path = "/api/v1/query", .query = {{"query", "load"}}});
      return reply.ok() && reply->body.find("0.05") != std::string::npos;
    });
  }

  void Query(const std::string& query, const std::string& more_of_provider = "") {
    product().policy =
        Policy({{"LowNodeUtilization",
                 "{thresholds: {MetricResource: 20}, targetThresholds: {MetricResource: 50}, "
                 "metricsUtilization: {source: Prometheus, prometheus: {query: '" +
                     query + "'}}}"}},
               "metricsProviders: [{source: Prometheus, prometheus: {url: 'http://" + address_ +
                   "', " + more_of_provider + "}}]");
  }

  void ExpectFailure(const std::string& cause) {
    const Outcome outcome = product().Call({"run"});
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, testing::HasSubstr(cause));
  }

 private:
  const std::string address_ = fmt::format("127.0.0.1:{}", FreePort());
  std::unique_ptr<kube::HttpServer> target_;
  std::optional<Process> server_;
};

// One test, since a Prometheus takes five seconds to its first scrape.
TEST_F(Prometheus, OnlySoundSamplesAboveTheTargetMoveAPod) {
  for (const char* query : {"load / 2", "load * 2", "load / 0", "absent_metric"}) {
    SCOPED_TRACE(query);
    Query(query);
    ExpectNoMoves();
  }
  Query("load{");
  ExpectFailure("parse error");
  Query("load[1m]");
  ExpectFailure("instant vector");
  Query(R"(load{team="a&b c"} + 0.01)",
        "authToken: {secretReference: {namespace: default, name: reader}}");
  ExpectFailure("Secret default/reader");
  EXPECT_EQ(cluster().Evictions(), 0);

  cluster().Add(Object("v1", "Secret", "reader",
                       {{"stringData", {{"prometheusAuthToken", "made-up-token\n"}}}}));
  ExpectOneMoveAndThenRest();
  EXPECT_THAT(product().Call({"plan", "-v=9"}).err,
              testing::Not(testing::HasSubstr("made-up-token")));
}

}  // namespace
}  // namespace rebalancer::e2e

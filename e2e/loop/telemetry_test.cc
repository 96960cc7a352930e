#include <fmt/format.h>

#include "harness/files.h"
#include "harness/fixture.h"

namespace rebalancer::e2e {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Telemetry : public ClusterTest {
 protected:
  void SetUp() override {
    cluster().AddNodes(2);
    cluster().Place(Deployment("web"), {2, 0});
    cluster().Add(MinAvailable("stuck", "100%"));
    cluster().Place(Deployment("stuck"), {2, 0});
  }
};

// Empty until the server answers.
std::string Scrape(kube::Scheme scheme, int port) {
  const kube::Url url = {
      .scheme = scheme, .host = "127.0.0.1", .port = static_cast<uint16_t>(port)};
  const auto reply =
      kube::HttpClient({.url = url, .tls = {.skip_verification = true}}).Send({.path = "/metrics"});
  return reply.ok() ? reply->body : "";
}

TEST_F(Telemetry, MetricsCountEvictionsHoldsPredictionsAndImbalance) {
  const int port = FreePort();
  Process controller =
      product().Start({"run", "--descheduling-interval=1h", fmt::format("--secure-port={}", port)});
  std::string metrics;
  WaitUntil("a cycle has ended", [&] {
    metrics = Scrape(kube::Scheme::kHttps, port);
    return metrics.find(R"(rebalancer_cycles_total{result="success"} 1)") != std::string::npos;
  });

  for (
      const char* line :
      {R"(descheduler_pods_evicted_total{namespace="default",node="n1",profile="test",result="success",strategy="RemoveDuplicates"} 1)",
       R"(rebalancer_pods_held{reason="BudgetForbids"} 2)",
       R"(rebalancer_predictions_total{result="hit"} 1)",
       R"(rebalancer_predictions_total{result="miss"} 0)",
       R"(rebalancer_excess_replicas{domain="node"} 1)",
       "descheduler_loop_duration_seconds_count 1", "descheduler_build_info{"}) {
    EXPECT_THAT(metrics, HasSubstr(line));
  }
  EXPECT_EQ(controller.Stop().exit_code, 0);
}

TEST_F(Telemetry, AOneShotRunPushesItsMetricsAndLogsASummary) {
  const int port = FreePort();
  const Process gateway(
      {{"prometheus-pushgateway", fmt::format("--web.listen-address=127.0.0.1:{}", port),
        "--persistence.file="}});
  WaitUntil("the Pushgateway answers", [&] { return !Scrape(kube::Scheme::kHttp, port).empty(); });

  const Outcome run =
      product().Call({"run", fmt::format("--pushgateway-url=http://127.0.0.1:{}", port)});
  EXPECT_THAT(run.err, AllOf(HasSubstr(R"("Evicted pod" pod="default/web-)"),
                             HasSubstr(R"(strategy="RemoveDuplicates" node="n1" profile="test")"),
                             HasSubstr(R"("Cycle ended" moves=1 gains=1 held=2)")));
  EXPECT_THAT(
      Scrape(kube::Scheme::kHttp, port),
      HasSubstr(R"(rebalancer_moves_total{instance="",job="rebalancer",outcome="Gain"} 1)"));
}

TEST_F(Telemetry, APushgatewaysPasswordIsSentAndNeverLogged) {
  const int port = FreePort();
  // The bcrypt hash of "s@fe".
  const std::string users = ScratchFile(
      "web.yaml",
      "basic_auth_users: {ops: '$2b$04$abcdefghijklmnopqrstuuVHiX939IiPWubTqmlh38/.YHcI2DqWS'}\n");
  const Process gateway(
      {{"prometheus-pushgateway", fmt::format("--web.listen-address=127.0.0.1:{}", port),
        "--persistence.file=", "--web.config.file=" + users}});
  WaitUntil("the Pushgateway answers", [&] { return !Scrape(kube::Scheme::kHttp, port).empty(); });
  const auto push_as = [&](const char* user) {
    return product()
        .Call({"run", fmt::format("--pushgateway-url=http://{}@127.0.0.1:{}", user, port)})
        .err;
  };

  EXPECT_THAT(push_as("ops:s%40fe"), testing::Not(HasSubstr("Could not push")));
  EXPECT_THAT(push_as("ops:mistaken"),
              AllOf(HasSubstr("it answered 401"), testing::Not(HasSubstr("mistaken"))));
}

TEST_F(Telemetry, EventsOnThePodAndItsDeploymentSayWhyAndWhere) {
  const Json move = product().Run()["moves"].at(0);
  const Json deployment = cluster().api().Get(CollectionPath("apps/v1", "Deployment") + "/web");
  std::map<std::string, Json> events;
  for (const Json& event : cluster().api().List(CollectionPath("events.k8s.io/v1", "Event"))) {
    if (event.value("action", "") != "Descheduled") continue;
    const Json& about = event["regarding"];
    if (about["uid"] == deployment["metadata"]["uid"] ||
        "default/" + about.value("name", "") == move.value("pod", ""))
      events[about.value("kind", "")] = event;
  }

  EXPECT_EQ(events["Pod"]["reason"], "RemoveDuplicates");
  EXPECT_THAT(events["Pod"].value("note", ""),
              AllOf(HasSubstr("the spread over nodes"), HasSubstr("should land on n2")));
  EXPECT_THAT(events["Deployment"].value("note", ""),
              AllOf(HasSubstr("from n1"), HasSubstr("landed on n2")));
}

}  // namespace
}  // namespace rebalancer::e2e

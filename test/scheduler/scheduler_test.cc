#include "rebalancer/scheduler/scheduler.h"

#include <gmock/gmock.h>

#include "../../src/scheduler/scan_order.h"
#include "rebalancer/scheduler/forecast.h"
#include "support/world.h"

namespace rebalancer::test {
namespace {

using scheduler::Plugin;
using scheduler::Rejection;
using Scores = std::vector<std::optional<int64_t>>;
using Verdicts = std::vector<std::optional<Rejection>>;

constexpr auto kFits = std::nullopt;

// Asks about the pod that was added last, as if it were not there yet.
class Scheduling : public testing::Test, public World {
 protected:
  Scheduling() { AddNodes(3); }

  template <typename Question>
  auto Ask(Question question, cluster::Presence presence = cluster::Presence::kGone) {
    const auto store = Stored();
    cluster::Cluster cluster(*store);
    const scheduler::Scheduler model(cluster, config_, {minor_});
    const api::ObjectMeta& meta = pods.back().metadata;
    const cluster::Pod& pod = *cluster.FindPod(*store->FindPod(meta.ns, meta.name));
    cluster::Trial trial(cluster);
    trial.SetPresence(pod, presence);
    return question(model, scheduler::Incoming::Like(pod));
  }

  // Unweighted, by node.
  Scores ScoresBy(Plugin plugin) {
    config_.profiles[0][plugin].weight = 1;
    return Ask([&](const scheduler::Scheduler& model, const scheduler::Incoming& pod) {
      Scores scores;
      for (const auto& node : model.Score(pod, model.cluster().nodes().all()))
        scores.push_back(node.weighted[static_cast<size_t>(plugin)]);
      return scores;
    });
  }

  Verdicts Filtered() {
    return Ask([&](const scheduler::Scheduler& model, const scheduler::Incoming& pod) {
      Verdicts verdicts;
      for (cluster::NodeId node = 0; node < nodes.size(); ++node)
        verdicts.push_back(model.Filter(pod).WhyNot(node));
      return verdicts;
    });
  }

  scheduler::Prediction Predicted() {
    return Ask([](const auto& model, const auto& pod) { return model.Predict(pod); });
  }

  scheduler::Forecast Forecast() {
    return Ask(
        [](const scheduler::Scheduler& model, const scheduler::Incoming& pod) {
          return ForecastReplacement(model, pod, scheduler::TimingOfEviction(*pod.pod, {}));
        },
        cluster::Presence::kLive);
  }

  scheduler::Config config_;
  int minor_ = 34;
};

TEST_F(Scheduling, DefaultSpreadingScoresTwoOneAndNoReplicas) {
  Place(App("web"), {2, 1, 1});
  EXPECT_EQ(ScoresBy(Plugin::kPodTopologySpread), (Scores{69, 84, 100}));
}

TEST_F(Scheduling, AJobIsSpreadOnlyThroughAService) {
  Place(App("batch", "Job"), {2, 1, 1});
  EXPECT_EQ(ScoresBy(Plugin::kPodTopologySpread), Scores(3));
  others.emplace_back(api::Service{{.name = "batch", .ns = "default"}, {{"app", "batch"}}});
  EXPECT_EQ(ScoresBy(Plugin::kPodTopologySpread), (Scores{69, 84, 100}));
}

TEST_F(Scheduling, ResourceScoresFollowTheStrategy) {
  Occupy("n1", "3");
  Place(App("web").Requests("1", "8Gi"), {1});
  EXPECT_EQ(ScoresBy(Plugin::kNodeResourcesFit), (Scores{62, 81, 81}));
  config_.profiles[0].fit_strategy = scheduler::FitStrategy::kMostAllocated;
  EXPECT_EQ(ScoresBy(Plugin::kNodeResourcesFit), (Scores{37, 18, 18}));
}

TEST_F(Scheduling, AffinityScoresKeepTheSchedulersRounding) {
  Place(App("a"), {1, 0, 0});
  Place(App("b"), {0, 1, 0});
  Place(App("web").Beside(100, "a").Beside(29, "b").Nodes(3, kHost, "n1").Nodes(1, kHost, "n2"),
        {1});
  EXPECT_EQ(ScoresBy(Plugin::kInterPodAffinity), (Scores{100, 28, 0}));
  EXPECT_EQ(ScoresBy(Plugin::kNodeAffinity), (Scores{100, 33, 0}));
}

TEST_F(Scheduling, SoftTaintsScoreAndHardOnesFilter) {
  Taint("n1", "a", "", api::TaintEffect::kPreferNoSchedule);
  Taint("n2", "b", "", api::TaintEffect::kNoExecute);
  node("n3").unschedulable = true;
  Place(App("web"), {1});
  EXPECT_EQ(ScoresBy(Plugin::kTaintToleration), (Scores{0, 100, 100}));
  EXPECT_EQ(Filtered(), (Verdicts{kFits, Rejection::kTaint, Rejection::kCordoned}));
}

TEST_F(Scheduling, ATaintedNodeStillFormsADomainUnlessHonoured) {
  Taint("n3", "down");
  Place(App("web").HardSpread(kHost), {1, 2, 0});
  EXPECT_EQ(Filtered(), (Verdicts{Rejection::kSpread, Rejection::kSpread, Rejection::kTaint}));
  pods.back().spec.topology_spread_constraints[0].node_taints_policy =
      api::NodeInclusionPolicy::kHonor;
  EXPECT_EQ(Filtered(), (Verdicts{kFits, kFits, Rejection::kTaint}));
  pods.back().spec.topology_spread_constraints[0].min_domains = 3;
  EXPECT_EQ(Filtered()[0], Rejection::kSpread);
}

TEST_F(Scheduling, TheFirstPodOfASelfAffineGroupGoesAnywhere) {
  Place(App("web").Beside(0, "web"), {1, 1});
  EXPECT_EQ(Filtered(), (Verdicts{kFits, Rejection::kPodAffinity, Rejection::kPodAffinity}));
  pods.pop_back();
  EXPECT_EQ(Filtered(), Verdicts(3));
}

TEST_F(Scheduling, TiesShareTheChance) {
  Place(App("web"), {2});
  EXPECT_THAT(Predicted().landings,
              testing::ElementsAre(testing::FieldsAre(1, 0.5), testing::FieldsAre(2, 0.5)));
}

TEST_F(Scheduling, TheSampleShrinksWithTheCluster) {
  const std::map<size_t, size_t> sizes = {{200, 100}, {500, 230}, {1000, 420}, {5000, 500}};
  for (const auto& [all, scored] : sizes) EXPECT_EQ(scheduler::SampleSize(all, 0), scored);
}

TEST_F(Scheduling, TheBestOfManyNodesWinsOnlyWhenSampled) {
  AddNodes(197);
  Place(App("web").Nodes(100, kHost, "n1"), {1});
  const scheduler::Prediction prediction = Predicted();
  EXPECT_TRUE(prediction.sampled);
  EXPECT_EQ(prediction.Likeliest(), 0);
  EXPECT_NEAR(prediction.landings[0].chance, 0.5, 0.04);
}

TEST_F(Scheduling, AReplacementWaitsForTheVictimsRoomOnlyIfItMust) {
  Place(App("web").Requests("5"), {1, 1, 1});
  EXPECT_EQ(Forecast().timing, scheduler::Victim::kGone);
  EXPECT_EQ(Forecast().likely.Likeliest(), 2);
  AddNodes(1);
  EXPECT_EQ(Forecast().timing, scheduler::Victim::kTerminating);
  EXPECT_EQ(Forecast().likely.Likeliest(), 3);
  EXPECT_THAT(Forecast().unlikely.value().landings, testing::SizeIs(2));
}

using Releases = Scheduling;

TEST_F(Releases, AreChosenFromTheServersVersion) {
  EXPECT_EQ(scheduler::ChooseVersion("v1.33.4-gke.12").version.minor, 33);
  EXPECT_FALSE(scheduler::ChooseVersion("v1.30.0").warning);
  EXPECT_EQ(scheduler::ChooseVersion("v1.99.0").version.minor,
            scheduler::KubernetesVersion::kNewest);
  EXPECT_TRUE(scheduler::ChooseVersion("v1.99.0").warning);
}

TEST_F(Releases, CountVolumeAttachmentsFrom32) {
  others.emplace_back(api::CsiNode{{.name = "n1"}, {{"disk", 1}}});
  for (const char* name : {"own", "left"})
    others.emplace_back(api::PersistentVolume{.metadata = {.name = name}, .csi = {{"disk", name}}});
  others.emplace_back(api::VolumeAttachment{{.name = "stale"}, "disk", "n1", "left"});
  others.emplace_back(api::PersistentVolumeClaim{
      .metadata = {.name = "data",
                   .ns = "default",
                   .annotations = {{"pv.kubernetes.io/bind-completed", "yes"}}},
      .volume_name = "own",
      .phase = api::ClaimPhase::kBound});
  Place(App("web").Mount({.name = "data", .persistent_volume_claim = {{"data"}}}), {0, 1});
  minor_ = 31;
  EXPECT_EQ(Filtered()[0], kFits);
  minor_ = 32;
  EXPECT_EQ(Filtered()[0], Rejection::kVolumeLimit);
}

TEST_F(Releases, SkipBalanceForAPodWithoutRequestsFrom33) {
  Place(App("web"), {1});
  pods.back().spec.containers[0].resources = {};
  minor_ = 32;
  EXPECT_EQ(ScoresBy(Plugin::kBalancedAllocation), (Scores{100, 100, 100}));
  minor_ = 33;
  EXPECT_EQ(ScoresBy(Plugin::kBalancedAllocation), Scores(3));
}

TEST_F(Releases, CountSidecarPortsFrom34) {
  App web("web");
  web.pod.spec.init_containers = {
      {.ports = {{.host_port = 80}}, .restart_policy = api::ContainerRestartPolicy::kAlways}};
  Place(web, {1, 1});
  EXPECT_EQ(Filtered()[0], Rejection::kHostPort);
  minor_ = 33;
  EXPECT_EQ(Filtered()[0], kFits);
}

TEST_F(Releases, LetANegativeNamespaceSelectorCoverAllFrom34) {
  others.emplace_back(api::Namespace{{.name = "shop", .labels = {{"tier", "test"}}}});
  Place(App("api").In("shop"), {1});
  Place(App("web").ApartFrom(0, "api"), {0, 1});
  pods.back().spec.affinity.pod_anti_affinity.required[0].namespace_selector = {
      .match_expressions = {{"tier", api::SelectorOperator::kDoesNotExist}}};
  EXPECT_EQ(Filtered()[0], Rejection::kPodAntiAffinity);
  minor_ = 33;
  EXPECT_EQ(Filtered()[0], kFits);
}

TEST_F(Releases, ScoreTheChangeInBalanceFrom36) {
  Place(App("resident", "Pod").Requests("4", "0"), {1});
  Place(App("web").Requests("0", "16Gi"), {1});
  EXPECT_EQ(ScoresBy(Plugin::kBalancedAllocation), (Scores{100, 75, 75}));
  minor_ = 36;
  EXPECT_EQ(ScoresBy(Plugin::kBalancedAllocation), (Scores{87, 62, 62}));
}

TEST_F(Releases, CountImageVolumesFrom36) {
  node("n1").images = {{{"app:1"}, int64_t{1500} << 20}};
  node("n2").images = {{{"model:latest"}, int64_t{6000} << 20}};
  Place(App("web").Mount({.name = "model", .image = {{"model"}}}), {1});
  EXPECT_EQ(ScoresBy(Plugin::kImageLocality), (Scores{48, 0, 0}));
  minor_ = 36;
  EXPECT_EQ(ScoresBy(Plugin::kImageLocality), (Scores{48, 100, 0}));
}

}  // namespace
}  // namespace rebalancer::test

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <set>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "harness/dice.h"
#include "harness/live_model.h"
#include "harness/workloads.h"
#include "rebalancer/scheduler/forecast.h"

namespace rebalancer::e2e {
namespace {

using PodRef = LiveModel::PodRef;

constexpr int kCalibrationEvictions = 1600;
// Lower bounds. The last two are what the default minConfidence lets through.
constexpr std::array kBands = {0.0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 0.999};

struct Band {
  int evictions = 0;
  int gains = 0;
  double expected = 0;
};

size_t BandOf(double chance) {
  return std::ranges::upper_bound(kBands, chance) - kBands.begin() - 1;
}

// Zones of 60%, 30% and 10%. As in a cloud, names follow the zone and not the order of creation.
std::vector<Node> UnevenNodes(Dice& dice, int count) {
  std::vector<Node> nodes;
  for (int i = 0; i < count; ++i) {
    const char* zone = dice.OneOf({"a", "a", "a", "a", "a", "a", "b", "b", "b", "c"});
    Node& node = nodes.emplace_back(fmt::format("{}-{}-{}", zone, dice.Between(1000, 9999), i));
    node.Zone(zone).Label("pool", dice.Percent(2) ? "rare" : "common");
    if (dice.Percent(30)) node.Allocatable("cpu", "16").Allocatable("memory", "64Gi");
    if (dice.Percent(5)) node.Taint("reserved");
  }
  return nodes;
}

// Most nodes are well filled, so that it matters which of the emptier ones a sample holds.
std::vector<Json> Residents(Dice& dice, const std::vector<Node>& nodes) {
  const auto name_of = [](const Node& node) { return Field(node.json(), "/metadata/name"); };
  std::vector<Json> objects;
  for (const Node& node : nodes) {
    const int percent = dice.Percent(3) ? dice.Between(0, 30) : dice.Between(50, 80);
    const int cpu = std::stoi(Field(node.json(), "/status/allocatable/cpu")) * 10 * percent;
    objects.push_back(BarePod("load-" + name_of(node))
                          .Requests(fmt::format("{}m", cpu), fmt::format("{}Mi", cpu * 4))
                          .Spec({{"nodeName", name_of(node)}})
                          .json());
  }
  for (int i = 0; i < 1200; ++i) {
    const std::string name = fmt::format("app{}", i);
    const int replicas = dice.OneOf({2, 3, 3, 4, 6, 9, 15});
    Workload set("apps/v1", "ReplicaSet", name);
    set.Replicas(replicas).Requests(dice.OneOf({"5m", "10m", "20m"}), "32Mi");
    set.Merge({{"metadata", {{"uid", name}}}});
    if (dice.Percent(15)) set.SoftSpread(kZoneKey);
    if (dice.Percent(15)) set.PreferApartFrom(name, 100);
    if (dice.Percent(15)) set.PreferNodes(10, "pool", "In", "rare");
    objects.push_back(set.json());
    std::string node = name_of(dice.Among(nodes));
    for (int replica = 0; replica < replicas; ++replica) {
      if (dice.Percent(75)) node = name_of(dice.Among(nodes));
      Json pod =
          Object("v1", "Pod", fmt::format("{}-{}", name, replica), set.json()["spec"]["template"]);
      pod["spec"]["nodeName"] = node;
      pod["metadata"]["ownerReferences"][0] = {{"apiVersion", "apps/v1"},
                                               {"kind", "ReplicaSet"},
                                               {"name", name},
                                               {"uid", name},
                                               {"controller", true}};
      objects.push_back(pod);
    }
  }
  return objects;
}

struct Wager {
  PodRef victim;
  double chance = 0;
  std::vector<bool> gains;     // By node: fewer replicas share a zone, or else a node.
  std::vector<bool> foreseen;  // By node.
};

Wager WagerOn(LiveModel& model, const PodRef& victim) {
  const scheduler::Incoming incoming = model.Like(victim);
  const cluster::NodeIndex& nodes = model.scheduler().cluster().nodes();
  const cluster::Census& census = incoming.pod->workload->census;
  const cluster::DomainCounts zones =
      census.By(nodes.TopologyOf(kZoneKey), cluster::Counting::kLive);
  const cluster::NodeId origin = incoming.pod->node;
  const auto neighbours = [&](cluster::NodeId node) {
    const auto& zone_of = zones.topology().domain_of;
    return std::pair(zones.Beside(node) - (zone_of[node] == zone_of[origin] ? 1 : 0),
                     census.On(node, cluster::Counting::kLive) - (node == origin ? 1 : 0));
  };
  Wager wager = {victim, 0, std::vector<bool>(nodes.size()), std::vector<bool>(nodes.size())};
  for (cluster::NodeId node = 0; node < nodes.size(); ++node)
    wager.gains[node] = neighbours(node) < neighbours(origin);
  const scheduler::Forecast forecast =
      ForecastReplacement(model.scheduler(), incoming, scheduler::Victim::kTerminating);
  for (const auto& [node, chance] : forecast.likely.landings) {
    wager.chance += wager.gains[node] ? chance : 0;
    wager.foreseen[node] = true;
  }
  return wager;
}

// Of some random victims, the one whose band has had the fewest evictions.
Wager ChooseWager(LiveModel& model, Dice& dice, const std::vector<Band>& bands,
                  const std::set<std::string>& retired) {
  std::vector<PodRef> replicas;
  for (const PodRef& pod : model.store().tables().pods) {
    if (pod->Owner() != nullptr && !retired.contains(pod->Owner()->name)) replicas.push_back(pod);
  }
  std::vector<Wager> wagers(12);
  for (Wager& wager : wagers) wager = WagerOn(model, dice.Among(replicas));
  return std::ranges::min(
      wagers, {}, [&](const Wager& wager) { return bands[BandOf(wager.chance)].evictions; });
}

// `make calibration` runs it; it takes minutes.
TEST(Calibration, DISABLED_ConfidenceIsTheShareOfGains) {
  const char* size = std::getenv("E2E_CALIBRATION_NODES");
  Dice dice(1);
  const std::vector<Node> nodes = UnevenNodes(dice, size != nullptr ? std::stoi(size) : 300);
  ControlPlane control_plane({.fill = [&](const Etcd& etcd) { etcd.Put(Residents(dice, nodes)); }});
  Api& api = control_plane.api();
  // The scheduler knows the first nodes from its start-up, in name order, and sees the others come.
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (i == nodes.size() * 2 / 5) {
      control_plane.scheduler().Restart();
      const Json probe = api.Create(BarePod("probe").json());
      WaitUntil("the scheduler works",
                [&] { return !Field(api.Get(PathOf(probe)), "/spec/nodeName").empty(); });
    }
    api.Create(nodes[i].json());
  }

  const scheduler::Config config;
  std::string landed;
  std::string victim_uid;
  LiveModel model(control_plane, config, [&](const api::ObjectChange& change) {
    const auto* pod = std::get_if<api::Pod>(&change.object);
    if (pod != nullptr && pod->metadata.uid != victim_uid) landed = pod->spec.node_name;
  });
  std::vector<Band> bands(kBands.size());
  std::set<std::string> retired;  // As in a run, a landing that is no gain ends a workload's moves.
  int foreseen = 0;
  for (int i = 0; i < kCalibrationEvictions; ++i) {
    const Wager wager = ChooseWager(model, dice, bands, retired);
    landed.clear();
    victim_uid = wager.victim->uid;
    Evict(api, *wager.victim);
    model.Await("the replacement is bound", [&] { return !landed.empty(); });
    const cluster::NodeId node = model.scheduler().cluster().nodes().Find(landed);
    Band& band = bands[BandOf(wager.chance)];
    ++band.evictions;
    band.gains += wager.gains[node] ? 1 : 0;
    if (!wager.gains[node]) retired.insert(wager.victim->Owner()->name);
    band.expected += wager.chance;
    foreseen += wager.foreseen[node] ? 1 : 0;
    api.Delete(PathOf(*wager.victim));
    model.Await("the victim has gone", [&] { return model.Latest(wager.victim) == nullptr; });
  }

  std::cout << fmt::format("{} nodes; {} of {} landings were on a predicted node\n", nodes.size(),
                           foreseen, kCalibrationEvictions)
            << "CONFIDENCE  EVICTIONS  PREDICTED  SEEN\n";
  for (size_t i = 0; i < bands.size(); ++i) {
    const auto [evictions, gains, expected] = bands[i];
    ASSERT_GT(evictions, 0) << "no eviction in the band from " << kBands[i];
    const double predicted = expected / evictions;
    const double seen = static_cast<double>(gains) / evictions;
    std::cout << fmt::format("from {:<7.3f}{:<11}{:<11.3f}{:.3f}\n", kBands[i], evictions,
                             predicted, seen);
    const double noise = std::sqrt(std::max(0.0, predicted * (1 - predicted)) / evictions);
    EXPECT_NEAR(seen, predicted, 0.02 + 3 * noise);
  }
}

}  // namespace
}  // namespace rebalancer::e2e

#include <initializer_list>
#include <random>

#include "support/planning.h"

namespace rebalancer::test {
namespace {

// Uses the engine's own output, which is the same in every standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int Below(size_t count) { return static_cast<int>(engine_() % count); }
  bool OneIn(size_t count) { return Below(count) == 0; }
  template <typename T>
  T Among(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

 private:
  std::mt19937 engine_;
};

void AddRandomNodes(Dice& dice, World& world) {
  for (int left = 3 + dice.Below(7); left > 0; --left) {
    world.AddNodes(1, dice.Among({"a", "b", "c"}));
    api::Node& node = world.nodes.back();
    if (dice.OneIn(15)) node.metadata.labels.pop_back();  // No zone.
    Set(node.metadata.labels, "pool", dice.Among({"spot", "fixed"}));
    Set(node.allocatable, "cpu", dice.Among({"4", "8", "8", "16"}));
    if (dice.OneIn(8)) world.Taint(node.metadata.name, "hard");
    if (dice.OneIn(8))
      world.Taint(node.metadata.name, "soft", "", api::TaintEffect::kPreferNoSchedule);
    node.unschedulable = dice.OneIn(12);
  }
}

void AddRandomRule(Dice& dice, App& app, const std::string& peer) {
  const int32_t weight = dice.Among({0, 0, 1, 100});
  const std::string key = dice.Among({kHost, kZone});
  auto& spread = app.pod.spec.topology_spread_constraints;
  switch (dice.Below(7)) {
    case 0:
      app.Nodes(weight, "pool", dice.Among({"spot", "fixed"}));
      break;
    case 1:
      app.Tolerate(dice.Among({"hard", "soft"}));
      break;
    case 2:
      app.Beside(weight, peer, key);
      break;
    case 3:
      app.ApartFrom(weight, peer, key);
      break;
    case 4:
      app.pod.spec.containers[0].ports = {{.host_port = 80}};
      break;
    default:
      if (!spread.empty() && spread.front().topology_key == key) break;
      weight == 0 ? app.HardSpread(key, 1 + dice.Below(2)) : app.SoftSpread(key);
      if (dice.OneIn(3)) spread.back().node_taints_policy = api::NodeInclusionPolicy::kHonor;
      if (dice.OneIn(6)) spread.back().label_selector = SelectorOf(peer);
      if (weight == 0 && dice.OneIn(6)) spread.back().min_domains = 3;
  }
}

void AddRandomApps(Dice& dice, World& world) {
  const int apps = 2 + dice.Below(6);
  for (int i = 0; i < apps; ++i) {
    const std::string name = "app" + std::to_string(i);
    App app(name, dice.OneIn(3) ? dice.Among({"StatefulSet", "StatefulSet", "Job", "Pod"})
                                : "Deployment");
    app.Requests(dice.Among({"100m", "250m", "500m", "1"}));
    if (dice.OneIn(5)) app.Priority(100);
    if (dice.OneIn(8)) app.pod.spec.termination_grace_period_seconds = 0;
    for (int rules = dice.Below(3); rules > 0; --rules)
      AddRandomRule(dice, app, dice.OneIn(2) ? name : "app" + std::to_string(dice.Below(apps)));
    std::vector<int> layout(world.nodes.size());
    const size_t reach = 1 + dice.Below(layout.size());
    for (int pods = 1 + dice.Below(7); pods > 0; --pods) ++layout[dice.Below(reach)];
    world.Place(app, layout);
    if (!dice.OneIn(3)) continue;
    api::PodDisruptionBudget& budget = world.AddBudget(name);
    (dice.OneIn(2) ? budget.min_available : budget.max_unavailable) =
        dice.OneIn(2) ? api::CountOrPercent{dice.Below(5)}
                      : api::CountOrPercent{dice.Among({10, 50, 80, 100}),
                                            api::CountOrPercent::Unit::kPercent};
  }
}

void AddRandomFaults(Dice& dice, World& world) {
  for (api::Pod& pod : world.pods) {
    if (dice.OneIn(30)) pod.metadata.creation_timestamp = kNow - 100h;
    if (dice.OneIn(40)) pod.status.container_statuses[0].restart_count = 20;
    if (dice.OneIn(50)) world.MakeUnready(pod.metadata.name);
    if (dice.OneIn(60)) world.Fail(pod.metadata.name);
  }
}

}  // namespace

Planning RandomPlanning(unsigned seed) {
  Dice dice(seed);
  Planning world;
  AddRandomNodes(dice, world);
  AddRandomApps(dice, world);
  AddRandomFaults(dice, world);
  if (dice.OneIn(3)) world.MakeSchedulerPack();
  if (dice.OneIn(2)) world.protections().min_replicas = 1;
  if (dice.OneIn(3)) world.settings.movable_owner_kinds = {"Job"};
  world.settings.start_first = dice.OneIn(5);

  // Half of the policies have every strategy; the others leave the lower tiers more to do.
  const bool all = dice.OneIn(2);
  const auto enable = [&](const char* strategy, const char* args = "{}") {
    if (all || dice.OneIn(2)) world.Enable(strategy, args);
  };
  enable("PodLifeTime", "{maxPodLifeTimeSeconds: 200000}");
  enable("RemoveFailedPods");
  enable("RemovePodsHavingTooManyRestarts", "{podRestartThreshold: 10}");
  enable("RemovePodsViolatingNodeTaints", "{includePreferNoSchedule: true}");
  enable("RemovePodsViolatingNodeAffinity",
         "{nodeAffinityType: [requiredDuringSchedulingIgnoredDuringExecution, "
         "preferredDuringSchedulingIgnoredDuringExecution]}");
  enable("RemovePodsViolatingInterPodAffinity");
  enable("RemovePodsViolatingInterPodAntiAffinity");
  enable("RemovePodsViolatingTopologySpreadConstraint",
         "{constraints: [DoNotSchedule, ScheduleAnyway]}");
  enable("RemoveZoneImbalance");
  enable("RemoveDuplicates");
  enable("LowNodeUtilization",
         dice.Among({"{thresholds: {cpu: 25, pods: 3}, targetThresholds: {cpu: 40, pods: 6}}",
                     "{thresholds: {cpu: 5}, targetThresholds: {cpu: 10}, "
                     "useDeviationThresholds: true}"}));
  enable("HighNodeUtilization", dice.Among({"{thresholds: {cpu: 5}}", "{thresholds: {cpu: 20}}"}));
  return world;
}

}  // namespace rebalancer::test

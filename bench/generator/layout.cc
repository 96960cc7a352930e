#include "generator/layout.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <stdexcept>
#include <tuple>

#include <fmt/format.h>

#include "harness/dice.h"

namespace rebalancer::bench {
namespace {

constexpr int kDaemonSets = 2;
constexpr int kMostPodsOnANode = 100;

enum class Skew : uint8_t { kNone, kMissesAZone, kPiledOnNodes };

class Draughtsman {
 public:
  explicit Draughtsman(const Recipe& recipe) : dice_(recipe.seed), layout_{recipe} {}

  Layout Draw() && {
    const Recipe& recipe = layout_.recipe;
    AddNodes();
    if (recipe.shape != Shape::kStateless) {
      for (int i = 0; i < kDaemonSets; ++i) AddDaemonSet(i);
    }
    if (recipe.shape == Shape::kGiant) AddGiant();
    while (pods_ < recipe.nodes * kPodsPerNode) AddWorkload(recipe.nodes * kPodsPerNode - pods_);
    std::ranges::sort(layout_.workloads, {},
                      [](const Workload& one) { return std::tie(one.ns, one.name); });
    return std::move(layout_);
  }

 private:
  struct Load {
    int millicores = 0;
    int mebibytes = 0;
    int pods = 0;
  };

  bool Is(Shape shape) const { return layout_.recipe.shape == shape; }

  std::string Suffix(int length) {
    constexpr std::string_view kLetters = "bcdfghjklmnpqrstvwxz2456789";
    std::string suffix;
    for (int i = 0; i < length; ++i) suffix += dice_.Among(kLetters);
    return suffix;
  }

  void AddNodes() {
    const int count = layout_.recipe.nodes;
    std::vector<int> zones(count);
    for (int i = 0; i < count; ++i) {
      zones[i] = i % kZones;
      std::swap(zones[i], zones[dice_.Between(0, i)]);
    }
    for (int i = 0; i < count; ++i) {
      const int zone = zones[i];
      const bool dedicated = (pools_[0][zone].size() + pools_[1][zone].size()) % 16 == 3;
      pools_[dedicated ? 1 : 0][zone].push_back(i);
      layout_.nodes.push_back({.name = fmt::format("node-{:05}.eu-west-1.compute.internal", i),
                               .zone = zone,
                               .cores = dice_.OneOf({16, 16, 32, 32, 48}),
                               .dedicated = dedicated,
                               .age_minutes = dice_.Between(3'000, 60'000)});
    }
    loads_.resize(count);
  }

  Workload& NewWorkload(std::string ns, std::string name) {
    return layout_.workloads.emplace_back(
        Workload{.ns = Is(Shape::kOneNamespace) ? "team-000" : std::move(ns),
                 .name = std::move(name),
                 .revision = Suffix(10),
                 .millicores = 50,
                 .mebibytes = 64});
  }

  void AddDaemonSet(int number) {
    Workload& agent = NewWorkload("agents", fmt::format("agent-{}", number));
    agent.owner = Owner::kDaemonSet;
    agent.image = number;
    for (int node = 0; node < layout_.recipe.nodes; ++node) Put(agent, node);
    NameReplicas(agent);
  }

  void AddGiant() {
    Workload& giant = NewWorkload("team-000", "giant");
    giant.rule = Rule::kPreferApart;
    giant.budget = Budget::kQuarter;
    giant.has_service = true;
    Place(giant, layout_.recipe.nodes, Skew::kPiledOnNodes);
  }

  int ReplicaCount() {
    const int roll = dice_.Between(1, 100);
    if (roll <= 10) return 1;
    if (roll <= 40) return dice_.Between(2, 3);
    if (roll <= 75) return dice_.Between(4, 10);
    return roll <= 95 ? dice_.Between(11, 40) : dice_.Between(41, 150);
  }

  Rule DrawRule() {
    const int roll = dice_.Between(1, 100);
    if (roll <= 52) return Rule::kNone;
    if (roll <= 67) return Rule::kSoftZoneSpread;
    if (roll <= 75) return Rule::kHardZoneSpread;
    if (roll <= 87) return Rule::kPreferApart;
    if (roll <= 92) return Rule::kRequireApart;
    return roll <= 97 ? Rule::kDedicatedPool : Rule::kPreferLargeNodes;
  }

  void AddWorkload(int most_replicas) {
    const int nodes = layout_.recipe.nodes;
    std::string ns = fmt::format("team-{:03}", dice_.Between(0, nodes / 10));
    Workload& workload =
        NewWorkload(std::move(ns), fmt::format("service-{:05}", layout_.workloads.size()));
    if (dice_.Percent(6) && !Is(Shape::kStateless)) workload.owner = Owner::kStatefulSet;
    workload.rule = DrawRule();
    if (dice_.Percent(50)) workload.budget = dice_.OneOf({Budget::kOneAtATime, Budget::kQuarter});
    if (dice_.Percent(2)) workload.budget = Budget::kForbids;
    workload.millicores = dice_.OneOf({25, 50, 100, 100, 150, 200, 250, 250, 300, 500, 750, 1500});
    workload.mebibytes = dice_.OneOf({64, 128, 256, 256, 384, 512, 512, 768, 1024, 2048, 4096});
    workload.image = dice_.Percent(20) ? dice_.Between(2, 9) : dice_.Between(10, 10 + nodes);
    workload.old_revisions = dice_.Between(0, 2);
    workload.has_service = dice_.Percent(80);
    workload.has_sidecar = dice_.Percent(25);

    int replicas = std::min({ReplicaCount(), most_replicas, nodes / 2});
    if (workload.owner == Owner::kStatefulSet) replicas = std::min(replicas, 9);
    if (workload.rule == Rule::kDedicatedPool) replicas = std::min(replicas, 1 + nodes / 25);
    Skew skew = Skew::kNone;
    if (dice_.Percent(17)) skew = dice_.Percent(60) ? Skew::kMissesAZone : Skew::kPiledOnNodes;
    Place(workload, replicas, skew);
  }

  void Place(Workload& workload, int replicas, Skew skew) {
    const bool outage = Is(Shape::kZoneBack) || Is(Shape::kStateless);
    const int zones = outage || skew == Skew::kMissesAZone ? kZones - 1 : kZones;
    const int first_zone = dice_.Between(0, kZones - 1);
    const bool piles = skew == Skew::kPiledOnNodes && workload.rule != Rule::kRequireApart;
    std::set<int> used;
    for (int i = 0; i < replicas; ++i) {
      const int zone = outage ? (first_zone + i) % zones : (first_zone + i % zones) % kZones;
      const int sibling = piles && i >= zones ? workload.replicas[i - zones].node : -1;
      const bool joins = sibling >= 0 && dice_.Percent(50) && Fits(workload, sibling);
      const int node = joins ? sibling : ChooseNode(workload, zone, used);
      used.insert(node);
      Put(workload, node);
    }
    NameReplicas(workload);
  }

  // With a margin for the sidecar and for what the node keeps for itself.
  bool Fits(const Workload& workload, int node) const {
    const int cores = layout_.nodes[node].cores - 1;
    const Load& load = loads_[node];
    return load.pods < kMostPodsOnANode && load.millicores + workload.millicores < cores * 1000 &&
           load.mebibytes + workload.mebibytes < cores * 4096;
  }

  // The emptiest of a few, and one without a sibling if there is one: roughly what a scheduler
  // does.
  int ChooseNode(const Workload& workload, int zone, const std::set<int>& used) {
    const std::vector<int>& pool = pools_[workload.rule == Rule::kDedicatedPool ? 1 : 0][zone];
    const auto rank = [&](int node) {
      return std::tuple(!Fits(workload, node), used.contains(node),
                        loads_[node].millicores / layout_.nodes[node].cores);
    };
    int best = dice_.Among(pool);
    for (int tries = 1; tries < 200; ++tries) {
      if (tries >= 3 && Fits(workload, best) && !used.contains(best)) break;
      const int other = dice_.Among(pool);
      if (rank(other) < rank(best)) best = other;
    }
    return best;
  }

  void Put(Workload& workload, int node) {
    Replica replica = {"", node, workload.millicores, workload.mebibytes};
    if (Is(Shape::kUniqueSpecs)) {
      replica.millicores += dice_.Between(0, 20);
      replica.mebibytes += dice_.Between(0, 60);
    }
    loads_[node].millicores += replica.millicores + (workload.has_sidecar ? kSidecarMillicores : 0);
    loads_[node].mebibytes += replica.mebibytes + (workload.has_sidecar ? kSidecarMebibytes : 0);
    ++loads_[node].pods;
    ++pods_;
    workload.replicas.push_back(replica);
  }

  void NameReplicas(Workload& workload) {
    std::set<std::string> suffixes;
    while (suffixes.size() < workload.replicas.size()) {
      suffixes.insert(workload.owner == Owner::kStatefulSet ? std::to_string(suffixes.size())
                                                            : Suffix(5));
    }
    auto suffix = suffixes.begin();
    for (Replica& replica : workload.replicas) replica.name = OwnerName(workload) + "-" + *suffix++;
  }

  e2e::Dice dice_;
  Layout layout_;
  std::array<std::array<std::vector<int>, kZones>, 2> pools_;  // Shared nodes, then dedicated ones.
  std::vector<Load> loads_;
  int pods_ = 0;
};

int ExcessOver(const std::map<int, int>& counts, int replicas, int places) {
  const int share = (replicas + places - 1) / places;
  int excess = 0;
  for (const auto& [place, count] : counts) excess += std::max(0, count - share);
  return excess;
}

}  // namespace

std::string OwnerName(const Workload& workload) {
  return workload.owner == Owner::kDeployment ? workload.name + "-" + workload.revision
                                              : workload.name;
}

Layout DrawLayout(const Recipe& recipe) {
  if (recipe.nodes < 12) throw std::invalid_argument("a cluster needs at least 12 nodes");
  return Draughtsman(recipe).Draw();
}

Excess RemovableExcess(const Layout& layout) {
  const auto dedicated = std::ranges::count(layout.nodes, true, &Node::dedicated);
  Excess excess;
  for (const Workload& workload : layout.workloads) {
    if (workload.owner == Owner::kDaemonSet || workload.budget == Budget::kForbids) continue;
    std::map<int, int> by_zone;
    std::map<int, int> by_node;
    for (const Replica& replica : workload.replicas) {
      ++by_zone[layout.nodes[replica.node].zone];
      ++by_node[replica.node];
    }
    const int replicas = static_cast<int>(workload.replicas.size());
    const auto usable =
        workload.rule == Rule::kDedicatedPool ? dedicated : std::ssize(layout.nodes) - dedicated;
    const int duplicates = ExcessOver(by_node, replicas, static_cast<int>(usable));
    excess.of_nodes += duplicates;
    if (workload.rule == Rule::kSoftZoneSpread || workload.rule == Rule::kHardZoneSpread)
      excess.of_nodes_under_zone_spread += duplicates;
    if (workload.owner != Owner::kStatefulSet)
      excess.of_zones += ExcessOver(by_zone, replicas, kZones);
  }
  return excess;
}

}  // namespace rebalancer::bench

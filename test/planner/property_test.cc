#include <algorithm>
#include <cstdlib>
#include <random>

#include <gmock/gmock.h>

#include "support/planning.h"

// The checks here read the API objects alone, and share no logic with the planner.
namespace rebalancer::test {
namespace {

template <typename Check>
void ForEachSeed(Check check) {
  const char* wanted = std::getenv("PROPERTY_SEEDS");
  const unsigned seeds = wanted != nullptr ? std::stoul(wanted) : 400;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    for (const bool steer : {false, true}) {
      SCOPED_TRACE(steer ? "steered" : "unsteered");
      Planning world = RandomPlanning(seed);
      world.settings.steer = steer;
      check(world, seed);
    }
  }
}

bool Runs(const api::Pod& pod) { return pod.status.phase == api::PodPhase::kRunning; }

bool Serves(const api::Pod& pod) {
  return Runs(pod) && pod.status.conditions[0].status == api::ConditionStatus::kTrue;
}

std::string OwnerKindOf(const api::Pod& pod) {
  return pod.metadata.owner_references.empty() ? "" : pod.metadata.owner_references[0].kind;
}

bool IsCounted(const api::Pod& pod, const std::optional<api::LabelSelector>& selector) {
  return Runs(pod) && OwnerKindOf(pod) != "Job" && api::Matches(*selector, pod.metadata.labels);
}

bool Selects(const api::Pod& pod, const api::Node& node) {
  const auto& required = pod.spec.affinity.node_affinity.required;
  return !required || api::Matches(*required, node.metadata.labels, node.metadata.name);
}

bool Endures(const api::Pod& pod, const api::Node& node) {
  return std::ranges::all_of(node.taints, [&](const api::Taint& taint) {
    return taint.effect != api::TaintEffect::kNoSchedule ||
           std::ranges::count(pod.spec.tolerations, taint.key, &api::Toleration::key) > 0;
  });
}

int MatchesBeside(World& world, const api::Pod& pod, const api::PodAffinityTerm& term) {
  const auto domain = [&](const api::Pod& of) {
    return api::Find(world.node(of.spec.node_name).metadata.labels, term.topology_key);
  };
  const std::string* home = domain(pod);
  return static_cast<int>(std::ranges::count_if(world.pods, [&](const api::Pod& other) {
    if (&other == &pod || home == nullptr || !IsCounted(other, term.label_selector)) return false;
    const std::string* there = domain(other);
    return there != nullptr && *there == *home;
  }));
}

int BeyondMaxSkew(const World& world, const api::Pod& pod,
                  const api::TopologySpreadConstraint& rule) {
  std::map<std::string, int> counts;
  for (const api::Node& node : world.nodes) {
    const bool has_keys =
        std::ranges::all_of(pod.spec.topology_spread_constraints, [&](const auto& other) {
          return other.when_unsatisfiable != rule.when_unsatisfiable ||
                 api::Find(node.metadata.labels, other.topology_key) != nullptr;
        });
    if (!has_keys || !Selects(pod, node) ||
        (rule.node_taints_policy == api::NodeInclusionPolicy::kHonor && !Endures(pod, node)))
      continue;
    int& count = counts[*api::Find(node.metadata.labels, rule.topology_key)];
    for (const api::Pod& other : world.pods)
      count += other.spec.node_name == node.metadata.name && IsCounted(other, rule.label_selector);
  }
  int floor = std::ssize(counts) < rule.min_domains ? 0 : 1000;
  for (const auto& [domain, count] : counts) floor = std::min(floor, count);
  int excess = 0;
  for (const auto& [domain, count] : counts) excess += std::max(0, count - floor - rule.max_skew);
  return excess;
}

// How badly each hard rule is broken, by a name for the rule.
std::map<std::string, int> HardFaults(World& world) {
  std::map<std::string, int> faults;
  for (const api::Pod& pod : world.pods) {
    if (!Runs(pod)) continue;
    const std::string& name = pod.metadata.name;
    const std::string& app = *api::Find(pod.metadata.labels, "app");
    faults["node affinity of " + name] = !Selects(pod, world.node(pod.spec.node_name));
    faults["taints of " + name] = !Endures(pod, world.node(pod.spec.node_name));
    for (const api::PodAffinityTerm& term : pod.spec.affinity.pod_affinity.required)
      faults["affinity of " + name] += MatchesBeside(world, pod, term) == 0;
    for (const api::PodAffinityTerm& term : pod.spec.affinity.pod_anti_affinity.required)
      faults["anti-affinity of " + name] += MatchesBeside(world, pod, term);
    for (const api::TopologySpreadConstraint& rule : pod.spec.topology_spread_constraints) {
      if (rule.when_unsatisfiable == api::WhenUnsatisfiable::kDoNotSchedule)
        faults[rule.topology_key + " spread of " + app] = BeyondMaxSkew(world, pod, rule);
    }
  }
  return faults;
}

// How many of the budget's pods must stay Ready.
int Desired(const api::PodDisruptionBudget& budget, int replicas) {
  const api::CountOrPercent given =
      budget.min_available.value_or(budget.max_unavailable.value_or(api::CountOrPercent()));
  const int amount = given.unit == api::CountOrPercent::Unit::kCount
                         ? given.value
                         : (given.value * replicas + 99) / 100;
  return budget.min_available ? amount : replicas - amount;
}

int64_t FreeCpu(World& world, const std::string& node, int percent = 100) {
  int64_t free = api::Find(world.node(node).allocatable, "cpu")->milli * percent / 100;
  for (const api::Pod& pod : world.pods) {
    if (Runs(pod) && pod.spec.node_name == node)
      free -= api::Find(pod.spec.containers[0].resources.requests, "cpu")->milli;
  }
  return free;
}

TEST(Property, TheRandomClustersExerciseEveryStrategy) {
  std::set<std::string> acted;
  ForEachSeed([&](Planning& world, unsigned) {
    for (const planner::Move& move : world.Plan().moves) acted.insert(move.strategy);
  });
  EXPECT_THAT(acted, testing::SizeIs(12));
}

TEST(Property, ASecondPlanHasNoMoves) {
  ForEachSeed([](Planning& world, unsigned) {
    world.Rebalance();
    for (const planner::Move& move : world.Plan().moves)
      ADD_FAILURE() << move.strategy << " moves " << move.pod->name;
  });
}

TEST(Property, InputOrderDoesNotMatter) {
  ForEachSeed([](Planning& world, unsigned seed) {
    const Strings moves = world.Moves();
    const auto held = world.Held();
    std::mt19937 engine(seed);
    std::ranges::shuffle(world.nodes, engine);
    std::ranges::shuffle(world.pods, engine);
    std::ranges::shuffle(world.others, engine);
    EXPECT_EQ(world.Moves(), moves);
    EXPECT_EQ(world.Held(), held);
  });
}

TEST(Property, NoPossibleLandingWorsensAHardRule) {
  ForEachSeed([](Planning& world, unsigned) {
    for (const planner::Move& move : world.Plan().moves) {
      const std::map<std::string, int> before = HardFaults(world);
      for (const planner::Name& landing : move.to) {
        world.pod(move.pod->name).spec.node_name = *landing;
        for (const auto& [rule, faults] : HardFaults(world)) {
          EXPECT_LE(faults, before.at(rule)) << rule << ", when " << move.strategy << " moves "
                                             << move.pod->name << " to " << *landing;
        }
      }
      world.Apply(move);
    }
  });
}

TEST(Property, NoMoveOverfillsANode) {
  ForEachSeed([](Planning& world, unsigned) {
    for (const planner::Move& move : world.Plan().moves) {
      world.Apply(move);
      if (move.to.empty()) continue;
      EXPECT_GE(FreeCpu(world, *move.to[0]), 0) << move.pod->name;
    }
  });
}

TEST(Property, NoBudgetIsBroken) {
  ForEachSeed([](Planning& world, unsigned) {
    const std::vector<api::Pod> at_start = world.pods;
    for (const planner::Move& move : world.Plan().moves) {
      const api::Pod& victim = world.pod(move.pod->name);
      for (const api::Object& object : world.others) {
        const auto* budget = std::get_if<api::PodDisruptionBudget>(&object);
        const auto covers = [&](const api::Pod& pod) {
          return api::Matches(*budget->selector, pod.metadata.labels);
        };
        if (budget == nullptr || !Serves(victim) || !covers(victim)) continue;
        const auto serving = std::ranges::count_if(
            world.pods, [&](const api::Pod& pod) { return covers(pod) && Serves(pod); });
        const int dip = move.method == planner::Method::kEvict ? 1 : 0;
        EXPECT_GE(serving - dip,
                  Desired(*budget, static_cast<int>(std::ranges::count_if(at_start, covers))))
            << move.pod->name;
      }
      world.Apply(move);
    }
  });
}

// Each strategy that packs, alone.
template <typename Check>
void ForEachPacking(Check check) {
  ForEachSeed([&](Planning& world, unsigned seed) {
    if (!world.settings.steer) return;
    world.settings.profiles.resize(1);
    world.settings.profiles[0].strategies.clear();
    world.protections().min_replicas = 1;
    for (const char* strategy : {"ConsolidateNodes", "MakeRoomForPendingPods"}) {
      SCOPED_TRACE(strategy);
      Planning packed = world;
      packed.Enable(strategy);
      if (packed.settings.profiles[0].strategies[0].room_making)
        packed.PlaceNowhere(
            App("waits", "Pod").Requests(seed % 2 == 0 ? "7500m" : "15").Tolerate("hard"));
      check(packed);
    }
  });
}

// By app: the pairs of replicas that share a zone, and whether all share a node.
std::map<std::string, std::pair<int, bool>> Crowding(World& world) {
  std::map<std::string, std::map<std::string, int>> by_zone;
  std::map<std::string, std::set<std::string>> nodes;
  std::map<std::string, std::pair<int, bool>> crowding;
  for (const api::Pod& pod : world.pods) {
    if (!Runs(pod)) continue;
    const std::string& app = *api::Find(pod.metadata.labels, "app");
    const std::string* zone = api::Find(world.node(pod.spec.node_name).metadata.labels, kZone);
    const bool has_siblings = !nodes[app].empty();
    nodes[app].insert(pod.spec.node_name);
    crowding[app] = {crowding[app].first + by_zone[app][zone != nullptr ? *zone : ""]++,
                     has_siblings && nodes[app].size() == 1};
  }
  return crowding;
}

TEST(Property, NoStepOfAPackingOverfillsANodeOrCostsAvailability) {
  std::map<std::string, int> moves;
  ForEachPacking([&](Planning& world) {
    const planner::Plan plan = world.Plan();
    std::set<std::string> moved;
    for (const planner::Move& move : plan.moves) {
      SCOPED_TRACE(move.pod->name);
      ++moves[move.strategy];
      EXPECT_TRUE(moved.insert(move.pod->name).second);
      const auto faults = HardFaults(world);
      const auto crowding = Crowding(world);
      world.Apply(move);
      for (const auto& [rule, count] : HardFaults(world)) EXPECT_LE(count, faults.at(rule)) << rule;
      for (const auto& [app, now] : Crowding(world)) {
        EXPECT_LE(now.first, crowding.at(app).first) << app;
        EXPECT_LE(now.second, crowding.at(app).second) << app;
      }
      EXPECT_GE(FreeCpu(world, *move.to[0], move.strategy == "ConsolidateNodes" ? 90 : 100), 0);
    }
    for (const auto& [name, verdict] : plan.packing.nodes) {
      for (const api::Pod& pod : world.pods)
        EXPECT_FALSE(!verdict.hold && Runs(pod) && pod.spec.node_name == name &&
                     OwnerKindOf(pod) != "DaemonSet")
            << name;
    }
    for (const auto& [name, verdict] : plan.packing.pending_pods) {
      if (verdict.hold) continue;
      EXPECT_GE(
          FreeCpu(world, *verdict.node),
          api::Find(world.pod("waits-0").spec.containers[0].resources.requests, "cpu")->milli);
    }
  });
  EXPECT_GT(moves["ConsolidateNodes"], 100);
  EXPECT_GT(moves["MakeRoomForPendingPods"], 20);
}

TEST(Property, PlanningAgainAfterAPackingGivesNoMoves) {
  ForEachPacking([](Planning& world) {
    world.Rebalance();
    EXPECT_THAT(world.Moves(), testing::IsEmpty());
  });
}

// A node that has just been given a pod is freed only by the next run, so it may take a few.
TEST(Property, ConsolidationAndTheOtherStrategiesComeToRest) {
  ForEachSeed([](Planning& world, unsigned) {
    if (!world.settings.steer) return;
    world.Enable("ConsolidateNodes");
    std::map<std::string, int> freed_in_run;
    for (int run = 0; run < 4; ++run) {
      for (const planner::Move& move : world.Plan().moves) {
        world.Apply(move);
        if (move.for_packing) freed_in_run[*move.from] = run;
        if (move.to.empty() || !freed_in_run.contains(*move.to[0])) continue;
        // Later, a rule or a zone may come to need the node.
        EXPECT_LT(freed_in_run[*move.to[0]], run) << move.pod->name;
        EXPECT_LT(TierOf(move.measure), strategies::Tier::kNodes) << move.pod->name;
        freed_in_run.erase(*move.to[0]);
      }
    }
    EXPECT_THAT(world.Moves(), testing::IsEmpty());
  });
}

TEST(Property, NoLimitIsExceeded) {
  ForEachSeed([](Planning& world, unsigned seed) {
    const uint32_t per_node = seed % 3;
    const uint32_t per_namespace = seed % 5;
    const uint32_t total = seed % 7;
    world.settings.limits = {per_node, per_namespace, total};
    const planner::Plan plan = world.Plan();
    std::map<std::string, uint32_t> by_node;
    for (const planner::Move& move : plan.moves) EXPECT_LE(++by_node[*move.from], per_node);
    EXPECT_LE(plan.moves.size(), std::min(per_namespace, total));
  });
}

}  // namespace
}  // namespace rebalancer::test

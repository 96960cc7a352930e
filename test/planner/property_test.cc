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
      int64_t free = api::Find(world.node(*move.to[0]).allocatable, "cpu")->milli;
      for (const api::Pod& pod : world.pods) {
        if (Runs(pod) && pod.spec.node_name == *move.to[0])
          free -= api::Find(pod.spec.containers[0].resources.requests, "cpu")->milli;
      }
      EXPECT_GE(free, 0) << move.pod->name;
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

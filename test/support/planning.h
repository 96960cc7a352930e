#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "rebalancer/planner/planner.h"
#include "support/world.h"

namespace rebalancer::test {

using Strings = std::vector<std::string>;
using Layout = std::vector<int>;

// A World with a policy of one profile. Fixtures derive from it.
struct Planning : World {
  // `args` is YAML. Throws if the strategy refuses it.
  void Enable(const std::string& strategy, const std::string& args = "{}");
  void MakeSchedulerPack();
  planner::Protections& protections() { return settings.profiles[0].protections; }

  planner::Plan Plan() const;
  // Puts a new, healthy pod of the same name where the plan assumes, if it brings one.
  void Apply(const planner::Move& move);
  // Plans and applies. Returns the number of moves.
  size_t Rebalance();

  // In the plan's order.
  Strings Victims() const;
  Strings Moves() const;  // "web-0 to n2".
  // The names of the reasons for which pods stay, by pod.
  std::map<std::string, std::string> Held() const;
  // "Moves" if any pod of the app does. Else its distinct reasons, joined by commas.
  std::string Fate(const std::string& app) const;

  planner::Settings settings = {.profiles = {{.name = "test"}}};
  planner::Circumstances circumstances = {.now = kNow};
};

// The errors and warnings that a strategy has for these arguments.
std::string ErrorsOf(const std::string& strategy, const std::string& args);
Strings WarningsOf(const std::string& strategy, const std::string& args);

// A small cluster with every kind of rule and fault, and a policy with every strategy.
Planning RandomPlanning(unsigned seed);

}  // namespace rebalancer::test

#pragma once

#include <array>
#include <string>
#include <vector>

#include "harness/dice.h"
#include "harness/json.h"

namespace rebalancer::e2e {

inline constexpr std::array kNamespaces = {"red", "green", "blue"};
inline constexpr std::array kApps = {"web", "db", "cache"};
inline constexpr std::array kZones = {"a", "b", "c"};
inline constexpr std::array kImages = {"example.com/big:1", "example.com/small:2", "plain",
                                       "example.com:5000/ported"};
inline constexpr std::array kTaintKeys = {"dedicated", "spot", "old"};
inline constexpr const char* kRackKey = "example.com/rack";
inline constexpr const char* kWidget = "example.com/widget";
inline constexpr const char* kOverheadClass = "sandbox";

// What the generators draw from.
struct Draw {
  Dice& dice;
  int minor;  // Of the Kubernetes version, which must know every field.
  std::vector<std::string> schedulers;
  std::vector<std::string> nodes;
};

// A random cluster. Every pod is created with a scheduling gate, so that the test decides when the
// scheduler sees it.
struct Scenario {
  std::vector<Json> infrastructure;  // Nodes, volumes, claims and Services.
  std::vector<Json> workloads;
  int pods = 0;
};

// The namespaces and the RuntimeClass that all scenarios use.
std::vector<Json> CommonObjects();
// `tag` keeps its names apart from those of earlier scenarios.
Scenario RandomScenario(Draw draw, const std::string& tag);
// Without volumes. It tolerates everything and has no rules or ports if it is a DaemonSet's.
Json RandomPodSpec(const Draw& draw, bool of_daemon_set);

}  // namespace rebalancer::e2e

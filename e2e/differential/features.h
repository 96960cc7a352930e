#pragma once

#include <functional>
#include <string>
#include <vector>

#include "rebalancer/api/object.h"
#include "rebalancer/scheduler/config.h"
#include "rebalancer/scheduler/kubernetes_version.h"

namespace rebalancer::e2e {

// Everything that one placement depends on.
struct Situation {
  api::Pod incoming;
  std::vector<api::Object> others;
  scheduler::Profile profile;
};

struct Feature {
  std::string name;
  std::function<void(Situation&)> remove;
  int since_minor = scheduler::KubernetesVersion::kOldest;
};

std::vector<Feature> AllFeatures();

// Counts the placements that each feature decided: those whose feasible nodes or scores are
// different without it.
class FeatureTally {
 public:
  explicit FeatureTally(scheduler::KubernetesVersion version);

  void Examine(const Situation& situation);

  scheduler::KubernetesVersion version() const { return version_; }
  std::string Table() const;
  std::vector<std::string> Idle() const;

 private:
  struct Row {
    Feature feature;
    int examined = 0;
    int decided = 0;
  };

  scheduler::KubernetesVersion version_;
  std::vector<Row> rows_;
};

}  // namespace rebalancer::e2e

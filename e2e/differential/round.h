#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "features.h"
#include "harness/control_plane.h"
#include "harness/live_model.h"
#include "rebalancer/scheduler/forecast.h"
#include "scenario.h"
#include "verdict.h"

namespace rebalancer::e2e {

struct Results {
  FeatureTally features;
  std::map<std::string, int> placements;  // By occasion.
  int total = 0;
  int scored = 0;  // With two feasible nodes or more.
  int unequal = 0;
  int left_waiting = 0;  // The victim's departure made room, but the scheduler did not try again.
};

// Plays one scenario: places each pod, then evicts pods at random. Every placement is predicted
// first, and a test failure is added where the scheduler disagrees.
class Round {
 public:
  Round(ControlPlane& control_plane, const scheduler::Config& config, Dice& dice, Results& results);

  // Leaves the cluster empty.
  void Play(const Scenario& scenario, int evictions);

 private:
  using PodRef = cluster::Shared<cluster::PodRecord>;
  struct Expected {
    Verdict verdict;
    std::set<std::string> landings;
    std::map<std::string, std::string> rejections;  // By node, for the failure message.
  };

  void SetUp(const Scenario& scenario);
  void PlaceFirst(const PodRef& pod);
  void Disturb(const PodRef& pod);
  PodRef ChooseVictim();
  void Replace(const PodRef& victim);
  void Wipe();

  Expected Expect(const PodRef& pod, const scheduler::Prediction& prediction);
  Expected ExpectAfter(const PodRef& victim, scheduler::Victim state);
  // Lifts the gate and compares; true if the pod was bound.
  bool Release(const PodRef& pod, const Expected& expected, const std::string& occasion);
  void Compare(const PodRef& pod, const Expected& expected, const std::string& occasion);
  void BindAnywhere(const PodRef& pod);
  void Remove(const PodRef& pod);

  std::vector<PodRef> Pods(const std::function<bool(const cluster::PodRecord&)>& wanted) const;
  Situation SituationOf(const PodRef& pod) const;

  Api& api_;
  ControlPlane& control_plane_;
  const scheduler::Config& config_;
  Dice& dice_;
  Results& results_;
  SchedulerLog log_;
  std::unique_ptr<LiveModel> model_;
  std::map<std::string, api::Object> objects_;  // By uid.
};

}  // namespace rebalancer::e2e

#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "execution/cycle.h"
#include "support/planning.h"

namespace rebalancer::test {

// How the new pods of an app behave.
struct Conduct {
  Duration created_after = 0ms;
  Duration ready_after = 1s;
  std::optional<Duration> crashes_after;   // From being Ready. It never is again.
  std::optional<Duration> restarts_after;  // Once, too briefly to be seen unready.
  Duration gone_after = 1s;
  std::string lands_on;  // Empty: where the model of the scheduler says.
  bool gated = false;
};

inline constexpr Duration kNever = 24h * 365;

// An API server with ReplicaSets, a scheduler and kubelets, on a clock of its own. Runs are real:
// the cycle, the planner, the state machine and the stored state's format.
class SimulatedCluster : public Planning {
 public:
  // Thrown from a hook, it ends the run like kill -9.
  struct Killed {};

  struct Eviction {
    std::string pod;
    std::string app;
    Instant at;
  };

  struct PodMove {
    std::string name;
    std::string victim;  // Its uid.
    std::string app;
    std::set<std::string> nodes;
    Instant made;
  };

  // Empty if it was killed.
  std::optional<analysis::CycleReport> Run(Duration timeout = 10min);
  void Pass(Duration time);

  std::vector<const api::Pod*> PodsOf(const std::string& app) const;  // Not the terminating ones.
  int ReadyOf(const std::string& app) const;
  int ReleasedPods() const;
  Strings FencedNodes() const;
  // One pod, unschedulable for an hour so far.
  void AddPending(const App& app);
  controller::Memory StoredState() const { return *controller::ParseMemory(state); }
  void Delete(const std::string& pod);
  // Someone else's pod takes that much CPU on the node, until Leave.
  void Arrive(const std::string& node, const std::string& cpu);
  void Leave();

  Instant now = kNow;
  policy::Pacing pacing;
  std::map<std::string, Conduct> conduct;  // By app.
  Duration watch_delay = 0ms;
  bool paused = false;
  bool pause_is_unreadable = false;
  bool cancelled = false;
  std::string state;  // The ConfigMap's text.
  std::set<std::string> config_maps;
  Status steering_status;  // What an attempt to make a PodMove comes to.
  bool scheduler_heeds_nominations = true;

  // Called at each look at the cluster, and before and after each write.
  std::function<void()> on_step = [] {};
  // An answer to give in place of the API server's, which then does nothing.
  std::function<std::optional<kube::EvictionResult>(const kube::EvictionRequest&)> on_eviction;
  // An error to give in place of a patch or of a write of the state.
  std::function<Status()> on_write = [] { return absl::OkStatus(); };
  // Whether the answer to a request that was carried out is lost.
  std::function<bool()> loses_answer = [] { return false; };
  // Just before an eviction takes effect.
  std::function<void(const std::string& app)> on_evicted = [](const std::string&) {};

  std::vector<Eviction> evictions;
  std::vector<std::string> removed_by_owner;
  std::vector<PodMove> pod_moves;
  Duration longest_refusal = 0ms;  // From a pod's first refused binding to its last attempt.
  // Of the last run.
  Status status;
  std::vector<std::string> events;
  std::string metrics;

 private:
  class Process;
  struct Life {
    Instant since;  // Of its creation, its binding, its being Ready or its deletion.
    bool was_ready = false;
    std::optional<Instant> first_refused;
    int refusals = 0;
    Instant next_attempt;
  };

  void Tick();
  void Reconcile(const api::ReplicaSet& owner);
  void Schedule(api::Pod& pod);
  std::string ChooseNode(const api::Pod& pod);
  bool RefusesBinding(api::Pod& pod, const std::string& node);
  void RunContainers(api::Pod& pod);
  void CountBudgets();
  kube::EvictionResult Evict(const kube::EvictionRequest& request);
  Status Patch(const planner::PodPatch& patch);
  void Publish(api::Object object,
               api::ObjectChange::Type type = api::ObjectChange::Type::kModified);
  Time Seconds() const { return std::chrono::floor<std::chrono::seconds>(now); }

  std::map<std::string, Life> lives_;  // By pod. The first pods have none until they are deleted.
  std::map<std::string, api::Pod> templates_;   // By app.
  std::map<std::string, Instant> short_since_;  // By app.
  std::deque<std::pair<Instant, api::ObjectChange>> changes_;
  int created_ = 0;
  std::string visitor_;
};

}  // namespace rebalancer::test

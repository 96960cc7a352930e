#pragma once

#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "flight.h"
#include "rebalancer/planner/planner.h"
#include "released_pod.h"
#include "session.h"

namespace rebalancer::controller {

// Carries out the planner's decisions for one cycle, and learns from what becomes of them.
class Executor {
 public:
  // It adds each move that takes effect to `report`.
  Executor(Session& session, planner::Planner& planner, planner::Circumstances& circumstances,
           CycleReport& report);

  void Start(const planner::Decision& decision);
  // Takes in what the model now shows. The planner must be attached to the current Cluster.
  void Advance();
  // Ends the cycle: undoes the releases, and remembers the evictions that are still open.
  Status WindUp(kube::ApiClient& client);

  // False while another decision would be unsound or past a brake.
  bool MayStart() const;
  bool IsIdle() const { return underway_.empty() && retries_.empty(); }
  // Rises whenever a move starts or ends.
  uint64_t progress() const { return progress_; }
  // Rises with each back-off, which is worth storing at once.
  int setbacks() const { return setbacks_; }
  bool view_is_stale() const { return stale_view_; }

 private:
  struct Underway {
    Flight flight;
    std::optional<ReleasedPod> released;
    std::optional<size_t> listed;  // Its place in the report.
    bool noted = false;            // Its eviction has been logged and counted.
    bool reserved = false;
    // For a released pod whose replacement is Ready: the evictions tried, and when to try next.
    int attempts = 0;
    std::optional<Clock::time_point> evict_at;
  };

  void Refused(const planner::Move& move, const kube::EvictionResult& result);
  void HoldWorkload(const planner::Move& move, planner::Hold hold);
  MoveResult& ResultOf(Underway& underway);
  // These return true when the move has ended.
  bool Follow(Underway& underway);
  bool OnLanding(Underway& underway);
  bool EvictReleased(Underway& underway);
  bool Fail(Underway& underway, Outcome outcome, const std::string& why);
  bool End(Underway& underway);
  void LeaveOpen(const Flight& flight);
  void GiveBack(Underway& underway, kube::ApiClient& client);

  Session& session_;
  planner::Planner& planner_;
  planner::Circumstances& circumstances_;
  CycleReport& report_;
  std::list<Underway> underway_;
  std::multimap<Clock::time_point, std::string> retries_;  // Workloads to resume.
  std::map<std::string, int> refusals_;                    // In a row, by workload.
  Clock::time_point throttled_until_;

  uint64_t progress_ = 0;
  bool any_landed_ = false;
  int setbacks_ = 0;
  bool stale_view_ = false;
  std::optional<std::string> cannot_evict_;
  Status undo_failure_;
};

}  // namespace rebalancer::controller

#pragma once

#include <list>
#include <map>
#include <optional>
#include <string>

#include "execution/advance.h"
#include "execution/gate.h"
#include "rebalancer/planner/planner.h"
#include "steering/steerer.h"

namespace rebalancer::controller {

// Keeps the open moves of one cycle: advances each, and carries out the effects.
class Executor {
 public:
  // It adds each move that takes effect to `report`, and the brakes to `circumstances`.
  Executor(Environment& environment, Gate& gate, planner::Planner& planner,
           planner::Circumstances& circumstances, analysis::CycleReport& report,
           bool background_evictions);

  // The planner must be attached to the current Cluster for all of these but NoteChange.

  // Takes over what earlier runs have left open.
  void Recover();
  void Start(planner::Command command);
  // Takes in what the model now shows. False if the view has grown old meanwhile.
  bool Advance();
  // As each change comes in, since a landing is judged on the cluster as it was at the binding.
  void NoteChange(const cluster::StoreChange& change);
  // Lifts the fences that have served, and hands over the room that has been made.
  void TendFences() { steerer_.Do(planner_.TendFences()); }
  // From now on moves are undone or left to the next run. Advance until it is idle, if there is
  // time.
  void BeginWindUp() { ending_ = Clearance::kRunEnds; }
  // Ends the cycle: undoes what cannot be left, and notes the rest for the next run.
  Status WindUp();

  // False while another decision would be unsound or past a brake.
  bool MayStart() const;
  // The run need not stay for any move.
  bool IsIdle() const;
  bool IsSteering() const;
  // Rises whenever a move starts or ends.
  uint64_t progress() const { return progress_; }
  // Whether there has been a back-off since the last call, which is worth storing at once.
  bool TakeSetback() { return std::exchange(setback_, false); }
  bool view_is_stale() const { return stale_view_; }

 private:
  enum class Source : uint8_t { kCommand, kMarkedPod, kOurState, kOthersState };

  struct Entry {
    TrackedMove move;
    Source source;
    planner::CommandId command{};  // For the first two sources.
    std::optional<size_t> listed;  // Its place in the report.
    bool surprising = false;
    bool nominated = false;
    bool lost_its_nodes = false;  // Which is no fault of steering.
    std::optional<kube::EvictionResult> answer;
  };

  // False if it has to wait for a proven view.
  bool Drive(Entry& entry);
  Clearance ClearanceOf(const Entry& entry) const;
  size_t CountAgainstCap() const;
  // Brings the memory and the circumstances up to date with the moves.
  void TakeStock();
  analysis::MoveResult& List(Entry& entry);
  void NoteLanding(const planner::Move& move, bool surprise);
  void NoteSteeredLanding(const Entry& entry, bool missed);
  Time WholeSeconds() const;

  void Apply(Entry& entry, const effect::Send& effect);
  void Apply(Entry& entry, const effect::Store& effect);
  void Apply(Entry& entry, const effect::AnswerLost& effect);
  void Apply(Entry& entry, const effect::Throttled& effect);
  void Apply(Entry& entry, const effect::Refused& effect);
  void Apply(Entry& entry, const effect::TookEffect& effect);
  void Apply(Entry& entry, const effect::Evicted& effect);
  void Apply(Entry& entry, const effect::EvacuationStarted& effect);
  void Apply(Entry& entry, const effect::ViewIsStale& effect);
  void Apply(Entry& entry, const effect::RenewSteering& effect);
  void Apply(Entry& entry, const effect::Nominate& effect);
  void Apply(Entry& entry, const effect::EndSteering& effect);
  void Apply(Entry& entry, const effect::Landed& effect);
  void Apply(Entry& entry, const effect::StayedPending& effect);
  void Apply(Entry& entry, const effect::Concluded& effect);
  void Apply(Entry& entry, const effect::Strike& effect);
  void Apply(Entry& entry, const effect::Undone& effect);
  void Apply(Entry& entry, const planner::CommandReport& report);

  Environment& environment_;
  const policy::Pacing& pacing_;
  Gate& gate_;
  planner::Planner& planner_;
  planner::Circumstances& circumstances_;
  analysis::CycleReport& report_;
  const bool background_evictions_;
  Steerer steerer_{environment_, circumstances_};
  std::list<Entry> entries_;
  std::map<cluster::WorkloadId, int> refusals_;  // In a row.
  Instant throttled_until_;

  uint64_t progress_ = 0;
  bool any_landed_ = false;
  bool nominations_work_ = false;
  bool setback_ = false;
  bool stale_view_ = false;
  std::optional<Clearance> ending_;
  std::optional<std::string> cannot_evict_;
  Status undo_failure_;
};

}  // namespace rebalancer::controller

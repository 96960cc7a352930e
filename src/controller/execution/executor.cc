#include "execution/executor.h"

#include <algorithm>
#include <utility>

#include "execution/brakes.h"
#include "rebalancer/analysis/surprise.h"
#include "rebalancer/api/annotations.h"

namespace rebalancer::controller {
namespace {

using planner::Progress;

// Calls to the API server can be slow, and the view stands still meanwhile.
constexpr Duration kOldestView = std::chrono::milliseconds(500);
// Keeps the ConfigMap small where a webhook refuses everything.
constexpr size_t kMostStoredVetoes = 200;

}  // namespace

Executor::Executor(Environment& environment, Gate& gate, planner::Planner& planner,
                   planner::Circumstances& circumstances, analysis::CycleReport& report,
                   bool background_evictions)
    : environment_(environment),
      pacing_(environment.policy.pacing),
      gate_(gate),
      planner_(planner),
      circumstances_(circumstances),
      report_(report),
      background_evictions_(background_evictions) {}

void Executor::Recover() {
  steerer_.CleanUp();
  const auto& ours = environment_.memory.open_moves;
  for (const auto& [workload, stored] : ours)
    entries_.push_back({TrackedMove::Resume(workload, stored), Source::kOurState});
  for (const auto& [workload, stored] : environment_.others_memory.open_moves) {
    if (!ours.contains(workload))
      entries_.push_back({TrackedMove::Resume(workload, stored), Source::kOthersState});
  }
  for (Entry& entry : entries_) Drive(entry);

  const cluster::Cluster& cluster = environment_.cluster();
  for (planner::AbandonedStep& abandoned : planner::FindAbandonedSteps(cluster.store())) {
    if (planner_.CheckLimits(*abandoned.step.move.pod)) abandoned.can_be_finished = false;
    const planner::CommandId command = planner_.Adopt(abandoned.step.move);
    entries_.push_back({TrackedMove::Resume(std::move(abandoned), environment_.Now()),
                        Source::kMarkedPod, command});
  }
  TakeStock();
  if (!background_evictions_) return;
  for (const cluster::Workload& workload : cluster.workloads()) {
    for (const cluster::Pod* pod : workload.pods) {
      if (!pod->live() || pod->record->Annotation(api::annotation::kRequestEvictOnly) == nullptr ||
          pod->record->Annotation(api::annotation::kEvictionInProgress) == nullptr)
        continue;
      planner_.Report(
          planner_.Adopt(
              {.pod = pod->record, .workload = workload.id, .from = pod->record->node_name}),
          {Progress::kEnded, BackgroundEviction()});
    }
  }
}

void Executor::Start(planner::Command command) {
  if (!gate_.ProveView()) return planner_.Report(command.id, {Progress::kWithdrawn});
  TrackedMove move = TrackedMove::Begin(std::move(command.steps.front()), environment_.cluster(),
                                        environment_.Now());
  if (move.is_followed()) {
    if (auto hold = gate_.CheckNeeds(*move.step.move.pod))
      return planner_.Report(command.id, {Progress::kWithdrawn, std::move(hold)});
  }
  if (move.step.move.steered) environment_.memory.pod_moves_may_remain = true;
  move.state.attempts = refusals_[move.step.move.workload];
  move.state.may_go_on_in_background = background_evictions_;
  Drive(entries_.emplace_back(Entry{std::move(move), Source::kCommand, command.id}));
}

bool Executor::Advance() {
  const Instant looked = environment_.Now();
  const bool fresh = std::ranges::all_of(entries_, [&](Entry& entry) {
    return Drive(entry) && environment_.Now() <= looked + kOldestView;
  });
  std::erase_if(entries_,
                [](const Entry& entry) { return entry.move.state.stage == Stage::kClosed; });
  TakeStock();
  return fresh;
}

bool Executor::Drive(Entry& entry) {
  MoveState& state = entry.move.state;
  for (std::optional<Stage> before;
       std::exchange(before, state.stage) != state.stage || entry.answer;) {
    if (state.stage == Stage::kFinishing && !entry.answer && !ending_ && !gate_.ProveView())
      return false;
    const Instant now = environment_.Now();
    Observation seen =
        Observe(entry.move, environment_.cluster(), environment_.policy.settings, now);
    seen.clearance = ClearanceOf(entry);
    seen.answer = std::exchange(entry.answer, std::nullopt);
    Transition next = controller::Advance(entry.move, seen, now, pacing_);
    state = std::move(next.state);
    for (const Effect& effect : next.effects) {
      // Of a move that we know only from a stored state, there is nothing to report.
      if (entry.source == Source::kOthersState ||
          (entry.source == Source::kOurState && !std::holds_alternative<effect::Strike>(effect)))
        continue;
      std::visit([&](const auto& one) { Apply(entry, one); }, effect);
    }
  }
  return true;
}

Clearance Executor::ClearanceOf(const Entry& entry) const {
  if (ending_) return *ending_;
  const TrackedMove& move = entry.move;
  if (!move.state.awaited) return Clearance::kGo;
  if (gate_.CheckOpen()) return Clearance::kStop;
  if (move.state.stage > Stage::kPutOff) return Clearance::kGo;
  if (circumstances_.everything_held) return Clearance::kStop;
  const bool in_probation = std::ranges::any_of(entries_, [&](const Entry& other) {
    return other.move.state.stage == Stage::kProbation &&
           other.move.step.move.workload == move.step.move.workload;
  });
  const size_t others = CountAgainstCap() - (move.CountsAgainstCap() ? 1 : 0);
  return in_probation || others >= pacing_.max_unready_replacements ? Clearance::kWait
                                                                    : Clearance::kGo;
}

size_t Executor::CountAgainstCap() const {
  return std::ranges::count_if(entries_,
                               [](const Entry& entry) { return entry.move.CountsAgainstCap(); });
}

void Executor::TakeStock() {
  auto& stored = environment_.memory.open_moves;
  stored.clear();
  std::vector<const TrackedMove*> not_awaited;
  for (const Entry& entry : entries_) {
    if (!entry.move.state.awaited) not_awaited.push_back(&entry.move);
    const std::optional<OpenMove> record = entry.move.Stored();
    if (!record || entry.source == Source::kOthersState) continue;
    const cluster::WorkloadId& workload = entry.move.step.move.workload;
    if (entry.move.CountsAgainstCap()) {
      stored.insert_or_assign(workload, *record);
    } else if (stored.size() < kMostStoredVetoes) {
      stored.emplace(workload, *record);
    }
  }
  if (!circumstances_.everything_held) circumstances_.everything_held = gate_.CheckOpen();
  ApplyBrakes(not_awaited, pacing_, circumstances_);
}

void Executor::NoteChange(const cluster::StoreChange& change) {
  const cluster::PodRecord* pod = change.new_pod.get();
  if (pod == nullptr || !pod->bound || (change.old_pod != nullptr && change.old_pod->bound)) return;
  for (Entry& entry : entries_) {
    if (entry.move.state.landed || entry.move.step.move.steered) continue;
    const planner::Outlook* outlook = OutlookOn(entry.move.step, *pod->node_name);
    if (outlook == nullptr || outlook->gain || outlook->chance >= analysis::kSurprisingChance)
      continue;
    const cluster::Cluster& cluster = environment_.cluster();
    const planner::Settings& settings = environment_.policy.settings;
    if (Observe(entry.move, cluster, settings, environment_.Now()).replacement.get() == pod)
      entry.surprising = analysis::ContradictsModel(cluster.store(), *pod, settings.scheduler,
                                                    circumstances_.version);
  }
}

bool Executor::MayStart() const {
  const Instant now = environment_.Now();
  const bool capped = CountAgainstCap() >= pacing_.max_unready_replacements;
  int late = 0;
  int surprises = 0;
  for (const Entry& entry : entries_) {
    const MoveState& state = entry.move.state;
    if (entry.move.HoldsUpOthers(now) || (capped && state.stage == Stage::kPutOff)) return false;
    if (state.stage != Stage::kPlacing || !state.awaited || entry.move.step.outlooks.empty())
      continue;
    if (nominations_work_ && state.pod_move_made) continue;
    ++late;
    const planner::Move& move = entry.move.step.move;
    const Memory& memory = environment_.memory;
    surprises =
        std::max(surprises, move.steered ? memory.steering.CountSurprises()
                                         : memory.SurprisesOf(*move.pod->spec->scheduler_name));
  }
  // Each late landing could be a surprise, and until one has come, pods may not be coming at all.
  const int most_late = any_landed_ ? Memory::kMostSurprises - surprises : 1;
  return late < most_late && now >= throttled_until_;
}

bool Executor::IsIdle() const {
  return std::ranges::none_of(entries_,
                              [](const Entry& entry) { return entry.move.state.awaited; });
}

bool Executor::IsSteering() const {
  return std::ranges::any_of(
      entries_, [](const Entry& entry) { return entry.move.state.pod_move_made.has_value(); });
}

Status Executor::WindUp() {
  ending_ = Clearance::kLastChance;
  for (Entry& entry : entries_) Drive(entry);
  TakeStock();
  if (environment_.memory.pod_moves_may_remain && environment_.HoldsLease()) steerer_.CleanUp();
  for (const analysis::MoveResult& result : *report_.results)
    environment_.metrics.CountOutcome(result.outcome);
  RETURN_IF_ERROR(undo_failure_);
  if (!cannot_evict_ || !report_.plan.moves.empty()) return absl::OkStatus();
  return absl::PermissionDeniedError("no move could be made: " + *cannot_evict_);
}

}  // namespace rebalancer::controller

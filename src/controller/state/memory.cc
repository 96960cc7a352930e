#include "rebalancer/controller/memory.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace rebalancer::controller {
namespace {

// Strikes and repairs count for this long after the back-off that they caused.
constexpr std::chrono::hours kRemembered(24);
constexpr const char* kResetRemedy = "wait, or delete the ConfigMap rebalancer-state";

void Strike(BackOff& back_off, std::string why, Time now, const policy::Pacing& pacing) {
  Duration length = pacing.back_off;
  for (int32_t i = 0; i < back_off.strikes && length < pacing.max_back_off; ++i) length *= 2;
  back_off = {
      .until = now + std::chrono::ceil<std::chrono::seconds>(std::min(length, pacing.max_back_off)),
      .strikes = std::min(back_off.strikes + 1, 64),
      .why = std::move(why)};
}

// True when that makes too many, which are then forgotten.
bool AddLanding(SchedulerNote& note, bool surprise) {
  note.surprises.push_back(surprise);
  if (note.surprises.size() > Memory::kLandingsKept) note.surprises.erase(note.surprises.begin());
  if (note.CountSurprises() < Memory::kMostSurprises) return false;
  note.surprises.clear();
  return true;
}

Time LastActive(const WorkloadNote& note) {
  return std::max(note.back_off.until, note.repair ? note.repair->at : Time());
}

template <typename Key, typename Note>
void ImposeBackOffs(const std::map<Key, Note>& notes, Time now,
                    std::map<Key, planner::Hold>& holds) {
  for (const auto& [key, note] : notes) {
    if (note.back_off.until <= now) continue;
    holds.insert_or_assign(key, planner::Hold{planner::HoldReason::kBackedOff,
                                              fmt::format("{}; stopped until {}", note.back_off.why,
                                                          FormatTime(note.back_off.until)),
                                              kResetRemedy});
  }
}

}  // namespace

int SchedulerNote::CountSurprises() const {
  return static_cast<int>(std::ranges::count(surprises, true));
}

void Memory::AddBackOff(const cluster::WorkloadId& workload, std::string why, Time now,
                        const policy::Pacing& pacing) {
  Strike(workloads[workload].back_off, std::move(why), now, pacing);
}

void Memory::CoolDown(const cluster::WorkloadId& workload, Time now, const policy::Pacing& pacing) {
  BackOff& back_off = workloads[workload].back_off;
  const Time until = now + std::chrono::ceil<std::chrono::seconds>(pacing.usage_cool_down);
  if (until > back_off.until)
    back_off = {until, back_off.strikes, "it is cooling down after a move for measured usage"};
}

void Memory::NoteLanding(const std::string& scheduler, bool surprise, Time now,
                         const policy::Pacing& pacing) {
  SchedulerNote& note = schedulers[scheduler];
  if (!AddLanding(note, surprise)) return;
  Strike(note.back_off,
         fmt::format("{} placed {} pods where we did not expect, so its configuration probably "
                     "differs from ours (try `rebalancer verify`)",
                     scheduler, kMostSurprises),
         now, pacing);
}

void Memory::NoteSteeredLanding(bool missed, Time now, const policy::Pacing& pacing) {
  // Those that were under way when it stopped tell nothing new.
  if (steering.back_off.until > now || !AddLanding(steering, missed)) return;
  Strike(steering.back_off,
         fmt::format("{} steered pods missed their nodes, so check that the scheduler honours "
                     "nominatedNodeName and that nothing refuses our patches of pods/status",
                     kMostSurprises),
         now, pacing);
}

int Memory::SurprisesOf(const std::string& scheduler) const {
  const auto found = schedulers.find(scheduler);
  return found == schedulers.end() ? 0 : found->second.CountSurprises();
}

void Memory::NoteRepair(const cluster::WorkloadId& workload, int32_t excess_found, Repair repair,
                        const policy::Pacing& pacing) {
  WorkloadNote& note = workloads[workload];
  const bool was_undone =
      note.repair && (note.repair->complete || excess_found > note.repair->excess_left);
  note.repair = repair;
  if (was_undone && note.back_off.until <= repair.at) {
    Strike(note.back_off, "its repairs keep being undone, as by an autoscaler's scale-in",
           repair.at, pacing);
  }
}

void Memory::Include(const Memory& other) {
  const auto include = [](auto& ours, const auto& theirs) {
    for (const auto& [key, note] : theirs) {
      if (note.back_off.until > ours[key].back_off.until) ours[key].back_off = note.back_off;
    }
  };
  include(workloads, other.workloads);
  include(schedulers, other.schedulers);
  if (other.steering.back_off.until > steering.back_off.until)
    steering.back_off = other.steering.back_off;
  open_moves.insert(other.open_moves.begin(), other.open_moves.end());
}

void Memory::Forget(Time now) {
  std::erase_if(workloads,
                [&](const auto& entry) { return LastActive(entry.second) + kRemembered < now; });
  for (auto& [name, note] : schedulers) {
    if (note.back_off.until + kRemembered < now) note.back_off = {};
  }
  if (steering.back_off.until + kRemembered < now) steering.back_off = {};
  if (workloads.size() <= kMostWorkloads) return;
  std::vector<std::pair<Time, cluster::WorkloadId>> by_age;
  by_age.reserve(workloads.size());
  for (const auto& [key, note] : workloads) by_age.emplace_back(LastActive(note), key);
  std::ranges::sort(by_age);
  for (size_t i = 0; workloads.size() > kMostWorkloads; ++i) workloads.erase(by_age[i].second);
}

void Memory::Impose(planner::Circumstances& circumstances) const {
  ImposeBackOffs(workloads, circumstances.now, circumstances.held_workloads);
  ImposeBackOffs(schedulers, circumstances.now, circumstances.held_schedulers);
  if (const BackOff& back_off = steering.back_off; back_off.until > circumstances.now) {
    circumstances.steering_fault =
        fmt::format("{}; stopped until {}, or until you delete the ConfigMap rebalancer-state",
                    back_off.why, FormatTime(back_off.until));
  }
}

}  // namespace rebalancer::controller

#include "rebalancer/controller/dry_run.h"

#include <utility>

#include <fmt/format.h>

#include "execution/brakes.h"
#include "rebalancer/controller/usage_reader.h"
#include "rebalancer/planner/planner.h"
#include "state/memory_store.h"
#include "telemetry/reporting.h"

namespace rebalancer::controller {

Status ReadMemoryInto(api::Origin& origin, kube::ApiClient& client,
                      const std::optional<std::string>& state_namespace) {
  ASSIGN_OR_RETURN(const StoredMemory stored, MemoryStore(state_namespace).Read(client));
  Memory memory = stored.own.value_or(Memory());
  memory.Include(stored.of_others);
  // Written anew, so that a snapshot holds nothing of it that we do not read.
  origin.memory = memory == Memory() ? "" : FormatMemory(memory);
  origin.paused = !stored.paused_in.empty();
  return absl::OkStatus();
}

Result<planner::Circumstances> GatherCircumstances(const api::Origin& origin,
                                                   const policy::Policy& policy,
                                                   kube::ApiClient* client) {
  planner::Circumstances circumstances = CircumstancesOf(origin);
  ASSIGN_OR_RETURN(const Memory memory, Recall(origin.memory));
  memory.Impose(circumstances);
  circumstances.everything_held = CheckSchedule(
      policy.pacing, origin.paused ? PauseState::kPaused : PauseState::kRunning, circumstances.now);
  if (client != nullptr) {
    ASSIGN_OR_RETURN(circumstances.usage, ReadUsage(*client, policy));
  }
  return circumstances;
}

analysis::CycleReport DryRun(cluster::Cluster& cluster, const api::Origin& origin,
                             const policy::Policy& policy, planner::Circumstances circumstances) {
  // GatherCircumstances has refused a memory that cannot be read.
  ReviewOpenMoves(ParseMemory(origin.memory).value_or(Memory()), cluster, policy, circumstances);
  analysis::CycleReport report = BeginReport(cluster, origin, policy);
  planner::Planner planner(policy.settings, circumstances);
  planner.Attach(cluster);
  report.plan = planner.PlanAll();
  report.after = report.plan.moves.empty() ? report.before : analysis::MeasureBalance(cluster);
  NoteSteeringFault(policy, circumstances, report);
  if (const size_t more = policy.settings.steer ? 0 : planner.CountRepairsBySteering(); more > 0) {
    report.notices.push_back(fmt::format(
        "Steering would repair {} more {}: set rebalancer.steer, and apply manifests/steering.",
        more, more == 1 ? "replica" : "replicas"));
  }
  LogDryMoves(report.plan);
  return report;
}

}  // namespace rebalancer::controller

#include "inputs.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "commands.h"
#include "logging.h"
#include "rebalancer/controller/pause.h"
#include "terminal.h"

namespace rebalancer::cli {
namespace {

std::string_view CostOfLacking(api::Kind kind) {
  using enum api::Kind;
  switch (kind) {
    case kNamespace:
      return "rules that select namespaces by label hold every pod";
    case kReplicaSet:
    case kReplicationController:
    case kStatefulSet:
    case kDeployment:
      return "their pods are held, but for a Deployment's, which are judged from the pods alone";
    case kService:
      return "default spreading may be misjudged";
    case kPodDisruptionBudget:
      return "the plan may show moves that a budget forbids";
    case kPersistentVolumeClaim:
    case kPersistentVolume:
    case kCsiNode:
    case kVolumeAttachment:
      return "pods with volumes are held, or attach limits are missed";
    case kPriorityClass:
      return "a priority threshold cannot be given by name, and a deleted class is missed";
    default:
      return "the plan may show moves whose replacement the API server would refuse";
  }
}

// One notice for each cost.
std::vector<std::string> NoticesOfAbsent(const std::vector<api::Kind>& kinds) {
  std::vector<std::string> notices;
  for (auto kind = kinds.begin(); kind != kinds.end();) {
    const std::string_view cost = CostOfLacking(*kind);
    std::vector<std::string> names;
    for (; kind != kinds.end() && CostOfLacking(*kind) == cost; ++kind)
      names.emplace_back(api::InfoOf(*kind).resource);
    notices.push_back(fmt::format("The snapshot has no {}. If the cluster has some, {}.",
                                  absl::StrJoin(names, ", "), cost));
  }
  return notices;
}

// A mistyped namespace would otherwise look like a balanced one.
void NoticeEmptyFocus(const strategies::Scope& focus, Model& model) {
  const auto& pods = model.reading.store->tables().pods;
  if (pods.empty()) return;
  if (std::ranges::none_of(pods, [&](const auto& pod) { return focus.Covers(*pod->identity); }))
    model.notices.emplace_back("No pod matches --namespace and --selector.");
}

}  // namespace

Result<policy::Policy> LoadPolicy(const Options& options) {
  Result<policy::Policy> policy = policy::LoadPolicy(options.run.policy);
  if (!policy.ok()) return BadUsage(policy.status());
  for (const std::string& warning : policy->warnings) ReportProblem(Problem::kWarning, warning);
  return policy;
}

void LeaveToTheSystem::operator()([[maybe_unused]] Model* model) const {
#ifdef REBALANCER_SANITIZED
  delete model;
#endif
}

Result<ModelPointer> LoadModel(const Options& options, const Cancellation& cancellation) {
  ModelPointer model(new Model());
  ASSIGN_OR_RETURN(model->policy, LoadPolicy(options));
  controller::Reading& reading = model->reading;
  std::optional<kube::ApiClient> client;
  if (options.snapshots.empty()) {
    ASSIGN_OR_RETURN(const auto credentials, kube::Credentials::Load(options.access));
    client.emplace(credentials, cancellation);
    ShowProgress("Reading the cluster...");
    ASSIGN_OR_RETURN(reading, controller::ReadCluster(*client, controller::kCurrentIfSmall));
    RETURN_IF_ERROR(
        controller::ReadMemoryInto(reading.origin, *client, options.run.state_namespace));
  } else {
    ShowProgress("Reading the snapshot...");
    ASSIGN_OR_RETURN(reading, controller::ReadSnapshot(options.snapshots));
  }
  reading.origin.paused = reading.origin.paused || controller::IsPaused(*reading.store);
  ASSIGN_OR_RETURN(
      model->circumstances,
      controller::GatherCircumstances(reading.origin, model->policy, client ? &*client : nullptr));
  model->circumstances.focus = options.run.focus;
  model->notices = NoticesOfAbsent(reading.absent);
  NoticeEmptyFocus(options.run.focus, *model);

  ShowProgress(fmt::format("Planning {} pods on {} nodes...", reading.store->tables().pods.size(),
                           reading.store->tables().nodes.size()));
  if (!options.what_if.empty()) {
    Result<analysis::Aftermath> aftermath =
        analysis::Imagine(options.what_if, model->policy.settings.scheduler,
                          model->circumstances.version, *reading.store);
    if (!aftermath.ok()) return BadUsage(aftermath.status());
    model->aftermath = *std::move(aftermath);
  }
  model->cluster = std::make_unique<cluster::Cluster>(*reading.store);
  return model;
}

analysis::CycleReport PlanModel(Model& model) {
  analysis::CycleReport cycle =
      controller::DryRun(*model.cluster, model.reading.origin, model.policy, model.circumstances);
  cycle.notices.insert(cycle.notices.end(), model.notices.begin(), model.notices.end());
  ShowProgress("");
  return cycle;
}

}  // namespace rebalancer::cli

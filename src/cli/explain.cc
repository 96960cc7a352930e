#include <algorithm>
#include <iostream>
#include <set>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "commands.h"
#include "inputs.h"
#include "logging.h"
#include "terminal.h"

namespace rebalancer::cli {
namespace {

struct Subject {
  std::string_view kind;
  std::string ns;
  std::string name;

  std::string FullName() const { return ns + "/" + name; }
};

// With kubectl's spellings.
std::optional<std::string_view> KindNamed(std::string word) {
  absl::AsciiStrToLower(&word);
  if (word == "pod" || word == "pods" || word == "po") return "Pod";
  if (word == "deployment" || word == "deployments" || word == "deploy") return "Deployment";
  if (word == "statefulset" || word == "statefulsets" || word == "sts") return "StatefulSet";
  return std::nullopt;
}

Result<Subject> SubjectOf(const Options& options) {
  const auto kind = options.words.size() == 2 ? KindNamed(options.words[0]) : std::nullopt;
  if (!kind) return BadUsage("explain needs pod, deployment or statefulset, and then NS/NAME");
  const std::string& name = options.words[1];
  if (const size_t slash = name.find('/'); slash != std::string::npos)
    return Subject{*kind, name.substr(0, slash), name.substr(slash + 1)};
  const std::vector<std::string>& namespaces = options.run.focus.included_namespaces;
  if (namespaces.size() != 1) return BadUsage("give the name as NS/NAME, or one --namespace");
  return Subject{*kind, namespaces[0], name};
}

bool BelongsTo(const cluster::Workload& workload, const Subject& subject) {
  return workload.DisplayName() == subject.FullName() &&
         (workload.family != nullptr ? workload.family->kind : workload.owner.kind) == subject.kind;
}

Status ExplainOnePod(const Subject& subject, Model& model, const report::Style& style) {
  const auto record = model.reading.store->FindPod(subject.ns, subject.name);
  if (record == nullptr) return absl::NotFoundError("there is no pod " + subject.FullName());
  model.circumstances.focus = {};
  const analysis::Explanation explanation = analysis::ExplainPod(
      *model.cluster, *model.cluster->FindPod(*record), model.policy.settings, model.circumstances);
  ShowProgress("");
  for (const std::string& notice : model.notices) ReportProblem(Problem::kWarning, notice);
  return report::WritePod(explanation, model.what_if(), style, std::cout);
}

// Plans everything, since other workloads take room and count against the limits.
Status ExplainWorkload(const Subject& subject, Model& model, const report::Style& style) {
  std::set<cluster::WorkloadId> keys;
  std::vector<cluster::Shared<cluster::PodRecord>> pods;
  for (const cluster::Workload& workload : model.cluster->workloads()) {
    if (!BelongsTo(workload, subject)) continue;
    keys.insert(workload.id);
    for (const cluster::Pod* pod : workload.pods) pods.push_back(pod->record);
  }
  if (pods.empty()) {
    return absl::NotFoundError(
        fmt::format("no pod belongs to a {} {}", subject.kind, subject.FullName()));
  }
  analysis::CycleReport cycle = PlanModel(model);
  const auto of_another = [&](const auto& entry) { return !keys.contains(entry.workload); };
  std::erase_if(cycle.plan.moves, of_another);
  std::erase_if(cycle.plan.held, of_another);
  std::erase_if(cycle.before.workloads, [&](const auto& one) { return !keys.contains(one.id); });
  return report::WriteWorkload(pods, {.cycle = cycle, .what_if = model.what_if()}, style,
                               std::cout);
}

}  // namespace

Result<Exit> ExplainCommand(const Options& options, const Cancellation& cancellation) {
  const report::Style style = StyleOf(options);
  if (style.format == report::Format::kHtml) return BadUsage("explain has no -o html; plan has");
  ASSIGN_OR_RETURN(const Subject subject, SubjectOf(options));
  ASSIGN_OR_RETURN(const ModelPointer model, LoadModel(options, cancellation));
  RETURN_IF_ERROR(subject.kind == "Pod" ? ExplainOnePod(subject, *model, style)
                                        : ExplainWorkload(subject, *model, style));
  return Exit::kDone;
}

}  // namespace rebalancer::cli

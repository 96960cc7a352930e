#include "commands.h"

#include <array>
#include <iostream>

#include <absl/strings/cord.h>
#include <fmt/format.h>

#include "flags.h"
#include "inputs.h"
#include "rebalancer/api/snapshot_writer.h"
#include "rebalancer/controller/pause.h"
#include "rebalancer/report/table.h"
#include "terminal.h"

namespace rebalancer::cli {
namespace {

constexpr const char* kBadUsageMark = "bad-usage";

std::string NameOfCluster(const kube::Access& access) {
  return access.context.empty() ? access.endpoint.url.ToString() : access.context;
}

Result<Exit> SnapshotCommand(const Options& options, const Cancellation& cancellation) {
  const report::Format format = options.format.value_or(report::Format::kJson);
  if (format != report::Format::kJson && format != report::Format::kYaml)
    return BadUsage("a snapshot is json or yaml");
  ASSIGN_OR_RETURN(const auto credentials, kube::Credentials::Load(options.access));
  kube::ApiClient client(credentials, cancellation);
  // Made at the first object, so that a server that cannot be reached leaves no output.
  std::optional<api::SnapshotWriter> writer;
  const auto started = [&]() -> api::SnapshotWriter& {
    if (writer) return *writer;
    return writer.emplace(std::cout, format == report::Format::kYaml ? api::SnapshotFormat::kYaml
                                                                     : api::SnapshotFormat::kJson);
  };
  ASSIGN_OR_RETURN(api::Origin origin,
                   controller::ListCluster(client, controller::kCurrentIfSmall,
                                           controller::Delivery::kKindByKind,
                                           [&](api::Object&& object) { started().Write(object); }));
  RETURN_IF_ERROR(controller::ReadMemoryInto(origin, client, options.run.state_namespace));
  const Status written = started().Finish(origin);
  // FlushOutput tells a full disk from a reader that has seen enough.
  if (std::cout.good()) RETURN_IF_ERROR(written);
  return Exit::kDone;
}

Result<Exit> PauseCommand(const Options& options, const Cancellation& cancellation) {
  ASSIGN_OR_RETURN(const auto credentials, kube::Credentials::Load(options.access));
  kube::ApiClient client(credentials, cancellation);
  RETURN_IF_ERROR(controller::Pause(client));
  report::WriteLine(
      std::cout, {},
      fmt::format("Paused {}. Every run stops evicting within 5 seconds, until `{} resume`.",
                  NameOfCluster(client.access()), options.program));
  return Exit::kDone;
}

Result<Exit> ResumeCommand(const Options& options, const Cancellation& cancellation) {
  ASSIGN_OR_RETURN(const auto credentials, kube::Credentials::Load(options.access));
  kube::ApiClient client(credentials, cancellation);
  RETURN_IF_ERROR(controller::Resume(client, options.run.state_namespace));
  report::WriteLine(
      std::cout, {},
      fmt::format("Resumed {}. The next run or cycle may evict.", NameOfCluster(client.access())));
  return Exit::kDone;
}

Result<Exit> ValidateCommand(const Options& options, const Cancellation& /*cancellation*/) {
  const policy::PolicySource& source = options.run.policy;
  if (source.policy_file.empty() && source.scheduler_config.empty())
    return BadUsage("validate needs --policy-config-file or --scheduler-config");
  ASSIGN_OR_RETURN(const policy::Policy policy, LoadPolicy(options));
  report::WriteLine(std::cout, {},
                    (source.policy_file.empty() ? source.scheduler_config : source.policy_file) +
                        " is valid" +
                        (policy.warnings.empty()
                             ? "."
                             : ", with " + report::Count(policy.warnings.size(), "warning") + "."));
  return Exit::kDone;
}

Result<Exit> VersionCommand(const Options& /*options*/, const Cancellation& /*cancellation*/) {
  std::cout << "rebalancer " REBALANCER_VERSION "\n";
  return Exit::kDone;
}

constexpr unsigned kReadsPolicyAndCluster = kLogging | kConnection | kPolicy | kOutput;

constexpr auto kCommands = std::to_array<Command>({
    {"plan", "", "Show what `run` would move, and what it would leave alone and why",
     kReadsPolicyAndCluster | kSnapshots | kFocus | kWhatIf | kExitCode, PlanCommand},
    {"run", "", "Make the moves, once or at an interval",
     kReadsPolicyAndCluster | kSnapshots | kFocus | kExitCode | kRunning | kServing | kElection |
         kIgnored,
     RunCommand, Interruption::kFinish},
    {"explain", "pod|deployment|statefulset NS/NAME",
     "Show the verdict on a pod or workload, and how each node scores",
     kReadsPolicyAndCluster | kSnapshots | kFocus | kWhatIf, ExplainCommand},
    {"pause", "", "Stop every run in the cluster from evicting", kLogging | kConnection,
     PauseCommand},
    {"resume", "", "Lift a pause", kLogging | kConnection, ResumeCommand},
    {"verify", "", "Watch pods being scheduled, and report how often we predict their nodes",
     kReadsPolicyAndCluster | kWatching, VerifyCommand, Interruption::kFinish},
    {"snapshot", "", "Write what the other commands read to standard output",
     kLogging | kConnection | kOutput, SnapshotCommand},
    {"validate", "", "Check a policy file, with no cluster", kLogging | kPolicy, ValidateCommand},
    {"completion", "bash|zsh", "Print a shell completion script", 0, CompletionCommand},
    {"version", "", "Print the version", kLogging, VersionCommand},
});

}  // namespace

Status BadUsage(const Status& status) {
  Status marked = status;
  marked.SetPayload(kBadUsageMark, {});
  return marked;
}

Status BadUsage(const std::string& message) {
  return BadUsage(absl::InvalidArgumentError(message));
}

bool IsBadUsage(const Status& status) { return status.GetPayload(kBadUsageMark).has_value(); }

std::span<const Command> AllCommands() { return kCommands; }

}  // namespace rebalancer::cli

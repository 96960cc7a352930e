#include <iostream>
#include <utility>

#include "commands.h"
#include "inputs.h"
#include "terminal.h"

namespace rebalancer::cli {
namespace {

Exit ExitFor(const Options& options, const planner::Plan& plan) {
  if (!options.detailed_exit_code) return Exit::kDone;
  if (!plan.moves.empty()) return Exit::kHasMoves;
  return plan.held.empty() ? Exit::kDone : Exit::kOnlyHeld;
}

Result<controller::LeaseOptions> LeaseOf(const Options& options) {
  using std::chrono::seconds;
  controller::LeaseOptions lease;
  if (options.run.lease.required) {
    // As descheduler's, so that the two exclude each other during a change-over.
    lease = {.required = true,
             .name = "descheduler",
             .duration = seconds(137),
             .renew_deadline = seconds(107),
             .retry_period = seconds(26)};
  }
  lease.ns = options.run.state_namespace.value_or(lease.ns);
  for (const auto& set : options.lease_settings) set(lease);
  if (lease.duration <= lease.renew_deadline || lease.renew_deadline <= lease.retry_period) {
    return BadUsage(
        "--leader-elect-lease-duration must exceed the renew deadline, and that the retry period");
  }
  return lease;
}

bool Serves(const Options& options, bool in_cluster) {
  const ServingOptions& serving = options.serving;
  const bool asked = serving.address || serving.port || !serving.certificate_file.empty();
  const bool expected =
      in_cluster || options.run.interval || (options.upstream_form && !options.run.dry_run);
  return serving.port != 0 && (asked || expected);
}

// Otherwise the controller makes the plans, and answers probes meanwhile.
bool IsPlainPlan(const Options& options) {
  if (!options.run.dry_run || options.run.interval) return false;
  if (!options.snapshots.empty()) return true;
  const Result<kube::Access> access = kube::FindAccess(options.access);
  return !Serves(options, access.ok() && access->in_cluster);
}

Result<std::optional<kube::ServerOptions>> ServerOf(const Options& options, bool in_cluster) {
  constexpr uint16_t kDefaultPort = 10258;
  const ServingOptions& serving = options.serving;
  if (serving.certificate_file.empty() != serving.key_file.empty())
    return BadUsage("--tls-cert-file and --tls-private-key-file go together");
  if (!Serves(options, in_cluster)) return std::nullopt;
  kube::ServerOptions server = {.address = serving.address.value_or("0.0.0.0"),
                                .port = serving.port.value_or(kDefaultPort)};
  ASSIGN_OR_RETURN(server.certificate,
                   serving.certificate_file.empty()
                       ? kube::MakeSelfSignedCertificate()
                       : kube::ReadCertificate(serving.certificate_file, serving.key_file));
  return server;
}

}  // namespace

Result<Exit> PlanCommand(const Options& options, const Cancellation& cancellation) {
  ASSIGN_OR_RETURN(const ModelPointer model, LoadModel(options, cancellation));
  const analysis::CycleReport cycle = PlanModel(*model);
  model->cluster.reset();  // The report reuses its memory.
  RETURN_IF_ERROR(
      report::WritePlan({cycle, options.run.focus, model->what_if()}, StyleOf(options), std::cout));
  return ExitFor(options, cycle.plan);
}

Result<Exit> RunCommand(const Options& options, const Cancellation& cancellation) {
  if (IsPlainPlan(options)) return PlanCommand(options, cancellation);
  if (!options.snapshots.empty())
    return BadUsage("run needs a cluster; --snapshot is for plan and explain");
  const report::Style style = StyleOf(options);
  controller::RunOptions run = options.run;
  if (run.interval && style.format == report::Format::kHtml)
    return BadUsage("-o html is one page, so it cannot go with --descheduling-interval");
  ASSIGN_OR_RETURN(run.lease, LeaseOf(options));
  ASSIGN_OR_RETURN(policy::Policy policy, LoadPolicy(options));
  ASSIGN_OR_RETURN(const auto credentials, kube::Credentials::Load(options.access));
  ASSIGN_OR_RETURN(run.server, ServerOf(options, credentials->access().in_cluster));

  Exit exit = Exit::kDone;
  // Output that fails must not stop a run halfway through a move.
  Status written;
  const auto on_cycle = [&](const analysis::CycleReport& cycle) {
    exit = ExitFor(options, cycle.plan);
    ShowProgress("");
    // A container's log has both streams, and a table would break its readers.
    if (options.log.json && !options.format) return;
    if (run.interval && style.format == report::Format::kYaml) std::cout << "---\n";
    written.Update(report::WritePlan({cycle, run.focus}, style, std::cout));
    std::cout.flush();
  };
  ShowProgress(run.dry_run ? "Planning..." : "Rebalancing; -v=1 shows each eviction...");
  RETURN_IF_ERROR(controller::Run(credentials, std::move(policy), run, cancellation, on_cycle));
  RETURN_IF_ERROR(written);
  return exit;
}

}  // namespace rebalancer::cli

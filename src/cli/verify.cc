#include <iostream>

#include <glog/logging.h>

#include "commands.h"
#include "inputs.h"
#include "rebalancer/report/table.h"
#include "rebalancer/report/verification.h"
#include "terminal.h"

namespace rebalancer::cli {

Result<Exit> VerifyCommand(const Options& options, const Cancellation& cancellation) {
  const report::Style style = StyleOf(options);
  if (style.format == report::Format::kHtml) return BadUsage("verify has no -o html; plan has");
  ASSIGN_OR_RETURN(const policy::Policy policy, LoadPolicy(options));
  ASSIGN_OR_RETURN(const auto credentials, kube::Credentials::Load(options.access));
  const auto on_progress = [](const analysis::Verification& seen) {
    LOG_FIRST_N(INFO, 1) << "Watching for pods to be scheduled; interrupt for the report";
    ShowProgress(report::Count(seen.pods, "pod") + " so far");
  };
  const Result<analysis::Verification> verification = controller::Verify(
      credentials, policy.settings.scheduler, options.verify, cancellation, on_progress);
  ShowProgress("");
  RETURN_IF_ERROR(verification.status());
  RETURN_IF_ERROR(report::WriteVerification(*verification, style, std::cout));
  return Exit::kDone;
}

}  // namespace rebalancer::cli

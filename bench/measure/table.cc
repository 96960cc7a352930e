#include <cstdio>

#include <fmt/format.h>

#include "harness/files.h"
#include "harness/policy.h"
#include "harness/product.h"
#include "measure/trials.h"

namespace rebalancer::bench {

void PrintHeading() {
  fmt::print("| Cluster | What | Wall, s | CPU, s | Peak, MiB | Result |\n");
  fmt::print("|---|---|--:|--:|--:|---|\n");
}

void Bench::PrintRow(const std::string& what, const std::optional<Cost>& cost,
                     const std::string& result) const {
  const std::string figures = cost ? fmt::format("{:.2f} | {:.2f} | {:.0f}", cost->wall_seconds,
                                                 cost->cpu_seconds, cost->peak_mebibytes)
                                   : " | | ";
  fmt::print("| {} | {} | {} | {} |\n", cluster, what, figures, result);
  std::fflush(stdout);
}

std::string OurBinary() { return e2e::Product().CommandFor({}).argv.front(); }

std::string PolicyFlag(const std::string& name) {
  if (name == kAtFullSpeed || name == kSteered) {
    return "--policy-config-file=" +
           e2e::ScratchFile("policy.yaml",
                            e2e::BuiltInPolicyAtFullSpeed(name == kSteered ? "steer: true" : ""));
  }
  return "--policy-config-file=" + e2e::SourcePath("bench/policies/" + name + ".yaml");
}

}  // namespace rebalancer::bench

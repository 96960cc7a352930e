#include <utility>

#include <fmt/format.h>

#include "measure/excess.h"
#include "measure/trials.h"

namespace rebalancer::bench {
namespace {

// Prints the number of bytes.
Timed Download(Stage& stage, const std::string& encoding) {
  stage.AwaitRest();
  const e2e::Access& access = stage.access();
  return TimeProgram({"curl", "--silent", "--show-error", "--fail", "--http1.1", "--cacert",
                      access.authority, "--header", "Authorization: Bearer " + access.token,
                      "--header", "Accept: application/vnd.kubernetes.protobuf", "--header",
                      "Accept-Encoding: " + encoding, "--output", "/dev/null", "--write-out",
                      "%{size_download}", access.server + "/api/v1/pods?resourceVersion=0"});
}

std::string SizeOf(const Timed& download) {
  return fmt::format("{:.0f} MB", std::stod(download.out) / 1e6);
}

}  // namespace

Cost TryPlan(const Bench& bench, const std::string& policy) {
  std::vector<std::string> plan = {OurBinary(), "plan", "-o", "json",
                                   bench.stage.kubeconfig_flag()};
  if (!policy.empty()) plan.push_back(PolicyFlag(policy));
  std::vector<Cost> downloads;
  std::vector<Cost> plans;
  Timed download;
  Timed planned;
  for (int i = 0; i < bench.repeats; ++i) {
    download = Download(bench.stage, "identity");
    downloads.push_back(download.cost);
    bench.stage.AwaitRest();
    planned = TimeProgram(plan);
    plans.push_back(planned.cost);
  }
  const e2e::Json moves = std::move(e2e::Json::parse(planned.out).at("moves"));
  const Cost ours = Median(plans);
  bench.PrintRow("bare download", Median(downloads), SizeOf(download));
  bench.PrintRow(policy.empty() ? "plan" : "plan, " + policy, ours,
                 fmt::format("{:.1f} times the download; {} moves remove {}",
                             ours.wall_seconds / Median(downloads).wall_seconds, moves.size(),
                             ShareRemoved(bench.stage.layout(),
                                          AfterPlan(bench.stage.layout(), moves), moves.size())));
  return ours;
}

void TryUpstream(const Bench& bench, const std::string& binary, const Cost& ours) {
  for (const auto& [what, policy] : {std::pair("descheduler with nodeFit", "upstream-node-fit"),
                                     {"descheduler without nodeFit", "upstream"}}) {
    bench.stage.AwaitRest();
    const Cost theirs =
        TimeProgram({binary, PolicyFlag(policy), bench.stage.kubeconfig_flag(),
                     "--bind-address=127.0.0.1", fmt::format("--secure-port={}", e2e::FreePort())})
            .cost;
    bench.PrintRow(what, theirs,
                   fmt::format("{:.1f} times our time, {:.1f} times our memory",
                               theirs.wall_seconds / ours.wall_seconds,
                               theirs.peak_mebibytes / ours.peak_mebibytes));
  }
}

void TryGzip(const Bench& bench) {
  const Timed download = Download(bench.stage, "gzip");
  bench.PrintRow("bare download, gzip", download.cost, SizeOf(download));
}

}  // namespace rebalancer::bench

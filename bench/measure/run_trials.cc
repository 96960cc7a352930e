#include <algorithm>
#include <map>
#include <regex>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/files.h"
#include "harness/kubelet.h"
#include "harness/steering.h"
#include "measure/excess.h"
#include "measure/trials.h"

namespace rebalancer::bench {
namespace {

std::vector<double> CycleSeconds(const std::string& log) {
  static const std::regex kEnd(R"("Cycle ended".* seconds=([0-9.]+))");
  std::vector<double> seconds;
  for (std::sregex_iterator end(log.begin(), log.end(), kEnd); end != std::sregex_iterator(); ++end)
    seconds.push_back(std::stod((*end)[1]));
  return seconds;
}

double PeakMebibytes(const e2e::Process& process) {
  const std::string status = e2e::RunTool({"cat", fmt::format("/proc/{}/status", process.pid())});
  constexpr std::string_view kPeak = "VmHWM:";
  return std::stod(status.substr(status.find(kPeak) + kPeak.size())) / 1024;
}

void TryCyclesWith(const Bench& bench, const std::string& what, const std::string& flag) {
  constexpr size_t kCycles = 4;
  e2e::Process controller({.argv = {OurBinary(), "run", "--descheduling-interval=1s",
                                    "--secure-port=0", bench.stage.kubeconfig_flag(), flag}});
  const auto done = [&] {
    if (!controller.running()) throw std::runtime_error("it ended:\n" + controller.err());
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return CycleSeconds(controller.err()).size() >= kCycles;
  };
  e2e::WaitUntil("the controller has made its cycles", done, std::chrono::minutes(10));
  const double peak = PeakMebibytes(controller);
  std::vector<double> seconds = CycleSeconds(controller.Stop().err);
  std::sort(seconds.begin() + 1, seconds.begin() + kCycles);
  const double later = seconds[kCycles / 2];
  bench.PrintRow(what, std::nullopt,
                 fmt::format("first cycle {:.2f} s, later ones {:.3f} s ({:.1f}%); peak {:.0f} MiB",
                             seconds[0], later, 100 * later / seconds[0], peak));
}

// The generator cannot know the revision that the controller will work out, and a pod of another
// one is held.
void AdoptRevisions(e2e::Api& api) {
  for (const e2e::Json& set : api.List("/apis/apps/v1/statefulsets")) {
    const e2e::Json labels = {
        {"controller-revision-hash", e2e::Field(set, "/status/updateRevision")}};
    for (int ordinal = 0; ordinal < set["spec"]["replicas"]; ++ordinal) {
      api.Patch(
          fmt::format("/api/v1/namespaces/{}/pods/{}-{}", e2e::Field(set, "/metadata/namespace"),
                      e2e::Field(set, "/metadata/name"), ordinal),
          {{"metadata", {{"labels", labels}}}});
    }
  }
}

}  // namespace

void TryCycles(const Bench& bench) {
  TryCyclesWith(bench, "controller, evicting nothing", PolicyFlag("evict-nothing"));
  TryCyclesWith(bench, "controller, dry run", "--dry-run");
}

void TryRun(const Bench& bench, const std::string& policy) {
  e2e::ControlPlane& plane = bench.stage.plane();
  if (policy == kSteered) e2e::InstallSteering(plane);
  e2e::Kubelet kubelet(plane.api());
  e2e::WaitUntil("the kubelets are watching", [&] { return !kubelet.WatchedPods().empty(); });
  // The controllers fill in defaults and statuses first.
  const auto revision = [&] {
    return e2e::Field(plane.api().Get("/api/v1/namespaces", {{"limit", "1"}}),
                      "/metadata/resourceVersion");
  };
  const auto is_at_rest = [&] {
    const std::string before = revision();
    std::this_thread::sleep_for(std::chrono::seconds(3));
    return revision() == before;
  };
  e2e::WaitUntil("the controllers are at rest", is_at_rest);
  AdoptRevisions(plane.api());
  e2e::WaitUntil("the controllers are at rest again", is_at_rest);

  const Layout start = AsObserved(bench.stage.layout(), kubelet.Pods());
  plane.audit().Clear();
  const std::vector<std::string> run = {
      OurBinary(),       "run", "-o", "json", "--timeout=1h", bench.stage.kubeconfig_flag(),
      PolicyFlag(policy)};
  const Timed first = TimeProgram(run);
  const e2e::Json report = e2e::Json::parse(first.out);
  const size_t moves = plane.audit().Evicted().size();
  std::map<std::string, int> calls;
  for (const e2e::AuditedRequest& request : plane.audit().Requests()) {
    const bool reads = request.verb == "list" || request.verb == "watch";
    ++calls[reads ? request.verb : request.verb + " " + request.resource];
  }
  std::vector<std::string> counts;
  counts.reserve(calls.size());
  for (const auto& [call, count] : calls) counts.push_back(fmt::format("{} {}", count, call));
  const e2e::SteeredLandings steered = e2e::SteeredLandings::Of(report);
  const Layout end = AsObserved(start, kubelet.Pods());
  TimeProgram(run);
  bench.PrintRow(
      "run, " + policy, first.cost,
      fmt::format("{} moves, {:.1f} a second, remove {}; {} of {} steered ones landed as planned; "
                  "a second run made {}; calls: {}",
                  moves, static_cast<double>(moves) / first.cost.wall_seconds,
                  ShareRemoved(start, end, moves), steered.as_planned, steered.moves,
                  plane.audit().Evicted().size() - moves, fmt::join(counts, ", ")));
}

}  // namespace rebalancer::bench

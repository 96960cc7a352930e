#include "harness/steering.h"

#include <algorithm>

#include "harness/files.h"
#include "harness/product.h"
#include "harness/wait.h"

namespace rebalancer::e2e {

std::string RunKubectl(ControlPlane& plane, std::vector<std::string> arguments) {
  static const std::string cache = ScratchPath("kubectl-cache");
  arguments.insert(arguments.begin(), {"kubectl", "--warnings-as-errors", "--cache-dir=" + cache,
                                       "--kubeconfig=" + plane.TokenAccess().Kubeconfig()});
  return RunTool(arguments);
}

Access InstallSteering(ControlPlane& plane) {
  for (const std::string directory : {"steering", "base", "start-first"})
    RunKubectl(plane, {"apply", "-k", SourcePath("manifests/" + directory)});
  WaitUntil("PodMoves are served",
            [&] { return plane.api().Try(kube::Method::kGet, kPodMovesPath) == 200; });
  // The authorizer learns of cluster roles in order, so a later one shows that it has these.
  static int barriers = 0;
  plane.AccessWithRules("after-steering-" + std::to_string(++barriers), Json::array());
  return plane.ServiceAccountAccess("kube-system", "rebalancer");
}

SteeredLandings SteeredLandings::Of(const Json& run) {
  SteeredLandings landings;
  for (const Json& move : run.at("moves")) {
    if (move.at("steered") != true) continue;
    const Json& to = move.at("to");
    ++landings.moves;
    landings.as_planned += static_cast<int>(std::count(to.begin(), to.end(), move.at("landed")));
    landings.on_first_choice += to.at(0) == move.at("landed") ? 1 : 0;
  }
  return landings;
}

}  // namespace rebalancer::e2e

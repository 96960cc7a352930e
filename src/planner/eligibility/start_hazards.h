#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "eligibility/checks.h"
#include "rebalancer/scheduler/scheduler.h"

namespace rebalancer::planner {

// Nodes that the scheduler would allow, but on which a replacement might not start.
struct StartHazard {
  enum class Certainty : uint8_t { kKnown, kDoubt };

  cluster::NodeSet nodes;
  std::string what;  // Said of a node: "reports KernelDeadlock".
  std::string remedy;
  Certainty certainty = Certainty::kKnown;
  HoldReason reason = HoldReason::kWouldNotStart;

  Hold HoldForLandingOn(const std::string& node) const;
};

// What the kubelet and the attach controller need, and the scheduler does not check. It lasts as
// long as its Cluster.
class StartHazards {
 public:
  explicit StartHazards(const cluster::Cluster& cluster);

  // For the replacement of `pod`, which is still in place.
  std::vector<StartHazard> For(const cluster::Pod& pod, const cluster::PodSpec& spec) const;
  // Stands for the fence, which a plan never sees go up.
  void NoteFreed(cluster::NodeId node) { freed_.Add(node); }

 private:
  struct Platform {
    std::string_view os;
    std::string_view architecture;

    auto operator<=>(const Platform&) const = default;
  };

  void AddNodeProblems(const cluster::Pod& pod, std::vector<StartHazard>& hazards) const;
  void AddPlatforms(const cluster::Pod& pod, const cluster::PodSpec& spec,
                    std::vector<StartHazard>& hazards) const;
  void AddDrivers(const cluster::Pod& pod, std::vector<StartHazard>& hazards) const;
  bool IsSeenToRun(const cluster::PodSpec& spec, const Platform& platform) const;

  const cluster::Cluster& cluster_;
  std::map<cluster::NodeProblem, cluster::NodeSet> problems_;
  cluster::NodeSet unready_;
  cluster::NodeSet freed_ = unready_;
  std::map<Platform, cluster::NodeSet> platforms_;
  // These are filled when they are first needed.
  mutable std::map<Platform, std::set<std::string>> images_by_platform_;
  mutable std::map<std::string, cluster::NodeSet> nodes_by_driver_;
};

// In image_hazards.cc: the nodes that may not get one of the images.
void AddImageHazards(const cluster::Cluster& cluster, const cluster::Pod& pod,
                     const cluster::PodSpec& spec, std::vector<StartHazard>& hazards);
// "nginx" and "docker.io/library/nginx:latest" give the same.
std::string CanonicalImage(std::string_view image);

// Whether the pod really runs and serves on its node, rather than being assumed to.
inline bool IsSeenServing(const cluster::Pod& pod) {
  return pod.live() && pod.ready && !pod.replacement;
}

// The nodes for which `test` holds.
template <typename Test>
cluster::NodeSet NodesWhere(const cluster::NodeIndex& nodes, Test test) {
  cluster::NodeSet found = cluster::NodeSet::None(nodes.size());
  for (cluster::NodeId node = 0; node < nodes.size(); ++node) {
    if (test(node)) found.Add(node);
  }
  return found;
}

// However unlikely a landing on a hazard is, it holds the pod. Starting first overcomes a doubt.
std::optional<Hold> CheckLandings(std::span<const StartHazard> hazards,
                                  const scheduler::Prediction& prediction, Method method,
                                  const cluster::NodeIndex& nodes);

// That the data behind the pod's claims would be there for its replacement, wherever that lands.
std::optional<Hold> CheckClaimedData(const cluster::Cluster& cluster, const cluster::Pod& pod);

}  // namespace rebalancer::planner

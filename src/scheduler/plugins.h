#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "node_classes.h"
#include "rebalancer/scheduler/scheduler.h"

namespace rebalancer::scheduler {

inline constexpr int64_t kMaxScore = 100;

// One attempt to place one pod.
struct Cycle {
  const cluster::Cluster& cluster;
  const cluster::NodeIndex& nodes;
  const Profile& profile;
  KubernetesVersion version;
  const cluster::Pod& pod;
  const cluster::PodSpec& spec;
  const cluster::Identity& identity;

  cluster::NodeSet NoNodes() const { return cluster::NodeSet::None(nodes.size()); }
};

// A score that is normalised over the nodes that the scheduler happens to sample.
class RelativeScore {
 public:
  virtual ~RelativeScore() = default;

  // Splits the classes by everything of a node that Score reads.
  virtual void Distinguish(NodeClasses& classes) const = 0;
  // One unweighted score for each member of the sample.
  virtual void Score(std::span<const NodeClass> sample, std::span<int64_t> scores) const = 0;
};

// The raw values as a share of the largest, or as 100 less that share.
enum class Direction : uint8_t { kMoreIsBetter, kLessIsBetter };
std::unique_ptr<RelativeScore> ShareOfLargest(std::vector<int32_t> raw_by_node,
                                              Direction direction);

void FilterNodeUnschedulable(const Cycle& cycle, Feasibility& feasibility);
void FilterTaintToleration(const Cycle& cycle, Feasibility& feasibility);
void FilterNodeAffinity(const Cycle& cycle, Feasibility& feasibility);
void FilterNodeDeclaredFeatures(const Cycle& cycle, Feasibility& feasibility);
void FilterNodePorts(const Cycle& cycle, Feasibility& feasibility);
void FilterVolumeRestrictions(const Cycle& cycle, Feasibility& feasibility);
void FilterNodeVolumeLimits(const Cycle& cycle, Feasibility& feasibility);
void FilterVolumeBinding(const Cycle& cycle, Feasibility& feasibility);
void FilterVolumeZone(const Cycle& cycle, Feasibility& feasibility);
void FilterPodTopologySpread(const Cycle& cycle, Feasibility& feasibility);
void FilterInterPodAffinity(const Cycle& cycle, Feasibility& feasibility);

// Null where the plugin skips this pod.
std::unique_ptr<RelativeScore> ScoreTaintToleration(const Cycle& cycle);
std::unique_ptr<RelativeScore> ScoreNodeAffinity(const Cycle& cycle);
std::unique_ptr<RelativeScore> ScorePodTopologySpread(const Cycle& cycle);
std::unique_ptr<RelativeScore> ScoreInterPodAffinity(const Cycle& cycle);

// These read only the node, its load, the profile and the pod's Demand, so they can be cached.
// `shortfalls`, if given, receives all that is lacking.
bool FitsResources(const Cycle& cycle, cluster::NodeId node,
                   std::vector<std::string>* shortfalls = nullptr);
// They write the scores of `nodes` and leave the rest. False where the plugin skips this pod.
using ScoreByNode = std::vector<uint8_t>;
void ScoreNodeResourcesFit(const Cycle& cycle, std::span<const cluster::NodeId> nodes,
                           ScoreByNode& scores);
bool ScoreBalancedAllocation(const Cycle& cycle, std::span<const cluster::NodeId> nodes,
                             ScoreByNode& scores);

// ImageLocality. Pods of many workloads share their scores, so it keeps the latest.
class ImageScores {
 public:
  // Valid until the next call.
  const ScoreByNode& For(const Cycle& cycle);

 private:
  std::map<std::pair<int64_t, std::vector<const cluster::ImageSpread*>>, ScoreByNode> known_;
};

// The volumes behind the pod's claims, as far as they are bound.
std::vector<const api::PersistentVolume*> BoundVolumes(const Cycle& cycle);
std::optional<Unknown> WhyVolumesAreUnpredictable(const cluster::Cluster& cluster,
                                                  const cluster::PodRecord& pod);

inline constexpr const char* kMoveByHand = "none; move it by hand";

}  // namespace rebalancer::scheduler

#pragma once

#include <optional>
#include <string>

#include "execution/environment.h"

namespace rebalancer::controller {

// Every request that changes a pod passes through here, and every eviction is told of here.
class Gate {
 public:
  // The pause must just have been read.
  Gate(Environment& environment, std::optional<Instant> watches_opened);

  // Shares what we have learned and looks for a pause, every few seconds or when `urgent`. Fails if
  // the stored state has become one that we must leave alone.
  Status KeepInTouch(bool urgent);
  // A connection can die silently, so we evict only on watches that were opened lately. If they
  // were not, this reopens them and returns false: sync, and decide again.
  bool ProveView();

  // Why no pod may be evicted now.
  std::optional<planner::Hold> CheckOpen() const;
  // That the replacement's ConfigMaps are still there.
  std::optional<planner::Hold> CheckNeeds(const cluster::PodRecord& pod);

  // For an eviction or a patch. A patch is answered like an eviction: done, refused, or unknown.
  kube::EvictionResult Send(const planner::Move& move, const planner::Request& request);

  void NoteEviction(const planner::Move& move);
  void NoteEvacuation(const planner::Move& move);
  void NoteRefusal(const planner::Move& move, const std::string& why);

 private:
  kube::EvictionResult Evict(const planner::Move& move, planner::Eviction eviction);

  Environment& environment_;
  std::optional<Instant> watches_opened_;
  Instant last_try_;
  Instant pause_read_;
  bool may_get_config_maps_ = true;
};

}  // namespace rebalancer::controller

#include "../plugins.h"

namespace rebalancer::scheduler {

void FilterNodeVolumeLimits(const Cycle& cycle, Feasibility& feasibility) {
  using Attachments = cluster::VolumeUse::Attachments;
  const cluster::VolumeUse& use = cycle.cluster.volume_use();
  const std::vector<cluster::CsiVolume> volumes = use.CsiVolumesOf(*cycle.pod.record);
  if (volumes.empty()) return;
  const Attachments attachments =
      cycle.version.counts_volume_attachments() ? Attachments::kCounted : Attachments::kIgnored;
  feasibility.Reject(use.OverLimit(volumes, attachments), Rejection::kVolumeLimit);
}

}  // namespace rebalancer::scheduler

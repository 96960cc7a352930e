#include <algorithm>
#include <array>
#include <utility>

#include <absl/strings/str_split.h>

#include "../plugins.h"

namespace rebalancer::scheduler {
namespace {

struct ZoneLabel {
  std::string_view key;
  std::string_view fallback;  // Read from nodes that lack `key`.
};

constexpr std::array<ZoneLabel, 4> kZoneLabels = {{
    {cluster::kZoneKey, cluster::kZoneKey},
    {cluster::kRegionKey, cluster::kRegionKey},
    {cluster::kLegacyZoneKey, cluster::kZoneKey},
    {cluster::kLegacyRegionKey, cluster::kRegionKey},
}};

}  // namespace

void FilterVolumeZone(const Cycle& cycle, Feasibility& feasibility) {
  for (const api::PersistentVolume* volume : BoundVolumes(cycle)) {
    for (const auto& [key, fallback] : kZoneLabels) {
      const std::string* listed = api::Find(volume->metadata.labels, key);
      if (listed == nullptr) continue;
      const std::vector<std::string> values = absl::StrSplit(*listed, "__");
      const auto in = [&](std::string_view label) {
        return cycle.nodes.Matching(
            api::NodeSelectorTerm{{{std::string(label), api::SelectorOperator::kIn, values}}});
      };
      // Nodes with none of the labels pass.
      cluster::NodeSet outside = cycle.NoNodes();
      for (const ZoneLabel& label : kZoneLabels)
        outside |= cycle.nodes.TopologyOf(label.key).labelled;
      cluster::NodeSet by_fallback = in(fallback);
      by_fallback -= cycle.nodes.TopologyOf(key).labelled;
      (outside -= in(key)) -= by_fallback;
      feasibility.Reject(std::move(outside), Rejection::kVolumeZone);
    }
  }
}

}  // namespace rebalancer::scheduler

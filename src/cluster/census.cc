#include "rebalancer/cluster/census.h"

#include <algorithm>

namespace rebalancer::cluster {

void Census::Add(NodeId node, Headcount pods, int sign) {
  auto place = std::ranges::lower_bound(entries_, node, {}, &Entry::node);
  if (place == entries_.end() || place->node != node)
    place = entries_.insert(place, {.node = node});
  for (Headcount* sum : {&place->pods, &total_}) {
    sum->live += sign * pods.live;
    sum->terminating += sign * pods.terminating;
    sum->lasting += sign * pods.lasting;
  }
  if (place->pods.Of(Counting::kPresent) == 0) entries_.erase(place);
}

int32_t Census::On(NodeId node, Counting counting) const {
  const auto place = std::ranges::lower_bound(entries_, node, {}, &Entry::node);
  return place != entries_.end() && place->node == node ? place->pods.Of(counting) : 0;
}

DomainCounts Census::By(const Topology& topology, Counting counting) const {
  DomainCounts counts(topology);
  for (const auto& [node, pods] : entries_) counts.Add(node, pods.Of(counting));
  return counts;
}

DomainCounts Census::Within(const Domains& domains, Counting counting) const {
  DomainCounts counts(*domains.topology);
  for (const auto& [node, pods] : entries_) {
    if (domains.nodes->Contains(node)) counts.Add(node, pods.Of(counting));
  }
  return counts;
}

}  // namespace rebalancer::cluster

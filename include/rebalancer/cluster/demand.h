#pragma once

#include <compare>
#include <cstdint>

#include "rebalancer/api/pod.h"
#include "rebalancer/cluster/resources.h"

namespace rebalancer::cluster {

enum class QosClass : uint8_t { kBestEffort, kBurstable, kGuaranteed };

// What a new pod of some spec asks of a node.
struct Demand {
  Resources requests;
  // NodeResourcesFit scores an incoming pod by its containers, whatever the pod level says.
  ScoredRequests scored;

  auto operator<=>(const Demand&) const = default;
};

// What a pod takes from the node that it is on. After a resize in place it differs from its spec.
struct Footprint {
  Resources requests;
  ScoredRequests scored;
  ScoredRequests scored_without_sidecars;  // As schedulers before 1.32 count it.

  auto operator<=>(const Footprint&) const = default;
};

struct PodResources {
  Demand demand;
  Footprint footprint;
  Resources limits;
  QosClass qos = QosClass::kBestEffort;

  auto operator<=>(const PodResources&) const = default;
};

PodResources ResourcesOf(const api::PodSpec& spec, const api::PodStatus& status);

}  // namespace rebalancer::cluster

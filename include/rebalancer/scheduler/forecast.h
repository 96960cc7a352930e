#pragma once

#include <cstdint>
#include <optional>

#include "rebalancer/cluster/cluster.h"
#include "rebalancer/scheduler/scheduler.h"

namespace rebalancer::scheduler {

// What has become of the victim when its replacement is scheduled.
enum class Victim : uint8_t {
  kTerminating,  // It holds its room and counts for affinity, but not for spread.
  kGone,
  kReleased,  // It still runs, outside its ReplicaSet.
};

// The likely timing after an eviction. `grace_seconds` overrides the pod's own grace period.
Victim TimingOfEviction(const cluster::Pod& pod, std::optional<int64_t> grace_seconds);

// Puts `pod` into that state for the life of `trial`.
void Depart(const Scheduler& scheduler, const cluster::Pod& pod, Victim state,
            cluster::Trial& trial);

struct Forecast {
  Victim timing;  // kGone too where the replacement must wait for the victim's room.
  Prediction likely;
  // The other timing, where it can happen and could differ.
  std::optional<Prediction> unlikely;
  bool preempts = false;
};

// Where the replacement of the live pod `incoming.pod` would land. Leaves the cluster as it was.
Forecast ForecastReplacement(const Scheduler& scheduler, const Incoming& incoming, Victim timing,
                             Phases phases = Phases::kFilterAndScore);

}  // namespace rebalancer::scheduler

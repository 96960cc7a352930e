#include "reservations.h"

#include <algorithm>
#include <utility>

namespace rebalancer::planner {

void Reservations::Reservation::Occupy(cluster::Cluster& cluster) {
  const cluster::NodeId place = cluster.nodes().Find(node);
  stand_in = nullptr;
  if (place == cluster::kNoNode) return;
  // Not bound, so that no strategy proposes it.
  cluster::PodRecord copy = *record;
  copy.bound = false;
  stand_in = &cluster.AddPod(cluster::Shared(std::move(copy)));
  cluster.SetState(
      *stand_in,
      {.node = place, .presence = cluster::Presence::kLive, .identity = stand_in->identity});
}

void Reservations::Add(cluster::Cluster& cluster, cluster::Shared<cluster::PodRecord> pod,
                       const std::string& node) {
  reservations_.emplace_back(Reservation{std::move(pod), node}).Occupy(cluster);
}

void Reservations::Remove(cluster::Cluster& cluster, const cluster::PodRecord& pod) {
  std::erase_if(reservations_, [&](const Reservation& reservation) {
    if (reservation.record->uid != pod.uid) return false;
    if (const cluster::Pod* stand_in = reservation.stand_in)
      cluster.SetState(*stand_in, {.identity = stand_in->identity});
    return true;
  });
}

void Reservations::Attach(cluster::Cluster& cluster) {
  for (Reservation& reservation : reservations_) reservation.Occupy(cluster);
}

void Reservations::Respect(const Judge& judge, Choice& choice) const {
  if (reservations_.empty() || !choice.decision || !choice.decision->forecast) return;
  const Decision& reserved = *choice.decision;
  cluster::Trial trial(judge.scheduler().cluster());
  for (const Reservation& reservation : reservations_) {
    if (reservation.stand_in != nullptr)
      trial.SetPresence(*reservation.stand_in, cluster::Presence::kGone);
  }
  Verdict verdict = judge.Weigh(
      *reserved.pod, Roll::Of(*reserved.pod->workload, judge.context().now), {&reserved.claim, 1});
  Decision* real = std::get_if<Decision>(&verdict);
  const auto leaves_room = [&](const scheduler::Landing& landing) {
    return reserved.forecast->likely.feasibility.nodes().Contains(landing.node);
  };
  if (real != nullptr && real->forecast &&
      std::ranges::all_of(real->forecast->likely.landings, leaves_room)) {
    choice.decision = std::move(*real);
    return;
  }
  const Hold wait = {HoldReason::kReplicasOnTheirWay,
                     "another workload's replacement must land first", "wait"};
  choice = {.held = {HoldPod(*reserved.pod, reserved.claim, std::make_shared<const Hold>(wait))}};
}

}  // namespace rebalancer::planner

#include "rebalancer/scheduler/forecast.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "rebalancer/scheduler/waiting_pods.h"

namespace rebalancer::scheduler {
namespace {

cluster::Identity& ReleasedIdentity(const cluster::Cluster& cluster, const cluster::Pod& pod) {
  cluster::PodLabels labels = *pod.identity->labels;
  std::erase_if(labels.labels,
                [](const auto& label) { return label.first == cluster::kTemplateHashLabel; });
  return cluster.groups().IdentityOf(labels);
}

struct Outcome {
  Prediction prediction;
  bool preempts = false;
};

Outcome PredictAfter(const Scheduler& scheduler, const Incoming& incoming, Victim state,
                     Phases phases) {
  cluster::Trial trial(scheduler.cluster());
  Depart(scheduler, *incoming.pod, state, trial);
  Outcome outcome = {phases == Phases::kFilter ? Prediction{scheduler.Filter(incoming)}
                                               : scheduler.Predict(incoming)};
  outcome.preempts = !outcome.prediction.fits() &&
                     scheduler.MightPreempt(incoming, outcome.prediction.feasibility);
  return outcome;
}

// Otherwise an early departure only adds to the appeal of the victim's own node, which is harmless.
bool DepartureReachesOtherNodes(const Scheduler& scheduler, const Incoming& incoming,
                                const Prediction& while_there) {
  const cluster::Pod& pod = *incoming.pod;
  const std::optional<Rejection> own_node = while_there.feasibility.WhyNot(pod.node);
  const bool frees_own_node =
      own_node && own_node != Rejection::kCordoned && own_node != Rejection::kTaint &&
      own_node != Rejection::kNodeAffinity && own_node != Rejection::kSpread;
  return frees_own_node || !pod.rules->affinity.empty() ||
         incoming.spec->peer_rules != pod.spec().peer_rules ||
         !scheduler.cluster().waiting_pods().empty();
}

}  // namespace

Victim TimingOfEviction(const cluster::Pod& pod, std::optional<int64_t> grace_seconds) {
  const bool replaced_at_once = pod.workload->traits->replaces == cluster::Replaces::kAtOnce;
  const bool stops_at_once = grace_seconds ? *grace_seconds == 0 : pod.spec().stops_at_once;
  return replaced_at_once && !stops_at_once ? Victim::kTerminating : Victim::kGone;
}

void Depart(const Scheduler& scheduler, const cluster::Pod& pod, Victim state,
            cluster::Trial& trial) {
  cluster::PodState next = pod.state();
  switch (state) {
    case Victim::kTerminating:
      next.presence = cluster::Presence::kTerminating;
      break;
    case Victim::kGone:
      next.presence = cluster::Presence::kGone;
      break;
    case Victim::kReleased:
      next.identity = &ReleasedIdentity(scheduler.cluster(), pod);
      break;
  }
  trial.SetState(pod, next);
  if (state == Victim::kGone && next.node != cluster::kNoNode)
    PlaceWaitingPods(scheduler, trial, next.node);
}

Forecast ForecastReplacement(const Scheduler& scheduler, const Incoming& incoming, Victim timing,
                             Phases phases) {
  const auto predict = [&](Victim state) {
    return PredictAfter(scheduler, incoming, state, phases);
  };
  auto [likely, preempts] = predict(timing);
  Forecast forecast = {.timing = timing, .likely = std::move(likely), .preempts = preempts};
  const bool always_waits =
      incoming.pod->workload->traits->replaces == cluster::Replaces::kOnceItHasGone;
  if (preempts || always_waits || timing == Victim::kReleased) return forecast;

  if (timing == Victim::kGone) {
    Outcome early = predict(Victim::kTerminating);
    forecast.preempts = early.preempts;
    // If nothing fits early, the replacement just waits.
    if (early.prediction.fits()) forecast.unlikely = std::move(early.prediction);
  } else if (!forecast.likely.fits()) {
    Outcome late = predict(Victim::kGone);
    forecast = {
        .timing = Victim::kGone, .likely = std::move(late.prediction), .preempts = late.preempts};
  } else if (DepartureReachesOtherNodes(scheduler, incoming, forecast.likely)) {
    forecast.unlikely = predict(Victim::kGone).prediction;
  }
  return forecast;
}

}  // namespace rebalancer::scheduler

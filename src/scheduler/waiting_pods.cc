#include "rebalancer/scheduler/waiting_pods.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <vector>

namespace rebalancer::scheduler {
namespace {

void PlaceAs(cluster::Presence presence, const Scheduler& scheduler, cluster::Trial& trial,
             std::optional<cluster::NodeId> freed) {
  std::vector<const cluster::Pod*> queue;
  for (const cluster::Pod* pod : scheduler.cluster().waiting_pods()) {
    const cluster::PodSpec& spec = pod->spec();
    if (spec.gated || scheduler.config().Find(*spec.scheduler_name) == nullptr) continue;
    // The scheduler has refused it, perhaps for the very thing that we do not model.
    if (presence == cluster::Presence::kLive && pod->record->IsUnschedulable() &&
        scheduler.WhyUnpredictable(Incoming::Like(*pod)))
      continue;
    if (!freed || scheduler.HasRoom(Incoming::Like(*pod), *freed)) queue.push_back(pod);
  }
  std::ranges::sort(queue, {}, [](const cluster::Pod* pod) {
    const cluster::PodRecord& record = *pod->record;
    return std::tuple(-int64_t{record.spec->priority}, record.created,
                      std::string_view(record.ns()), std::string_view(record.name));
  });
  std::set<std::tuple<const void*, const void*, const void*>> unplaceable;
  for (const cluster::Pod* pod : queue) {
    const std::tuple<const void*, const void*, const void*> kind(&pod->spec(), pod->identity,
                                                                 pod->record->volumes.get());
    if (unplaceable.contains(kind)) continue;
    const Prediction prediction = scheduler.Predict(Incoming::Like(*pod));
    if (prediction.landings.empty()) {
      unplaceable.insert(kind);
      continue;
    }
    trial.SetState(
        *pod, {.node = prediction.Likeliest(), .presence = presence, .identity = pod->identity});
  }
}

}  // namespace

void PlaceWaitingPods(const Scheduler& scheduler, cluster::Trial& trial,
                      std::optional<cluster::NodeId> freed) {
  PlaceAs(cluster::Presence::kExpected, scheduler, trial, freed);
}

void StartWaitingPods(const Scheduler& scheduler, cluster::Trial& trial) {
  PlaceAs(cluster::Presence::kLive, scheduler, trial, std::nullopt);
}

}  // namespace rebalancer::scheduler

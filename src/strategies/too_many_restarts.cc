#include <limits>

#include "pod_status.h"
#include "rebalancer/strategies/arguments.h"

namespace rebalancer::strategies {
namespace {

int64_t RestartsOf(const ContainerStatuses& containers) {
  int64_t restarts = 0;
  for (const api::ContainerStatus& container : containers) restarts += container.restart_count;
  return restarts;
}

// Proposes the pods whose containers have together restarted often enough, the most first.
class TooManyRestarts : public CleanUpStrategy {
 public:
  explicit TooManyRestarts(const document::Value& args)
      : threshold_(args["podRestartThreshold"]
                       .Required()
                       .Int(1, std::numeric_limits<int32_t>::max())
                       .value_or(std::numeric_limits<int64_t>::max())),
        states_(ReadStates(args["states"], {"Running", "CrashLoopBackOff"})),
        with_init_(args["includingInitContainers"].Bool().value_or(false)) {}

 private:
  std::optional<int64_t> Urgency(const cluster::PodRecord& pod, Time /*now*/) const override {
    const cluster::PodHealth& health = *pod.health;
    const int64_t restarts =
        RestartsOf(health.containers) + (with_init_ ? RestartsOf(health.init_containers) : 0);
    const bool matches =
        restarts >= threshold_ && (states_.empty() || IsListed(states_, NameOf(pod.phase)) ||
                                   WaitsFor(health.containers, states_) ||
                                   (with_init_ && WaitsFor(health.init_containers, states_)));
    return matches ? std::optional(restarts) : std::nullopt;
  }

  int64_t threshold_;
  Names states_;
  bool with_init_;
};

}  // namespace

void ParseRemovePodsHavingTooManyRestarts(const document::Value& args, StrategyConfig& config) {
  config.scope = ReadScope(args);
  config.make = CopiesOf(TooManyRestarts(args));
}

}  // namespace rebalancer::strategies

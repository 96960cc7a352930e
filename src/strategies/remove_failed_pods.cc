#include "pod_status.h"
#include "rebalancer/strategies/arguments.h"

namespace rebalancer::strategies {
namespace {

// Proposes the Failed pods that meet every given criterion, oldest first.
class RemoveFailedPods : public CleanUpStrategy {
 public:
  explicit RemoveFailedPods(const document::Value& args)
      : CleanUpStrategy(args["excludeOwnerKinds"].Strings()),
        min_seconds_(args["minPodLifetimeSeconds"].Int(0).value_or(3600)),
        reasons_(args["reasons"].Strings()),
        exit_codes_(ReadExitCodes(args["exitCodes"])),
        with_init_(args["includingInitContainers"].Bool().value_or(false)) {}

 private:
  std::optional<int64_t> Urgency(const cluster::PodRecord& pod, Time now) const override {
    if (pod.phase != api::PodPhase::kFailed) return std::nullopt;
    const cluster::PodHealth& health = *pod.health;
    const int64_t age = AgeInSeconds(pod, now);
    const bool matches = age >= min_seconds_ &&
                         (reasons_.empty() || IsListed(reasons_, health.reason) ||
                          WaitsOrEndedFor(health.containers, reasons_) ||
                          (with_init_ && WaitsOrEndedFor(health.init_containers, reasons_))) &&
                         (exit_codes_.empty() || ExitedWith(health.containers, exit_codes_) ||
                          (with_init_ && ExitedWith(health.init_containers, exit_codes_)));
    return matches ? std::optional(age) : std::nullopt;
  }

  int64_t min_seconds_;
  Names reasons_;
  std::vector<int32_t> exit_codes_;
  bool with_init_;
};

}  // namespace

void ParseRemoveFailedPods(const document::Value& args, StrategyConfig& config) {
  config.scope = ReadScope(args);
  config.goes_by_age = true;
  config.make = CopiesOf(RemoveFailedPods(args));
}

}  // namespace rebalancer::strategies

#include <algorithm>
#include <array>

#include "pod_status.h"
#include "rebalancer/strategies/arguments.h"

namespace rebalancer::strategies {
namespace {

// An empty field matches anything.
struct ConditionFilter {
  explicit ConditionFilter(const document::Value& item)
      : type(item["type"].String().value_or("")),
        status(item["status"].String().value_or("")),
        reason(item["reason"].String().value_or("")),
        min_seconds(item["minTimeSinceLastTransitionSeconds"].Int(0)) {
    if (type.empty() && status.empty() && reason.empty() && !min_seconds)
      item.Error("give type, status, reason or minTimeSinceLastTransitionSeconds");
  }

  bool Matches(const api::Condition& condition, Time changed, Time now) const {
    static constexpr auto kStatuses = std::to_array<std::string_view>({"Unknown", "True", "False"});
    return (type.empty() || type == condition.type) &&
           (status.empty() || status == kStatuses[static_cast<size_t>(condition.status)]) &&
           (reason.empty() || reason == condition.reason) &&
           (!min_seconds || (changed != Time() && (now - changed).count() >= *min_seconds));
  }

  std::string type;
  std::string status;
  std::string reason;
  std::optional<int64_t> min_seconds;
};

Names ReadLifeTimeStates(const document::Value& list) {
  // clang-format off
  return ReadStates(list, {
      "Running", "Pending", "Succeeded", "Failed", "Unknown",
      "NodeAffinity", "NodeLost", "Shutdown", "UnexpectedAdmissionError",
      "PodInitializing", "ContainerCreating", "ImagePullBackOff", "CrashLoopBackOff",
      "CreateContainerConfigError", "ErrImagePull", "CreateContainerError", "InvalidImageName",
      "OOMKilled", "Error", "Completed", "DeadlineExceeded", "Evicted", "ContainerCannotRun",
      "StartError"});
  // clang-format on
}

// Proposes the pods that meet every given criterion, oldest first.
class PodLifeTime : public CleanUpStrategy {
 public:
  explicit PodLifeTime(const document::Value& args)
      : CleanUpStrategy(args["ownerKinds"]["exclude"].Strings()),
        max_seconds_(args["maxPodLifeTimeSeconds"].Int(0)),
        states_(ReadLifeTimeStates(args["states"])),
        exit_codes_(ReadExitCodes(args["exitCodes"])),
        included_kinds_(args["ownerKinds"]["include"].Strings()),
        with_init_(args["includingInitContainers"].Bool().value_or(false)),
        with_ephemeral_(args["includingEphemeralContainers"].Bool().value_or(false)) {
    for (const document::Value& item : args["conditions"].Items()) conditions_.emplace_back(item);
    if (!included_kinds_.empty() && !args["ownerKinds"]["exclude"].Items().empty())
      args["ownerKinds"].Error("give include or exclude, not both");
    if (!args["maxPodLifeTimeSeconds"].IsPresent() && args["states"].Items().empty() &&
        conditions_.empty() && args["exitCodes"].Items().empty()) {
      args.Error("give maxPodLifeTimeSeconds, states, conditions or exitCodes");
    }
  }

 private:
  std::optional<int64_t> Urgency(const cluster::PodRecord& pod, Time now) const override {
    const int64_t age = AgeInSeconds(pod, now);
    const bool matches = (!max_seconds_ || age > *max_seconds_) &&
                         (included_kinds_.empty() || HasOwnerOfKind(pod, included_kinds_)) &&
                         (states_.empty() || IsInState(pod)) &&
                         (conditions_.empty() || HasCondition(pod, now)) &&
                         (exit_codes_.empty() || ExitedWith(pod.health->containers, exit_codes_) ||
                          (with_init_ && ExitedWith(pod.health->init_containers, exit_codes_)));
    return matches ? std::optional(age) : std::nullopt;
  }

  bool IsInState(const cluster::PodRecord& pod) const {
    const cluster::PodHealth& health = *pod.health;
    return IsListed(states_, NameOf(pod.phase)) || IsListed(states_, health.reason) ||
           WaitsOrEndedFor(health.containers, states_) ||
           (with_init_ && WaitsOrEndedFor(health.init_containers, states_)) ||
           (with_ephemeral_ && WaitsOrEndedFor(health.ephemeral_containers, states_));
  }

  bool HasCondition(const cluster::PodRecord& pod, Time now) const {
    for (size_t i = 0; i < pod.health->conditions.size(); ++i) {
      const auto matches = [&](const ConditionFilter& filter) {
        return filter.Matches(pod.health->conditions[i], pod.ConditionSince(i), now);
      };
      if (std::ranges::any_of(conditions_, matches)) return true;
    }
    return false;
  }

  std::optional<int64_t> max_seconds_;
  Names states_;
  std::vector<ConditionFilter> conditions_;
  std::vector<int32_t> exit_codes_;
  Names included_kinds_;
  bool with_init_;
  bool with_ephemeral_;
};

}  // namespace

void ParsePodLifeTime(const document::Value& args, StrategyConfig& config) {
  config.scope = ReadScope(args);
  config.goes_by_age = true;
  config.make = CopiesOf(PodLifeTime(args));
}

}  // namespace rebalancer::strategies

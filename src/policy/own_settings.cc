#include <algorithm>

#include "envelope.h"
#include "readers.h"
#include "rebalancer/policy/presets.h"

namespace rebalancer::policy {
namespace {

template <typename T, typename Read>
void Override(T& setting, const std::optional<Read>& read) {
  if (read) setting = *read;
}

std::optional<Duration> ReadPositiveDuration(const Value& value) {
  const std::optional<Duration> duration = value.Duration();
  if (duration == Duration::zero()) value.Error("must be longer than 0s");
  return duration;
}

void ReadPacing(const Value& value, Pacing& pacing) {
  Override(pacing.paused, value["paused"].Bool());
  for (const Value& item : value["timeWindows"].Items()) {
    pacing.time_windows.push_back(ReadTimeWindow(item));
  }
  Override(pacing.max_unready_replacements, ReadCount(value["maxUnreadyReplacements"], 1));
  Override(pacing.replacement_timeout, ReadPositiveDuration(value["replacementTimeout"]));
  Override(pacing.ready_timeout, ReadPositiveDuration(value["readyTimeout"]));
  Override(pacing.probation, value["probation"].Duration());
  Override(pacing.usage_cool_down, value["usageCoolDown"].Duration());
  Override(pacing.back_off, ReadPositiveDuration(value["backOff"]));
  const std::optional<Duration> longest = value["maxBackOff"].Duration();
  if (longest && *longest < pacing.back_off) {
    value["maxBackOff"].Error("must be at least backOff, which is " +
                              FormatDuration(pacing.back_off));
  }
  pacing.max_back_off = longest.value_or(std::max(pacing.max_back_off, pacing.back_off));
}

void ReadScheduler(const Value& value, scheduler::Config& config) {
  if (value.type() == Type::kString) {
    if (const auto index = value.OneOf(PresetNames())) config = Presets()[*index].config;
  } else if (value.IsPresent()) {
    CheckKindAndVersion(value, kWantedSchedulerConfig);
    config = ReadSchedulerConfig(value, "the policy");
  }
}

}  // namespace

void ReadOwnSettings(const Value& value, Policy& policy) {
  planner::Settings& settings = policy.settings;
  Override(settings.min_confidence, value["minConfidence"].Double(0, 1));
  if (settings.min_confidence == 0) value["minConfidence"].Error("must be more than 0");
  settings.movable_owner_kinds = value["movableOwnerKinds"].Strings();
  Override(settings.ignore_disposable_empty_dirs, value["ignoreDisposableEmptyDirs"].Bool());
  Override(settings.honor_autoscaler_annotations, value["honorAutoscalerAnnotations"].Bool());
  Override(settings.start_first, value["startFirst"].Bool());
  Override(settings.steer, value["steer"].Bool());
  Override(settings.max_unready_node_share, value["maxUnreadyNodeShare"].Double(0, 1));
  Override(settings.node_warm_up, value["nodeWarmUp"].Duration());
  ReadPacing(value, policy.pacing);
  ReadScheduler(value["schedulerConfig"], settings.scheduler);
  value.CheckKeys(UnknownKeys::kRefuse, RestrainingKeys());
}

}  // namespace rebalancer::policy

#pragma once

#include "field_builder.h"

// The field table's enums. Any other name reads as kUnknown, which is written as "Unknown".
namespace rebalancer::api {

template <>
inline Names<ConditionStatus> NamesOf() {
  using enum ConditionStatus;
  return {{kTrue, "True"}, {kFalse, "False"}};
}

template <>
inline Names<SelectorOperator> NamesOf() {
  using enum SelectorOperator;
  return {{kIn, "In"}, {kNotIn, "NotIn"}, {kExists, "Exists"}, {kDoesNotExist, "DoesNotExist"},
          {kGt, "Gt"}, {kLt, "Lt"}};
}

template <>
inline Names<TaintEffect> NamesOf() {
  using enum TaintEffect;
  return {{kUnset, ""},
          {kNoSchedule, "NoSchedule"},
          {kPreferNoSchedule, "PreferNoSchedule"},
          {kNoExecute, "NoExecute"}};
}

template <>
inline Names<TolerationOperator> NamesOf() {
  using enum TolerationOperator;
  return {{kEqual, "Equal"}, {kExists, "Exists"}};
}

template <>
inline Names<WhenUnsatisfiable> NamesOf() {
  using enum WhenUnsatisfiable;
  return {{kDoNotSchedule, "DoNotSchedule"}, {kScheduleAnyway, "ScheduleAnyway"}};
}

template <>
inline Names<NodeInclusionPolicy> NamesOf() {
  using enum NodeInclusionPolicy;
  return {{kHonor, "Honor"}, {kIgnore, "Ignore"}};
}

template <>
inline Names<Protocol> NamesOf() {
  using enum Protocol;
  return {{kTcp, "TCP"}, {kUdp, "UDP"}, {kSctp, "SCTP"}};
}

template <>
inline Names<ContainerRestartPolicy> NamesOf() {
  using enum ContainerRestartPolicy;
  return {{kUnset, ""}, {kAlways, "Always"}};
}

template <>
inline Names<PreemptionPolicy> NamesOf() {
  using enum PreemptionPolicy;
  return {{kPreemptLowerPriority, "PreemptLowerPriority"}, {kNever, "Never"}};
}

template <>
inline Names<PullPolicy> NamesOf() {
  using enum PullPolicy;
  return {{kUnset, ""}, {kAlways, "Always"}, {kIfNotPresent, "IfNotPresent"}, {kNever, "Never"}};
}

template <>
inline Names<ProfileType> NamesOf() {
  using enum ProfileType;
  return {{kUnset, ""},
          {kRuntimeDefault, "RuntimeDefault"},
          {kLocalhost, "Localhost"},
          {kUnconfined, "Unconfined"}};
}

template <>
inline Names<LimitType> NamesOf() {
  using enum LimitType;
  return {{kContainer, "Container"}, {kPod, "Pod"}};
}

template <>
inline Names<PodPhase> NamesOf() {
  using enum PodPhase;
  return {
      {kPending, "Pending"}, {kRunning, "Running"}, {kSucceeded, "Succeeded"}, {kFailed, "Failed"}};
}

template <>
inline Names<AccessMode> NamesOf() {
  using enum AccessMode;
  return {{kReadWriteOnce, "ReadWriteOnce"},
          {kReadOnlyMany, "ReadOnlyMany"},
          {kReadWriteMany, "ReadWriteMany"},
          {kReadWriteOncePod, "ReadWriteOncePod"}};
}

template <>
inline Names<ClaimPhase> NamesOf() {
  using enum ClaimPhase;
  return {{kPending, "Pending"}, {kBound, "Bound"}, {kLost, "Lost"}};
}

template <>
inline Names<UpdateStrategy> NamesOf() {
  using enum UpdateStrategy;
  return {{kRollingUpdate, "RollingUpdate"}, {kRecreate, "Recreate"}, {kOnDelete, "OnDelete"}};
}

template <>
inline Names<UnhealthyPodEviction> NamesOf() {
  using enum UnhealthyPodEviction;
  return {{kIfHealthyBudget, "IfHealthyBudget"}, {kAlwaysAllow, "AlwaysAllow"}};
}

}  // namespace rebalancer::api

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rebalancer/api/pod.h"

// The objects that the API server's admission plugins consult when a pod is created.
namespace rebalancer::api {

struct PriorityClass {
  ObjectMeta metadata;
  int32_t value = 0;
  bool global_default = false;
  std::optional<PreemptionPolicy> preemption_policy;

  auto operator<=>(const PriorityClass&) const = default;
};

struct ResourceQuota {
  ObjectMeta metadata;
  ResourceList hard;  // status.hard
  ResourceList used;
  std::vector<std::string> scopes;
  std::vector<Requirement> scope_selector;  // Each key is the name of a scope.

  auto operator<=>(const ResourceQuota&) const = default;
};

enum class LimitType : uint8_t { kUnknown, kContainer, kPod };

struct LimitRangeItem {
  LimitType type = LimitType::kUnknown;
  ResourceList max;
  ResourceList min;
  ResourceList default_limits;
  ResourceList default_requests;
  ResourceList max_limit_request_ratio;

  auto operator<=>(const LimitRangeItem&) const = default;
};

struct LimitRange {
  ObjectMeta metadata;
  std::vector<LimitRangeItem> limits;

  auto operator<=>(const LimitRange&) const = default;
};

struct ServiceAccount {
  ObjectMeta metadata;

  auto operator<=>(const ServiceAccount&) const = default;
};

struct RuntimeClass {
  ObjectMeta metadata;
  std::string handler;
  ResourceList overhead;
  StringMap node_selector;
  std::vector<Toleration> tolerations;

  auto operator<=>(const RuntimeClass&) const = default;
};

}  // namespace rebalancer::api

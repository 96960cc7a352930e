#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rebalancer/api/meta.h"
#include "rebalancer/api/pod.h"
#include "rebalancer/api/selector.h"

namespace rebalancer::api {

struct PodTemplate {
  ObjectMeta metadata;
  PodSpec spec;

  auto operator<=>(const PodTemplate&) const = default;
};

struct ReplicaSet {
  ObjectMeta metadata;
  int32_t replicas = 1;
  int32_t min_ready_seconds = 0;
  LabelSelector selector;
  PodTemplate pod_template;

  auto operator<=>(const ReplicaSet&) const = default;
};

struct ReplicationController {
  ObjectMeta metadata;
  int32_t replicas = 1;
  int32_t min_ready_seconds = 0;
  StringMap selector;
  PodTemplate pod_template;

  auto operator<=>(const ReplicationController&) const = default;
};

enum class UpdateStrategy : uint8_t { kRollingUpdate, kRecreate, kOnDelete, kUnknown };

struct StatefulSet {
  ObjectMeta metadata;
  int32_t replicas = 1;
  int32_t min_ready_seconds = 0;
  LabelSelector selector;
  PodTemplate pod_template;
  UpdateStrategy update_strategy = UpdateStrategy::kRollingUpdate;
  int32_t partition = 0;
  int32_t first_ordinal = 0;  // spec.ordinals.start
  int64_t observed_generation = 0;
  std::string current_revision;
  std::string update_revision;

  auto operator<=>(const StatefulSet&) const = default;
};

// Its template is not read: the ReplicaSet's is the one that makes a replacement.
struct Deployment {
  ObjectMeta metadata;
  int32_t replicas = 1;
  UpdateStrategy strategy = UpdateStrategy::kRollingUpdate;
  std::optional<CountOrPercent> max_surge;
  bool paused = false;
  int64_t observed_generation = 0;

  auto operator<=>(const Deployment&) const = default;
};

enum class UnhealthyPodEviction : uint8_t { kIfHealthyBudget, kAlwaysAllow, kUnknown };

struct PodDisruptionBudget {
  ObjectMeta metadata;
  std::optional<LabelSelector> selector;
  std::optional<CountOrPercent> min_available;
  std::optional<CountOrPercent> max_unavailable;
  UnhealthyPodEviction unhealthy_pod_eviction = UnhealthyPodEviction::kIfHealthyBudget;
  int64_t observed_generation = 0;
  int32_t disruptions_allowed = 0;
  int32_t desired_healthy = 0;
  int32_t expected_pods = 0;

  auto operator<=>(const PodDisruptionBudget&) const = default;
};

struct Service {
  ObjectMeta metadata;
  StringMap selector;

  auto operator<=>(const Service&) const = default;
};

struct Namespace {
  ObjectMeta metadata;

  auto operator<=>(const Namespace&) const = default;
};

struct HorizontalPodAutoscaler {
  ObjectMeta metadata;
  std::string target_kind;
  std::string target_name;
  int32_t min_replicas = 1;
  int32_t max_replicas = 0;

  auto operator<=>(const HorizontalPodAutoscaler&) const = default;
};

}  // namespace rebalancer::api

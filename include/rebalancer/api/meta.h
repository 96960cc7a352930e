#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rebalancer/base/time.h"

namespace rebalancer::api {

// Sorted by key, without repeats.
using StringMap = std::vector<std::pair<std::string, std::string>>;

// Null when the key is absent. Serves StringMap and ResourceList.
template <typename Value>
const Value* Find(const std::vector<std::pair<std::string, Value>>& map, std::string_view key) {
  for (const auto& [name, value] : map) {
    if (name == key) return &value;
  }
  return nullptr;
}

struct OwnerReference {
  std::string api_version;
  std::string kind;
  std::string name;
  std::string uid;
  bool controller = false;

  auto operator<=>(const OwnerReference&) const = default;
};

struct ObjectMeta {
  std::string name;
  std::string ns;
  std::string uid;
  std::string resource_version;
  int64_t generation = 0;
  std::optional<Time> creation_timestamp;
  std::optional<Time> deletion_timestamp;
  StringMap labels;
  StringMap annotations;  // Only those in annotations.h.
  std::vector<OwnerReference> owner_references;
  // From managedFields: whoever created this pod chose its node, so no scheduler did.
  bool node_name_set_by_creator = false;

  auto operator<=>(const ObjectMeta&) const = default;
};

// Stands for a message of which we read only the name.
struct Named {
  std::string name;

  auto operator<=>(const Named&) const = default;
};

// A ConfigMap that a pod reads.
struct ConfigReference {
  std::string name;
  bool is_optional = false;

  auto operator<=>(const ConfigReference&) const = default;
};

// One of a container's `env` or `envFrom`, or of a projected volume's `sources`.
struct ConfigSource {
  ConfigReference config_map;

  auto operator<=>(const ConfigSource&) const = default;
};

enum class ConditionStatus : uint8_t { kUnknown, kTrue, kFalse };

struct Condition {
  std::string type;
  ConditionStatus status = ConditionStatus::kUnknown;
  std::string reason;
  std::optional<Time> last_transition_time;

  auto operator<=>(const Condition&) const = default;
};

// An IntOrString that holds a count or a percentage.
struct CountOrPercent {
  enum class Unit : uint8_t { kCount, kPercent };

  int32_t value = 0;
  Unit unit = Unit::kCount;

  auto operator<=>(const CountOrPercent&) const = default;
};

}  // namespace rebalancer::api

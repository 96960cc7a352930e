#pragma once

#include <string>

#include "harness/json.h"
#include "rebalancer/base/time.h"

// Builders for what is not a workload. Namespaced objects are in "default".
namespace rebalancer::e2e {

inline constexpr const char* kHostKey = "kubernetes.io/hostname";
inline constexpr const char* kZoneKey = "topology.kubernetes.io/zone";

// 8 CPU, 32Gi and 110 pods, in zone "a", and Ready since a day ago.
class Node {
 public:
  explicit Node(const std::string& name);

  Node& Zone(const std::string& zone) { return Label(kZoneKey, zone); }
  Node& Label(const std::string& key, const std::string& value);
  Node& Allocatable(const std::string& resource, const std::string& quantity);
  Node& Taint(const std::string& key, const std::string& effect = "NoSchedule",
              const std::string& value = "");
  Node& Cordoned();  // With the taint that the node lifecycle controller would add.
  Node& NotReady();  // Likewise.
  Node& ReadySince(Time time);
  Node& Merge(const Json& patch);

  const Json& json() const { return object_; }

 private:
  Json object_;
};

// An object of any kind: `fields` (spec, rules, data...) merged over its name and type.
Json Object(const std::string& api_version, const std::string& kind, const std::string& name,
            const Json& fields = Json::object());

// The label selector that matches a workload's pods.
Json SelectorOf(const std::string& workload);

// These are named after the workload that they select. An amount is a number or a percentage.
Json Service(const std::string& workload);
Json MaxUnavailable(const std::string& workload, const Json& amount);
Json MinAvailable(const std::string& workload, const Json& amount);

// A claim, and a CSI volume in one zone that is reserved for it.
Json Claim(const std::string& name);
Json ZonalVolume(const std::string& claim, const std::string& zone);

Json PriorityClass(const std::string& name, int value);

}  // namespace rebalancer::e2e

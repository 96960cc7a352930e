#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rebalancer::bench {

inline constexpr int kZones = 3;
inline constexpr int kPodsPerNode = 30;
inline constexpr int kSidecarMillicores = 50;
inline constexpr int kSidecarMebibytes = 64;

enum class Shape : uint8_t {
  kTypical,       // About 15% of workloads are out of balance.
  kZoneBack,      // One zone holds nothing but DaemonSets' pods.
  kGiant,         // Typical, and a workload with a replica for each node and anti-affinity.
  kUniqueSpecs,   // Typical, but each pod has its own requests and a label of its own.
  kOneNamespace,  // Typical, all in one namespace.
  kStateless,     // As kZoneBack, with Deployments alone, which real controllers can take over.
};

struct Recipe {
  Shape shape = Shape::kTypical;
  int nodes = 500;
  uint32_t seed = 1;
};

enum class Owner : uint8_t { kDeployment, kStatefulSet, kDaemonSet };
enum class Budget : uint8_t { kNone, kOneAtATime, kQuarter, kForbids };
enum class Rule : uint8_t {
  kNone,
  kSoftZoneSpread,
  kHardZoneSpread,
  kPreferApart,
  kRequireApart,
  kDedicatedPool,
  kPreferLargeNodes,
};

struct Node {
  std::string name;
  int zone = 0;
  int cores = 0;           // With 4 GiB for each.
  bool dedicated = false;  // Tainted, for Rule::kDedicatedPool.
  int age_minutes = 0;
};

struct Replica {
  std::string name;
  int node = 0;
  int millicores = 0;
  int mebibytes = 0;
};

struct Workload {
  std::string ns;
  std::string name;
  std::string revision;
  Owner owner = Owner::kDeployment;
  Rule rule = Rule::kNone;
  Budget budget = Budget::kNone;
  int millicores = 0;
  int mebibytes = 0;
  int image = 0;
  int old_revisions = 0;
  bool has_service = false;
  bool has_sidecar = false;
  std::vector<Replica> replicas;
};

// The name of what owns its pods: for a Deployment, the ReplicaSet.
std::string OwnerName(const Workload& workload);

// A cluster in outline. Nodes, workloads and replicas are in name order, as a server lists them.
struct Layout {
  Recipe recipe;
  std::vector<Node> nodes;
  std::vector<Workload> workloads;
};

// The same recipe gives the same layout everywhere.
Layout DrawLayout(const Recipe& recipe);

// Replicas above an even share.
struct Excess {
  int64_t of_zones = 0;
  int64_t of_nodes = 0;
  // The part of that where the scheduler ignores siblings on a node.
  int64_t of_nodes_under_zone_spread = 0;
};

// Leaves out what no eviction can mend: workloads whose budget forbids any, and volumes' zones.
Excess RemovableExcess(const Layout& layout);

}  // namespace rebalancer::bench

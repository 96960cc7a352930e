#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "rebalancer/cluster/cluster.h"
#include "rebalancer/planner/command.h"
#include "rebalancer/planner/settings.h"

namespace rebalancer::planner {

// The commands of one run. All that they mean for later decisions follows from their entries here,
// so a command that is withdrawn leaves nothing behind.
class Ledger {
 public:
  struct Entry {
    cluster::Shared<cluster::PodRecord> pod;
    cluster::WorkloadId workload;
    Name from;
    Name to;  // Null where no landing is expected.
    Replacement replacement = Replacement::kNone;
    Progress progress = Progress::kUnderWay;
    std::string replacement_uid;  // Once it has been seen.

    bool counts() const {
      return progress != Progress::kPutOff && progress != Progress::kWithdrawn;
    }
    bool is_open() const {
      return progress != Progress::kEnded && progress != Progress::kWithdrawn;
    }
  };

  explicit Ledger(const Limits& limits) : limits_(limits) {}

  // Comes first, and again after each rebuild.
  void Attach(cluster::Cluster& cluster);

  CommandId Open(Entry entry);
  void Update(CommandId id, const CommandReport& report);
  // Keeps the command's room on another node.
  void Retarget(CommandId id, cluster::NodeId node);
  // A replacement that waits would take room a second time, beside its stand-in.
  void HideWaitingReplacements();
  // Erases the latest entry, which was only tried out.
  void DropLast();
  const Entry& operator[](CommandId id) const { return entries_[static_cast<size_t>(id)]; }

  std::optional<Hold> CheckLimits(const std::string& node, const std::string& ns) const;
  // How many more evictions that limit allows. `key` is the node or the namespace.
  int64_t Remaining(Limit limit, const std::string& key = "") const;
  Hold LimitReached(Limit limit) const;
  // What an earlier command's report says against moving this pod.
  std::optional<Hold> HoldOn(const cluster::Pod& pod) const;
  bool HasOpenCommands() const { return !open_.empty(); }
  bool HasOpenCommand(const cluster::WorkloadId& workload) const {
    return open_.contains(workload);
  }
  bool IsReplacement(const std::string& uid) const { return replacements_.contains(uid); }
  bool ReplacementAwaitsNode() const { return awaiting_node_ > 0; }
  // The made-up pods that keep room for late replacements. Null where the node has gone.
  const std::map<CommandId, const cluster::Pod*>& stand_ins() const { return stand_ins_; }

 private:
  void Count(const Entry& entry, int sign);
  const cluster::Pod* AddStandIn(const Entry& entry);

  Limits limits_;
  cluster::Cluster* cluster_ = nullptr;
  std::vector<Entry> entries_;
  std::map<std::string, Hold> held_pods_;  // By uid.
  std::map<cluster::WorkloadId, Hold> held_workloads_;
  std::set<std::string> replacements_;
  // Sums over the entries.
  std::map<cluster::WorkloadId, int> open_;
  std::map<std::string, int64_t> by_node_;
  std::map<std::string, int64_t> by_namespace_;
  int64_t total_ = 0;
  int awaiting_node_ = 0;
  std::map<CommandId, const cluster::Pod*> stand_ins_;
};

}  // namespace rebalancer::planner

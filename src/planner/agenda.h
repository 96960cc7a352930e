#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "candidates.h"
#include "rebalancer/planner/decision.h"

namespace rebalancer::planner {

// The order in which workloads get to move.
class Agenda {
 public:
  // The smallest goes first.
  struct Turn {
    strategies::Tier tier;
    int32_t standing;
    int64_t patience;  // The negative of its urgency.
    std::string workload;
    std::optional<int64_t> deadline;  // The count of moves at which it is deferred no longer.

    auto operator<=>(const Turn&) const = default;
  };

  explicit Agenda(const Limits& limits);

  bool empty() const { return turns_.empty() && deadlines_.empty(); }
  void Clear();
  void Add(const cluster::NodeIndex& nodes, const cluster::Workload& workload,
           Candidates::Urgency urgency);
  Turn Pop();

  // Puts the turn aside, and returns true, if its move had better wait for others.
  bool Defer(Turn turn, const Decision& decision, const cluster::NodeIndex& nodes);
  // The workload cannot move now. If a node with a sibling draws its pods, it gets another turn
  // once another pod has gone there.
  void Shelve(Turn turn, const cluster::Workload& workload, std::span<const HeldPod> held,
              const cluster::NodeIndex& nodes);
  void NoteMove(const Decision& decision, const cluster::NodeIndex& nodes);

 private:
  int32_t StandingOf(const cluster::NodeIndex& nodes, const cluster::Workload& workload,
                     strategies::Tier tier) const;
  void Wait(const Turn& turn, const std::string& node);
  std::optional<Turn> Withdraw(const std::string& workload);
  void Recall(const std::string& workload);

  bool limited_;
  std::set<Turn> turns_;
  std::map<std::string, Turn> waiting_;                   // By workload.
  std::map<std::string, std::set<std::string>> awaited_;  // By node: who waits for it to fill.
  std::set<std::pair<int64_t, std::string>> deadlines_;   // Of the deferred turns.
  std::map<std::string, int32_t> moves_by_workload_;
  int64_t moves_ = 0;
};

}  // namespace rebalancer::planner

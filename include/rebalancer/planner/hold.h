#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rebalancer::planner {

enum class HoldReason : uint8_t {
  kProtected,
  kLastReadyReplica,
  kUnknownOwner,
  kRunningJob,
  kRollingOut,
  kReplicasOnTheirWay,
  kBudgetForbids,
  kBudgetSpent,
  kSeveralBudgets,
  kLimitReached,
  kCannotTell,
  kCannotStartFirst,
  kWouldBeRefused,
  kWouldStayPending,
  kWouldNotStart,
  kWouldPreempt,
  kWouldComeBack,
  kNoGain,
  kWouldBreakRule,
  kUncertain,
  kUnsettledNode,
  kNodeCannotBeEmptied,
  kRoomWouldNotHelp,
  kNoRoomCanBeMade,
  kNodeIsComing,
  kTooSoon,
  kBackedOff,
  kPaused,
  kClusterUnhealthy,
  kOutsideWindow,
  kEvictionRefused,
  kOutOfTime,
};

// As in the JSON output and in metrics: "BudgetForbids".
std::string_view NameOf(HoldReason reason);

enum class Limit : uint8_t { kTotal, kPerNode, kPerNamespace };

// Why a pod stays where it is.
struct Hold {
  HoldReason reason;
  std::string detail;
  std::string remedy;          // What would let it move.
  std::optional<Limit> limit;  // For kLimitReached.
  // If some node that could take it is better, but it may land on one that is not: the likeliest.
  std::string wrong_landing;
  // It rests on a quota's status, which lags behind the pods that have gone.
  bool by_quota = false;

  bool operator==(const Hold&) const = default;
};

}  // namespace rebalancer::planner

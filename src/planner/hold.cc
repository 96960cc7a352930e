#include "rebalancer/planner/hold.h"

#include <array>
#include <cstddef>

namespace rebalancer::planner {

std::string_view NameOf(HoldReason reason) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"Protected",        "LastReadyReplica",
                                       "UnknownOwner",     "RunningJob",
                                       "RollingOut",       "ReplicasOnTheirWay",
                                       "BudgetForbids",    "BudgetSpent",
                                       "SeveralBudgets",   "LimitReached",
                                       "CannotTell",       "CannotStartFirst",
                                       "WouldBeRefused",   "WouldStayPending",
                                       "WouldNotStart",    "WouldPreempt",
                                       "WouldComeBack",    "NoGain",
                                       "WouldBreakRule",   "Uncertain",
                                       "UnsettledNode",    "NodeCannotBeEmptied",
                                       "RoomWouldNotHelp", "NoRoomCanBeMade",
                                       "NodeIsComing",     "TooSoon",
                                       "BackedOff",        "Paused",
                                       "ClusterUnhealthy", "OutsideWindow",
                                       "EvictionRefused",  "OutOfTime"});
  static_assert(kNames.size() == static_cast<size_t>(HoldReason::kOutOfTime) + 1);
  return kNames[static_cast<size_t>(reason)];
}

}  // namespace rebalancer::planner

#include "rebalancer/strategies/arguments.h"
#include "utilization.h"

namespace rebalancer::strategies {

// The search is in src/planner/packing/make_room.cc.
void ParseMakeRoomForPendingPods(const document::Value& args, StrategyConfig& config) {
  ReadEvictableNamespaces(args, config.scope);
  config.goes_by_age = true;
  RoomMaking& options = config.room_making.emplace();
  options.min_pending_time = args["minPendingTime"].Duration().value_or(options.min_pending_time);
  options.max_moves_per_pod = args["maxMovesPerPod"].Int(1).value_or(options.max_moves_per_pod);
}

}  // namespace rebalancer::strategies

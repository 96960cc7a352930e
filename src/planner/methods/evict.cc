#include "methods/methods.h"

namespace rebalancer::planner {

const MoveMethod kEvictMethod = {
    .applies = [](const Facts&, const cluster::Pod&) { return true; },
    .write_requests = [](const cluster::Pod&, Step& step) { step.begin = {Eviction::kReal}; },
};

}  // namespace rebalancer::planner

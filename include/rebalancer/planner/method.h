#pragma once

#include <cstdint>
#include <string_view>

namespace rebalancer::planner {

// The ways to move a pod. Each is defined in a file of src/planner/methods. A pod is moved by the
// first that applies to it.
#define REBALANCER_MOVE_METHODS(ROW) \
  ROW(StartFirst)                    \
  ROW(Evict)

#define REBALANCER_ENUMERATOR(name) k##name,
enum class Method : uint8_t { REBALANCER_MOVE_METHODS(REBALANCER_ENUMERATOR) };
#undef REBALANCER_ENUMERATOR

// As in the JSON output: "StartFirst".
std::string_view NameOf(Method method);

// The old pod serves on until its replacement has proved itself, and is evicted only then.
bool StartsReplacementFirst(Method method);

}  // namespace rebalancer::planner

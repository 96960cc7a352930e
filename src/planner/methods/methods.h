#pragma once

#include <optional>

#include "eligibility/checks.h"
#include "rebalancer/planner/command.h"

namespace rebalancer::planner {

// One way to move a pod. It does no I/O: it says what to send.
struct MoveMethod {
  bool starts_replacement_first = false;
  bool (*applies)(const Facts&, const cluster::Pod&);
  // Why it cannot be used on a pod to which it applies. Null if it always can.
  std::optional<Hold> (*check)(const Facts&, const cluster::Pod&) = nullptr;
  // Fills in step.begin and step.undo.
  void (*write_requests)(const cluster::Pod&, Step& step);
  // Knows a pod that it left in mid-move. Null if it leaves no mark.
  std::optional<AbandonedStep> (*recognize)(const cluster::Shared<cluster::PodRecord>&) = nullptr;
};

#define REBALANCER_DECLARATION(name) extern const MoveMethod k##name##Method;
REBALANCER_MOVE_METHODS(REBALANCER_DECLARATION)
#undef REBALANCER_DECLARATION

const MoveMethod& DefinitionOf(Method method);
Method MethodFor(const Facts& facts, const cluster::Pod& pod);

}  // namespace rebalancer::planner

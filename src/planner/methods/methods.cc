#include "methods/methods.h"

#include <algorithm>
#include <array>

#include "rebalancer/planner/planner.h"

namespace rebalancer::planner {
namespace {

struct Row {
  Method method;
  std::string_view name;
  const MoveMethod* definition;
};

#define REBALANCER_ROW(name) Row{Method::k##name, #name, &k##name##Method},
constexpr std::array kRows = {REBALANCER_MOVE_METHODS(REBALANCER_ROW)};
#undef REBALANCER_ROW

}  // namespace

std::string_view NameOf(Method method) { return kRows[static_cast<size_t>(method)].name; }

const MoveMethod& DefinitionOf(Method method) {
  return *kRows[static_cast<size_t>(method)].definition;
}

bool StartsReplacementFirst(Method method) { return DefinitionOf(method).starts_replacement_first; }

Method MethodFor(const Facts& facts, const cluster::Pod& pod) {
  const auto applies = [&](const Row& row) { return row.definition->applies(facts, pod); };
  return std::ranges::find_if(kRows, applies)->method;
}

std::vector<AbandonedStep> FindAbandonedSteps(const cluster::Store& store) {
  std::vector<AbandonedStep> found;
  for (const Row& row : kRows) {
    if (row.definition->recognize == nullptr) continue;
    for (const auto& pod : store.tables().pods) {
      std::optional<AbandonedStep> abandoned = row.definition->recognize(pod);
      if (!abandoned || pod->terminating) continue;
      Move& move = abandoned->step.move;
      move.pod = pod;
      move.strategy = kRecovery;
      move.method = row.method;
      move.from = pod->node_name;
      abandoned->step.replacement = Replacement::kPredicted;
      found.push_back(*std::move(abandoned));
    }
  }
  return found;
}

}  // namespace rebalancer::planner

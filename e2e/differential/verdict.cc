#include "verdict.h"

#include <fmt/format.h>

namespace rebalancer::e2e {

Verdict VerdictOf(const scheduler::Scheduler& model, const scheduler::Incoming& incoming,
                  const cluster::NodeSet& feasible) {
  const cluster::NodeIndex& nodes = model.cluster().nodes();
  Verdict verdict;
  feasible.ForEach([&](cluster::NodeId node) { verdict.feasible.insert(nodes.NameOf(node)); });
  if (verdict.feasible.size() < 2) return verdict;
  for (const scheduler::NodeScores& scores : model.Score(incoming, feasible)) {
    auto& row = verdict.scores[nodes.NameOf(scores.node)];
    for (size_t plugin = 0; plugin < scheduler::kPluginCount; ++plugin) {
      if (const int64_t score = scores.weighted[plugin].value_or(0); score != 0)
        row.emplace(NameOf(static_cast<scheduler::Plugin>(plugin)), score);
    }
  }
  return verdict;
}

std::string Differences(const Verdict& predicted, const Verdict& seen) {
  std::set<std::string> nodes = predicted.feasible;
  nodes.insert(seen.feasible.begin(), seen.feasible.end());
  std::string lines;
  for (const std::string& node : nodes) {
    const auto say = [&](const Verdict& verdict) -> std::string {
      if (verdict.scores.contains(node)) return Json(verdict.scores.at(node)).dump();
      return verdict.feasible.contains(node) ? "feasible" : "rejected";
    };
    if (say(predicted) != say(seen))
      lines += fmt::format("{}: predicted {}, seen {}\n", node, say(predicted), say(seen));
  }
  return lines;
}

}  // namespace rebalancer::e2e

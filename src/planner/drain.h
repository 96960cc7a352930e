#pragma once

#include <optional>
#include <string>
#include <vector>

#include "choice.h"
#include "judge.h"
#include "tally.h"

namespace rebalancer::planner {

// A node to be emptied whole.
struct Drain {
  const ActiveStrategy* by;
  std::string node;
  bool rehearsed = false;
};

// The pods that keep the node from being removed, in name order: not a DaemonSet's or static ones.
std::vector<const cluster::Pod*> PodsToDrain(const cluster::Cluster& cluster, const Drain& drain);

Verdict JudgeDrained(const Judge& judge, const Drain& drain, const strategies::Scope& focus,
                     const cluster::Pod& pod);

// Makes all the node's moves in the model and undoes them. Returns its pods as held if any fails.
std::optional<std::vector<HeldPod>> Rehearse(const Judge& judge, const Drain& drain,
                                             const strategies::Scope& focus, Tally& tally);

// `blocker` keeps its own reason, and the others point to it.
std::vector<HeldPod> HoldDrain(const cluster::Cluster& cluster, const Drain& drain,
                               const strategies::Scope& focus, const cluster::Pod& blocker,
                               const Hold& hold);

}  // namespace rebalancer::planner

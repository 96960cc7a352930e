#pragma once

#include <cstddef>

#include "evaluation/evaluator.h"
#include "search/ledger.h"

namespace rebalancer::planner {

// Tries one strategy's moves one after another in the model and the ledger, and leaves both as they
// were.
class Rehearsal {
 public:
  struct Mark {
    size_t moves = 0;
    size_t changes = 0;
  };

  Rehearsal(const Evaluator& evaluator, Ledger& ledger, const ActiveStrategy& by);
  ~Rehearsal() { RollBackTo({}); }

  // The checks that need no prediction.
  std::optional<Hold> Screen(const cluster::Pod& pod) const;
  // Those and the rest.
  Verdict Judge(const cluster::Pod& pod, const cluster::NodeSet* among = nullptr) const;
  void Make(const Decision& decision);
  Mark mark() const { return {moves_, trial_.changes()}; }
  void RollBackTo(Mark mark);

  const Evaluator& evaluator() const { return evaluator_; }
  const Ledger& ledger() const { return ledger_; }
  const cluster::Cluster& cluster() const { return evaluator_.facts().cluster; }
  const EvictionReason& reason() const { return reason_; }
  cluster::Trial& trial() { return trial_; }

 private:
  const Evaluator& evaluator_;
  Ledger& ledger_;
  const EvictionReason reason_;
  cluster::Trial trial_;
  size_t moves_ = 0;
};

}  // namespace rebalancer::planner

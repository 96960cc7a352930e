#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "execution/observation.h"
#include "rebalancer/analysis/cycle_report.h"
#include "rebalancer/policy/policy.h"

// The life of one move, as a pure function:
//
//   Beginning -> Requested -> Placing -> Starting <-> Probation -> VictimLeaving -> Closed
//
// Beginning may also lead to PutOff or Vetoed. A move that starts its replacement first goes
// through Finishing after Probation, and to Undoing on any setback until then. A steered move has a
// PodMove from Beginning until it leaves Placing.
namespace rebalancer::controller {

namespace effect {

// The next Advance must have the answer.
struct Send {
  planner::Request request;
};
// Write the state down. The next Advance has an answer only if that failed.
struct Store {};
struct AnswerLost {
  std::string why;
};
// The server asks for a rest from all requests.
struct Throttled {
  Instant until;
};
// An eviction was refused for good.
struct Refused {
  kube::EvictionResult answer;
};
struct TookEffect {};
struct Evicted {};
struct EvacuationStarted {};
// Accepted, yet not in our view, so that view cannot be trusted.
struct ViewIsStale {};
struct RenewSteering {
  std::string pod;  // The name of the replacement, which may not exist yet.
};
// The next Advance has an answer only if none of the move's nodes can take the pod any more.
struct Nominate {
  cluster::Shared<cluster::PodRecord> replacement;
};
struct EndSteering {};
struct Landed {
  std::string node;
  std::optional<planner::Outlook> outlook;  // A node that is newer than the decision has none.
};
struct StayedPending {
  cluster::Shared<cluster::PodRecord> replacement;
};
struct Concluded {
  analysis::Outcome outcome;
};
// At most once a move.
struct Strike {
  std::string why;
};
struct Undone {
  Status status;
};

}  // namespace effect

using Effect =
    std::variant<effect::Send, effect::Store, effect::AnswerLost, effect::Throttled,
                 effect::Refused, effect::TookEffect, effect::Evicted, effect::EvacuationStarted,
                 effect::ViewIsStale, effect::RenewSteering, effect::Nominate, effect::EndSteering,
                 effect::Landed, effect::StayedPending, effect::Concluded, effect::Strike,
                 effect::Undone, planner::CommandReport>;

struct Transition {
  MoveState state;
  std::vector<Effect> effects;  // In order.
};

// Goes at most one stage on, so call it again when the stage has changed.
Transition Advance(const TrackedMove& move, const Observation& seen, Instant now,
                   const policy::Pacing& pacing);

// Null if the step has none for that node.
const planner::Outlook* OutlookOn(const planner::Step& step, const std::string& node);

// For a steered step.
const planner::Steer& SteerOf(const planner::Step& step);

// The refusal means that we lack a right, so no other move can be made either.
bool LacksRight(const kube::EvictionResult& answer);

planner::Hold BackgroundEviction();

}  // namespace rebalancer::controller

#include "support/planning.h"

#include <stdexcept>

#include "rebalancer/document/document.h"
#include "rebalancer/strategies/registry.h"

namespace rebalancer::test {
namespace {

struct Configured {
  Configured(const std::string& strategy, const std::string& args)
      : document(document::Document::Parse(args, "args").value()),
        config(strategies::FindStrategy(strategy)->Configure(document.Root())) {}

  document::Document document;
  strategies::StrategyConfig config;
};

}  // namespace

std::string ErrorsOf(const std::string& strategy, const std::string& args) {
  return MessageOf(Configured(strategy, args).document.status());
}

Strings WarningsOf(const std::string& strategy, const std::string& args) {
  return Configured(strategy, args).document.Warnings();
}

void Planning::Enable(const std::string& strategy, const std::string& args) {
  const Configured read(strategy, args);
  if (!read.document.status().ok()) throw std::invalid_argument(MessageOf(read.document.status()));
  settings.profiles.back().strategies.push_back(read.config);
}

void Planning::MakeSchedulerPack() {
  settings.scheduler.profiles[0].fit_strategy = scheduler::FitStrategy::kMostAllocated;
}

planner::Plan Planning::Plan() const {
  const std::unique_ptr<cluster::Store> store = Stored();
  cluster::Cluster cluster(*store);
  return planner::MakePlan(cluster, settings, circumstances);
}

void Planning::Apply(const planner::Move& move) {
  api::Pod& victim = pod(move.pod->name);
  if (move.pod->finished() || (move.to.empty() && move.measure != strategies::Measure::kNone)) {
    pods.erase(pods.begin() + (&victim - pods.data()));
    return;
  }
  if (!move.to.empty()) victim.spec.node_name = *move.to.front();
  victim.metadata.creation_timestamp = kNow;
  victim.status = RunningSince(kNow);
}

size_t Planning::Rebalance() {
  const planner::Plan plan = Plan();
  for (const planner::Move& move : plan.moves) Apply(move);
  return plan.moves.size();
}

Strings Planning::Victims() const {
  Strings victims;
  for (const planner::Move& move : Plan().moves) victims.push_back(move.pod->name);
  return victims;
}

Strings Planning::Moves() const {
  Strings moves;
  for (const planner::Move& move : Plan().moves)
    moves.push_back(move.pod->name + (move.to.empty() ? "" : " to " + *move.to.front()));
  return moves;
}

std::map<std::string, std::string> Planning::Held() const {
  std::map<std::string, std::string> held;
  for (const planner::HeldPod& one : Plan().held) held[one.pod->name] = NameOf(one.hold->reason);
  return held;
}

std::string Planning::Fate(const std::string& app) const {
  const planner::Plan plan = Plan();
  for (const planner::Move& move : plan.moves) {
    if (move.pod->name.starts_with(app + "-")) return "Moves";
  }
  std::set<std::string_view> reasons;
  for (const planner::HeldPod& held : plan.held) {
    if (held.pod->name.starts_with(app + "-")) reasons.insert(NameOf(held.hold->reason));
  }
  std::string joined;
  for (const std::string_view reason : reasons)
    joined.append(joined.empty() ? "" : ",").append(reason);
  return joined;
}

}  // namespace rebalancer::test

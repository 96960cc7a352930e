#include "flight.h"

#include <algorithm>

#include "brakes.h"
#include "rebalancer/api/annotations.h"

namespace rebalancer::controller {
namespace {

using namespace std::chrono_literals;
using cluster::OwnerKind;
using planner::Replacement;

// How long we wait for a landing that need not come at once, since a known one beats a reserved
// one.
constexpr auto kPatience = 2s;
// A victim that vanishes between our prediction and the scheduler's would spoil the next move.
constexpr auto kLingering = 3s;
// The API server retries an eviction's write conflicts for about 10 seconds.
constexpr auto kLongestEviction = 15s;

api::OwnerReference FamiliarOwner(const cluster::Workload& workload) {
  const bool has_parent =
      workload.controller != nullptr && workload.controller->parent && workload.family != nullptr;
  return has_parent ? *workload.controller->parent : workload.owner;
}

}  // namespace

Flight::Flight(const planner::Decision& decision, const cluster::Cluster& cluster,
               const policy::Pacing& pacing)
    : pacing_(&pacing),
      move_(Describe(decision, cluster.nodes())),
      kind_(decision.replacement),
      owner_kind_(decision.pod->workload->kind),
      owner_(FamiliarOwner(*decision.pod->workload)),
      owner_was_read_(decision.pod->workload->controller != nullptr),
      waits_for_victim_(!decision.forecast ||
                        decision.forecast->timing == scheduler::Victim::kGone),
      replicas_(decision.pod->workload->census.Total(cluster::Counting::kLive)),
      outlooks_(OutlooksOf(decision, cluster.nodes())) {
  for (const cluster::Pod* pod : decision.pod->workload->pods)
    earlier_uids_.insert(pod->record->uid);
}

void Flight::LookAtVictim(const cluster::Store& store) {
  const auto victim = store.FindPod(move_.pod->ns(), move_.pod->name);
  const bool gone = victim == nullptr || victim->uid != move_.pod->uid ||
                    (victim->terminating && victim->finished());
  if (gone && !victim_gone_) victim_gone_ = Clock::now();
  took_effect_ = took_effect_ || gone || victim->terminating ||
                 victim->Annotation(api::annotation::kReleased) != nullptr;
}

const cluster::PodRecord* Flight::FindReplacement(const cluster::Workload* workload) const {
  if (workload == nullptr) return nullptr;
  const cluster::PodRecord* best = nullptr;
  // A scale-out may bring others; any one that has come furthest stands for the replacement.
  const auto progress = [](const cluster::PodRecord& pod) {
    return std::tuple(!pod.finished(), pod.ready, pod.bound);
  };
  for (const cluster::Pod* pod : workload->pods) {
    const cluster::PodRecord& record = *pod->record;
    if (record.terminating || earlier_uids_.contains(record.uid)) continue;
    if (owner_kind_ == OwnerKind::kStatefulSet && record.name != move_.pod->name) continue;
    if (best == nullptr || progress(record) > progress(*best)) best = &record;
  }
  return best;
}

bool Flight::IsStillWanted(const cluster::Cluster& cluster,
                           const cluster::PodRecord* replacement) const {
  const cluster::Workload* workload = cluster.FindWorkload(move_.workload);
  if (move_.method == planner::Method::kStartFirst && workload != nullptr &&
      workload->IsRollingOut(cluster.store()))
    return false;
  if (!owner_was_read_) return true;
  const cluster::ControllerRecord* owner = cluster.FindController(move_.workload);
  return owner != nullptr && !owner->terminating &&
         (replacement != nullptr || owner->replicas >= replicas_);
}

Sighting Flight::LookWhilePlacing(const cluster::PodRecord* replacement) {
  const Clock::time_point now = Clock::now();
  if (replacement != nullptr && replacement->bound) {
    landed_on_ = *replacement->node_name;
    stage_ = Stage::kStarting;
    stage_began_ = now;
    return Sighting::kLanded;
  }
  if (!IsFollowed())
    return kind_ == Replacement::kNone || now > began_ + kPatience ? Sighting::kOver
                                                                   : Sighting::kNothingNew;

  const bool unschedulable = replacement != nullptr && replacement->IsUnschedulable();
  if (unschedulable && kind_ == Replacement::kAwaitsNode) return Sighting::kOver;
  // The victim's departure may yet bring the room, or the quota.
  const bool victim_stays = move_.method == planner::Method::kStartFirst;
  waits_for_victim_ = waits_for_victim_ || (unschedulable && !victim_stays);
  const std::optional<Clock::time_point> due =
      waits_for_victim_ ? victim_gone_ : victim_gone_.value_or(began_);
  if (!due || now < *due + pacing_->replacement_timeout) return Sighting::kNothingNew;
  if (replacement == nullptr && !HasPromptOwner()) return Sighting::kNotNeeded;
  return unschedulable ? Sighting::kStaysPending : Sighting::kUnanswered;
}

bool Flight::HasAvailableReplacement(const cluster::Cluster& cluster) const {
  const cluster::PodRecord* replacement = FindReplacement(cluster.FindWorkload(move_.workload));
  if (replacement == nullptr) return false;
  if (owner_kind_ == OwnerKind::kJob && replacement->phase == api::PodPhase::kSucceeded)
    return true;
  const cluster::ControllerRecord* owner = cluster.FindController(move_.workload);
  const std::chrono::seconds min_ready(owner != nullptr ? owner->min_ready_seconds : 0);
  return replacement->ready && (min_ready == 0s || replacement->ReadySince() + min_ready < Now());
}

Sighting Flight::LookWhileStarting(const cluster::Cluster& cluster) {
  if (!IsFollowed()) return Sighting::kOver;
  if (HasAvailableReplacement(cluster)) {
    stage_ = Stage::kLingering;
    stage_began_ = Clock::now();
    return Sighting::kReady;
  }
  return Clock::now() < stage_began_ + pacing_->ready_timeout ? Sighting::kNothingNew
                                                              : Sighting::kNeverReady;
}

Sighting Flight::Look(const cluster::Cluster& cluster) {
  LookAtVictim(cluster.store());
  if (!took_effect_)
    return Clock::now() > began_ + kLongestEviction ? Sighting::kNeverEvicted
                                                    : Sighting::kNothingNew;
  if (stage_ == Stage::kLingering)
    return victim_gone_ || Clock::now() > stage_began_ + kLingering ? Sighting::kOver
                                                                    : Sighting::kNothingNew;
  const cluster::PodRecord* replacement = FindReplacement(cluster.FindWorkload(move_.workload));
  if (IsFollowed() && !IsStillWanted(cluster, replacement)) return Sighting::kNotNeeded;
  if (replacement != nullptr) replacement_uid_ = replacement->uid;
  return stage_ == Stage::kPlacing ? LookWhilePlacing(replacement) : LookWhileStarting(cluster);
}

bool Flight::HoldsUpOthers() const {
  if (!took_effect_) return true;
  if (stage_ != Stage::kPlacing) return false;
  const bool due = IsFollowed() && HasPromptOwner() && (!waits_for_victim_ || victim_gone_);
  return due || Clock::now() < began_ + kPatience;
}

std::optional<planner::Outlook> Flight::OutlookOfLanding() const {
  const auto name_of = [](const planner::Outlook& outlook) -> const std::string& {
    return *outlook.node;
  };
  const auto found = std::ranges::lower_bound(outlooks_, landed_on_, {}, name_of);
  return found != outlooks_.end() && *found->node == landed_on_ ? std::optional(*found)
                                                                : std::nullopt;
}

}  // namespace rebalancer::controller

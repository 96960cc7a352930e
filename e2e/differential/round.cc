#include "round.h"

#include <algorithm>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "harness/objects.h"

namespace rebalancer::e2e {
namespace {

using scheduler::Victim;

constexpr const char* kMissingNode = "deleted-node";

bool IsGated(const cluster::PodRecord& pod) { return pod.spec->gated; }

bool HasHostPorts(const cluster::PodRecord& pod) { return !pod.spec->host_ports.empty(); }

bool WasTried(const cluster::PodRecord& pod) {
  return pod.bound ||
         std::ranges::count(pod.health->conditions, "Unschedulable", &api::Condition::reason) > 0;
}

// A Job replaces a pod only after ten seconds or more.
bool IsReplacedPromptly(const cluster::PodRecord& pod) {
  return pod.Owner() != nullptr && pod.Owner()->kind != "Job" && *pod.node_name != kMissingNode;
}

}  // namespace

Round::Round(ControlPlane& control_plane, const scheduler::Config& config, Dice& dice,
             Results& results)
    : api_(control_plane.api()),
      control_plane_(control_plane),
      config_(config),
      dice_(dice),
      results_(results),
      log_(control_plane) {}

void Round::Play(const Scenario& scenario, int evictions) {
  SetUp(scenario);
  for (int i = 0; i < scenario.pods; ++i) PlaceFirst(dice_.Among(Pods(IsGated)));
  for (const PodRef& pod : Pods([](const auto&) { return true; })) Disturb(pod);
  for (int i = 0; i < evictions; ++i) Replace(ChooseVictim());
  Wipe();
}

void Round::SetUp(const Scenario& scenario) {
  for (const Json& object : scenario.infrastructure) api_.Create(object);
  for (const Json& object : scenario.workloads) api_.Create(object);
  WaitUntil("the claims are bound", [&] {
    return std::ranges::all_of(api_.List("/api/v1/persistentvolumeclaims"), [](const Json& claim) {
      return Field(claim, "/status/phase") == "Bound";
    });
  });
  const auto keep = [this](api::Object object) {
    const std::string uid = api::MetadataOf(object).uid;
    objects_.insert_or_assign(uid, std::move(object));
  };
  model_ = std::make_unique<LiveModel>(control_plane_, config_, [=, this](const auto& change) {
    keep(change.object);
    if (change.type == api::ObjectChange::Type::kDeleted)
      objects_.erase(api::MetadataOf(change.object).uid);
  });
  kube::ApiClient client(CredentialsFor(control_plane_), Cancellation());
  ASSERT_TRUE(controller::ListCluster(client, kube::Freshness::kCurrent,
                                      controller::Delivery::kKindByKind, keep)
                  .ok());
  const auto owner_is_known = [&](const cluster::PodRecord& pod) {
    return pod.Owner() == nullptr || pod.Owner()->kind != "ReplicaSet" ||
           model_->store().tables().replica_sets.contains({pod.ns(), pod.Owner()->name});
  };
  model_->Await("the pods exist",
                [&] { return std::ssize(Pods(owner_is_known)) == scenario.pods; });
}

void Round::PlaceFirst(const PodRef& pod) {
  const Expected expected = Expect(pod, model_->scheduler().Predict(model_->Like(pod)));
  if (!Release(pod, expected, "first placement")) BindAnywhere(pod);
}

// What kubelets report: some pods finish, and some have been resized.
void Round::Disturb(const PodRef& pod) {
  Json status;
  if (pod->Owner() == nullptr && dice_.Percent(50)) {
    status["phase"] = dice_.OneOf({"Succeeded", "Failed"});
  } else if (results_.features.version().minor >= 33 && dice_.Percent(10)) {
    status["containerStatuses"][0] = {
        {"name", "main"},
        {"resources", {{"requests", {{"cpu", dice_.OneOf({"20m", "900m"})}}}}},
        {"allocatedResources", {{"cpu", "30m"}, {"memory", dice_.OneOf({"10Mi", "1Gi"})}}}};
    if (dice_.Percent(40)) {
      status["conditions"][0] = {
          {"type", "PodResizePending"}, {"status", "True"}, {"reason", "Infeasible"}};
    }
  } else {
    return;
  }
  api_.Patch(PathOf(*pod) + "/status", {{"status", status}});
  model_->Await("the status has changed", [&] {
    const PodRef now = model_->Latest(pod);
    return now->finished() || !now->health->containers.empty();
  });
}

// Mostly one with a choice of nodes, since only then does the scheduler score.
Round::PodRef Round::ChooseVictim() {
  const std::vector<PodRef> pods = Pods(IsReplacedPromptly);
  while (true) {
    PodRef pod = dice_.Among(pods);
    if (dice_.Percent(15) || ExpectAfter(pod, Victim::kGone).verdict.feasible.size() > 1)
      return pod;
  }
}

void Round::Replace(const PodRef& victim) {
  const Victim usual = scheduler::TimingOfEviction(*model_->Like(victim).pod, std::nullopt);
  const bool lingers = usual == Victim::kTerminating && dice_.Percent(75);
  const Expected early = ExpectAfter(victim, Victim::kTerminating);
  const Expected late = ExpectAfter(victim, Victim::kGone);

  Evict(api_, *victim);
  if (!lingers) Remove(victim);
  model_->Await("a replacement exists", [&] { return !Pods(IsGated).empty(); });
  const PodRef replacement = Pods(IsGated).front();
  const std::string kind = victim->Owner()->kind;
  bool bound = Release(replacement, lingers ? early : late,
                       kind + (lingers ? ", victim terminating" : ", victim gone"));
  const bool wakes = lingers && !bound && !late.landings.empty();
  // Binding it first keeps the victim's departure from starting another attempt.
  if (!bound && !wakes) BindAnywhere(replacement);
  if (lingers) Remove(victim);
  if (!wakes) return;

  bound = model_->Await([&] { return model_->Latest(replacement)->bound; }, 12s);
  if (bound) {
    Compare(replacement, late, kind + ", after waiting for the victim");
  } else {
    ++results_.left_waiting;
    std::cout << "left waiting: " << api_.Get(PathOf(*replacement))["status"].dump() << "\n";
    BindAnywhere(replacement);
  }
}

Round::Expected Round::Expect(const PodRef& pod, const scheduler::Prediction& prediction) {
  const scheduler::Scheduler& scheduler = model_->scheduler();
  Expected expected = {VerdictOf(scheduler, model_->Like(pod), prediction.feasibility.nodes())};
  const cluster::NodeIndex& names = scheduler.cluster().nodes();
  for (const scheduler::Landing& landing : prediction.landings)
    expected.landings.insert(names.NameOf(landing.node));
  for (const auto& rejected : prediction.feasibility.rejected()) {
    rejected.nodes.ForEach([&](cluster::NodeId node) {
      expected.rejections.emplace(names.NameOf(node), Describe(rejected.reason));
    });
  }
  return expected;
}

Round::Expected Round::ExpectAfter(const PodRef& victim, Victim state) {
  const scheduler::Scheduler& scheduler = model_->scheduler();
  const scheduler::Incoming incoming = model_->Like(victim);
  cluster::Trial trial(scheduler.cluster());
  scheduler::Depart(scheduler, *incoming.pod, state, trial);
  return Expect(victim, scheduler.Predict(incoming));
}

bool Round::Release(const PodRef& pod, const Expected& expected, const std::string& occasion) {
  results_.features.Examine(SituationOf(pod));
  log_.Take("");
  api_.Patch(PathOf(*pod), {{"spec", {{"schedulingGates", nullptr}}}});
  model_->Await("the scheduler has tried " + pod->name,
                [&] { return WasTried(*model_->Latest(pod)); });
  Compare(pod, expected, occasion);
  return model_->Latest(pod)->bound;
}

void Round::Compare(const PodRef& pod, const Expected& expected, const std::string& occasion) {
  const PodRef now = model_->Latest(pod);
  Verdict seen = {.scores = log_.Take(pod->FullName())};
  for (const auto& [node, scores] : seen.scores) seen.feasible.insert(node);
  if (now->bound) seen.feasible.insert(*now->node_name);
  ++results_.total;
  results_.scored += seen.scores.empty() ? 0 : 1;
  ++results_.placements[occasion];
  if (seen == expected.verdict && (!now->bound || expected.landings.contains(*now->node_name)))
    return;
  ++results_.unequal;
  const Json object = api_.Get(PathOf(*pod));
  ADD_FAILURE() << fmt::format(
      "{} ({}) landed on '{}', predicted {}\n{}rejected: {}\nspec: {}\nstatus: {}", pod->FullName(),
      occasion, *now->node_name, Json(expected.landings).dump(),
      Differences(expected.verdict, seen), Json(expected.rejections).dump(), object["spec"].dump(),
      object["status"].dump());
}

// Which also gives us overfull nodes and broken rules. It never doubles a host port: a kubelet
// would refuse that, and the scheduler forgets such a port when either of its users leaves.
void Round::BindAnywhere(const PodRef& pod) {
  std::set<std::string> nodes;
  for (const auto& [key, record] : model_->store().tables().nodes) nodes.insert(key.name);
  if (HasHostPorts(*pod)) {
    for (const PodRef& other : Pods(HasHostPorts)) nodes.erase(*other->node_name);
  }
  std::string node = nodes.empty() ? kMissingNode : dice_.Among(nodes);
  if (pod->Owner() != nullptr && pod->Owner()->kind == "DaemonSet")
    node = pod->spec->node_rules->affinity.required->terms[0].match_fields[0].values[0];
  api_.Try(kube::Method::kPost, PathOf(*pod) + "/binding",
           Object("v1", "Binding", pod->name, {{"target", {{"name", node}}}}));
  model_->Await(pod->name + " is bound", [&] { return model_->Latest(pod)->bound; });
}

void Round::Remove(const PodRef& pod) {
  api_.Delete(PathOf(*pod));
  model_->Await(pod->name + " has gone", [&] { return model_->Latest(pod) == nullptr; });
}

void Round::Wipe() {
  const std::vector<std::string> created = api_.TakeCreated();
  for (size_t i = created.size(); i-- > 0;) api_.Delete(created[i]);
  // The garbage collector ends the pods, but leaves it to a kubelet to remove them.
  model_->Await("the pods have gone", [&] {
    for (const PodRef& pod : Pods([](const auto& pod) { return pod.terminating; }))
      api_.Delete(PathOf(*pod));
    return model_->store().tables().pods.empty();
  });
}

std::vector<Round::PodRef> Round::Pods(
    const std::function<bool(const cluster::PodRecord&)>& wanted) const {
  std::vector<PodRef> pods;
  for (const PodRef& pod : model_->store().tables().pods) {
    if (wanted(*pod)) pods.push_back(pod);
  }
  return pods;
}

Situation Round::SituationOf(const PodRef& pod) const {
  Situation situation = {.incoming = std::get<api::Pod>(objects_.at(pod->uid)),
                         .profile = *config_.Find(*pod->spec->scheduler_name)};
  for (const auto& [uid, object] : objects_) {
    const auto* other = std::get_if<api::Pod>(&object);
    if (other == nullptr || !other->spec.node_name.empty()) situation.others.push_back(object);
  }
  return situation;
}

}  // namespace rebalancer::e2e

#include "support/world.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace rebalancer::test {
namespace {

constexpr Time kYesterday = kNow - 24h;

template <typename Value>
void SetEntry(std::vector<std::pair<std::string, Value>>& map, const std::string& key,
              Value value) {
  std::erase_if(map, [&](const auto& entry) { return entry.first == key; });
  map.emplace_back(key, std::move(value));
  std::ranges::sort(map);
}

template <typename T>
T& Named(std::vector<T>& objects, const std::string& name) {
  const auto found =
      std::ranges::find(objects, name, [](const T& object) { return object.metadata.name; });
  return objects.at(found - objects.begin());
}

void AddTerm(api::PodAffinity& terms, int32_t weight, const std::string& app,
             const std::string& key) {
  const api::PodAffinityTerm term = {.label_selector = SelectorOf(app), .topology_key = key};
  if (weight == 0) {
    terms.required.push_back(term);
  } else {
    terms.preferred.push_back({weight, term});
  }
}

api::OwnerReference OwnerNamed(const std::string& kind, const std::string& name) {
  return {kind == "Job" ? "batch/v1" : "apps/v1", kind, name, "uid-" + name, true};
}

// Returns the pod that the owner makes.
api::Pod AddOwner(const App& app, int32_t replicas, std::vector<api::Object>& objects) {
  api::Pod pod = app.pod;
  if (app.kind == "Pod") return pod;
  api::ObjectMeta meta = {.name = app.name, .ns = pod.metadata.ns, .uid = "uid-" + app.name};
  pod.metadata.owner_references = {OwnerNamed(app.kind, app.name)};
  if (app.kind == "StatefulSet") {
    objects.emplace_back(api::StatefulSet{.metadata = meta,
                                          .replicas = replicas,
                                          .selector = SelectorOf(app.name),
                                          .pod_template = {.spec = pod.spec},
                                          .current_revision = "v1",
                                          .update_revision = "v1"});
    Set(pod.metadata.labels, "controller-revision-hash", "v1");
  } else if (app.kind == "Deployment") {
    objects.emplace_back(api::Deployment{.metadata = meta, .replicas = replicas});
    meta.name += "-v1";
    meta.uid += "-v1";
    meta.owner_references =
        std::exchange(pod.metadata.owner_references, {OwnerNamed("ReplicaSet", meta.name)});
    Set(pod.metadata.labels, "pod-template-hash", "v1");
    objects.emplace_back(api::ReplicaSet{.metadata = meta,
                                         .replicas = replicas,
                                         .selector = {pod.metadata.labels},
                                         .pod_template = {.spec = pod.spec}});
  }
  return pod;
}

}  // namespace

api::Quantity Amount(const std::string& text) { return api::ParseQuantity(text).value(); }

api::LabelSelector SelectorOf(const std::string& app) { return {.match_labels = {{"app", app}}}; }

void Set(api::StringMap& map, const std::string& key, const std::string& value) {
  SetEntry(map, key, value);
}

void Set(api::ResourceList& list, const std::string& resource, const std::string& amount) {
  SetEntry(list, resource, Amount(amount));
}

api::PodStatus RunningSince(Time time) {
  return {.phase = api::PodPhase::kRunning,
          .conditions = {{"Ready", api::ConditionStatus::kTrue, "", time}},
          .start_time = time,
          .container_statuses = {{.name = "main"}}};
}

App::App(std::string name, std::string kind) : name(std::move(name)), kind(std::move(kind)) {
  pod.metadata = {.ns = "default", .creation_timestamp = kYesterday};
  pod.metadata.labels = {{"app", this->name}};
  pod.spec.containers = {{.name = "main", .image = "app:1"}};
  pod.status = RunningSince(kYesterday);
  Requests("100m");
}

App& App::In(std::string name_space) {
  pod.metadata.ns = std::move(name_space);
  return *this;
}

App& App::Requests(const std::string& cpu, const std::string& memory) {
  return Request("cpu", cpu).Request("memory", memory);
}

App& App::Request(const std::string& resource, const std::string& amount) {
  Set(pod.spec.containers[0].resources.requests, resource, amount);
  return *this;
}

App& App::Priority(int32_t priority) {
  pod.spec.priority = priority;
  return *this;
}

App& App::Annotate(std::string_view key, const std::string& value) {
  Set(pod.metadata.annotations, std::string(key), value);
  return *this;
}

App& App::Mount(api::Volume volume) {
  pod.spec.volumes.push_back(std::move(volume));
  return *this;
}

App& App::Tolerate(const std::string& key) {
  pod.spec.tolerations.push_back({.key = key, .op = api::TolerationOperator::kExists});
  return *this;
}

App& App::OnlyOn(const std::string& key, const std::string& value) {
  Set(pod.spec.node_selector, key, value);
  return *this;
}

App& App::Nodes(int32_t weight, const std::string& key, const std::string& value) {
  const api::NodeSelectorTerm term = {{{key, api::SelectorOperator::kIn, {value}}}};
  if (weight == 0) {
    pod.spec.affinity.node_affinity.required = api::NodeSelector{{term}};
  } else {
    pod.spec.affinity.node_affinity.preferred.push_back({weight, term});
  }
  return *this;
}

App& App::Beside(int32_t weight, const std::string& app, const std::string& key) {
  AddTerm(pod.spec.affinity.pod_affinity, weight, app, key);
  return *this;
}

App& App::ApartFrom(int32_t weight, const std::string& app, const std::string& key) {
  AddTerm(pod.spec.affinity.pod_anti_affinity, weight, app, key);
  return *this;
}

App& App::HardSpread(const std::string& key, int32_t max_skew) {
  pod.spec.topology_spread_constraints.push_back(
      {.max_skew = max_skew, .topology_key = key, .label_selector = SelectorOf(name)});
  return *this;
}

App& App::SoftSpread(const std::string& key, int32_t max_skew) {
  HardSpread(key, max_skew).pod.spec.topology_spread_constraints.back().when_unsatisfiable =
      api::WhenUnsatisfiable::kScheduleAnyway;
  return *this;
}

void World::AddNodes(int count, const std::string& zone) {
  for (int i = 0; i < count; ++i) {
    const std::string name = "n" + std::to_string(nodes.size() + 1);
    nodes.push_back(
        {.metadata = {.name = name, .labels = {{kHost, name}, {kZone, zone}}},
         .allocatable = {{"cpu", Amount("8")}, {"memory", Amount("32Gi")}, {"pods", Amount("110")}},
         .conditions = {{"Ready", api::ConditionStatus::kTrue, "", kYesterday}}});
  }
}

void World::Place(const App& app, const std::vector<int>& layout) {
  api::Pod pod = AddOwner(app, std::accumulate(layout.begin(), layout.end(), 0), others);
  int ordinal = 0;
  for (size_t node = 0; node < layout.size(); ++node) {
    for (int i = 0; i < layout[node]; ++i) {
      pod.metadata.name = app.name + "-" + std::to_string(ordinal++);
      pod.metadata.uid = "uid-" + pod.metadata.name;
      pod.spec.node_name = nodes.at(node).metadata.name;
      pods.push_back(pod);
    }
  }
}

void World::PlaceNowhere(const App& app, Time since) {
  Place(app, {1});
  pods.back().spec.node_name.clear();
  pods.back().status = {
      .conditions = {{"PodScheduled", api::ConditionStatus::kFalse, "Unschedulable", since}}};
}

void World::Occupy(const std::string& node, const std::string& cpu) {
  Place(App("bare" + std::to_string(pods.size()), "Pod").Requests(cpu), {1});
  pods.back().spec.node_name = node;
}

api::PodDisruptionBudget& World::AddBudget(const std::string& app) {
  others.emplace_back(api::PodDisruptionBudget{.metadata = {.name = app, .ns = "default"},
                                               .selector = SelectorOf(app)});
  return last<api::PodDisruptionBudget>();
}

void World::Label(const std::string& node, const std::string& key, const std::string& value) {
  Set(this->node(node).metadata.labels, key, value);
}

void World::Taint(const std::string& node, const std::string& key, const std::string& value,
                  api::TaintEffect effect) {
  this->node(node).taints.push_back({key, value, effect});
}

void World::MakeUnready(const std::string& pod) {
  this->pod(pod).status.conditions[0].status = api::ConditionStatus::kFalse;
}

void World::Fail(const std::string& pod, const std::string& reason) {
  MakeUnready(pod);
  this->pod(pod).status.phase = api::PodPhase::kFailed;
  this->pod(pod).status.reason = reason;
}

api::Node& World::node(const std::string& name) { return Named(nodes, name); }

api::Pod& World::pod(const std::string& name) { return Named(pods, name); }

std::vector<int> World::PerNode(const std::string& app) const {
  std::vector<int> counts;
  counts.reserve(nodes.size());
  for (const api::Node& node : nodes) {
    counts.push_back(static_cast<int>(std::ranges::count_if(pods, [&](const api::Pod& pod) {
      return pod.spec.node_name == node.metadata.name &&
             api::Matches(SelectorOf(app), pod.metadata.labels);
    })));
  }
  return counts;
}

std::unique_ptr<cluster::Store> World::Stored() const {
  auto store = std::make_unique<cluster::Store>();
  for (const api::Node& node : nodes) store->Put(node);
  for (const api::Pod& pod : pods) store->Put(pod);
  for (const api::Object& object : others) {
    if (!forbidden.contains(api::KindOf(object))) store->Put(object);
  }
  for (const api::Kind kind : forbidden) store->SetCoverage(kind, cluster::Coverage::kForbidden);
  return store;
}

}  // namespace rebalancer::test

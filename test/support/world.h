#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "rebalancer/api/object.h"
#include "rebalancer/cluster/store.h"

// Short builders for clusters. Everything is in the namespace "default" unless it says otherwise.
namespace rebalancer::test {

using namespace std::chrono_literals;

inline constexpr Time kNow = Time(1'800'000'000s);
inline constexpr const char* kHost = "kubernetes.io/hostname";
inline constexpr const char* kZone = "topology.kubernetes.io/zone";

api::Quantity Amount(const std::string& text);
api::LabelSelector SelectorOf(const std::string& app);
// Adds or replaces an entry, and keeps the list sorted.
void Set(api::StringMap& map, const std::string& key, const std::string& value);
void Set(api::ResourceList& list, const std::string& resource, const std::string& amount);

// Its pods are named NAME-0, NAME-1..., are labelled app=NAME and request 100m and 128Mi.
struct App {
  // `kind` is "Deployment", "StatefulSet", "Pod" for bare pods, or any other owner's.
  explicit App(std::string name, std::string kind = "Deployment");

  App& In(std::string name_space);
  App& Requests(const std::string& cpu, const std::string& memory = "128Mi");
  App& Request(const std::string& resource, const std::string& amount);
  App& Priority(int32_t priority);
  App& Annotate(std::string_view key, const std::string& value);
  App& Mount(api::Volume volume);
  App& Tolerate(const std::string& key);
  App& OnlyOn(const std::string& key, const std::string& value);  // A nodeSelector.
  // A weight of 0 makes the term a required one.
  App& Nodes(int32_t weight, const std::string& key, const std::string& value);
  App& Beside(int32_t weight, const std::string& app, const std::string& key = kHost);
  App& ApartFrom(int32_t weight, const std::string& app, const std::string& key = kHost);
  App& HardSpread(const std::string& key, int32_t max_skew = 1);
  App& SoftSpread(const std::string& key, int32_t max_skew = 1);

  std::string name;
  std::string kind;
  api::Pod pod;
};

// API objects that a test edits freely, a day old and healthy to begin with.
struct World {
  // Adds nodes n1, n2... of 8 CPU, 32Gi and 110 pods.
  void AddNodes(int count, const std::string& zone = "a");
  // Adds the owner, and that many pods on each node.
  void Place(const App& app, const std::vector<int>& layout);
  // Adds one pod that has been unschedulable since then.
  void PlaceNowhere(const App& app, Time since = kNow - 1h);
  // Takes up CPU with a bare pod.
  void Occupy(const std::string& node, const std::string& cpu);
  // Adds a budget named after the app, and leaves its amounts to the caller.
  api::PodDisruptionBudget& AddBudget(const std::string& app);

  void Label(const std::string& node, const std::string& key, const std::string& value);
  void Taint(const std::string& node, const std::string& key, const std::string& value = "",
             api::TaintEffect effect = api::TaintEffect::kNoSchedule);
  void MakeUnready(const std::string& pod);
  void Fail(const std::string& pod, const std::string& reason = "");

  // These throw if there is none.
  api::Node& node(const std::string& name);
  api::Pod& pod(const std::string& name);
  // The one added last.
  template <typename T>
  T& last() {
    size_t index = others.size();
    while (!std::holds_alternative<T>(others.at(--index))) continue;
    return std::get<T>(others[index]);
  }

  std::vector<int> PerNode(const std::string& app) const;
  std::unique_ptr<cluster::Store> Stored() const;

  std::vector<api::Node> nodes;
  std::vector<api::Pod> pods;
  std::vector<api::Object> others;
  std::set<api::Kind> forbidden;
};

// The status of a pod that has been Ready since then.
api::PodStatus RunningSince(Time time);

}  // namespace rebalancer::test

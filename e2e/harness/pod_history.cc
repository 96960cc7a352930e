#include "harness/pod_history.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <set>

namespace rebalancer::e2e {
namespace {

bool WasEvicted(const PodState& pod) { return pod.disruption == "EvictionByEvictionAPI"; }

}  // namespace

PodState PodState::Of(const Json& pod) {
  PodState state = {.uid = Field(pod, "/metadata/uid"),
                    .name_space = Field(pod, "/metadata/namespace"),
                    .name = Field(pod, "/metadata/name"),
                    .workload = Field(pod, "/metadata/labels/app"),
                    .node = Field(pod, "/spec/nodeName"),
                    .phase = Field(pod, "/status/phase"),
                    .terminating = pod.at("metadata").contains("deletionTimestamp"),
                    .version = std::stoll(Field(pod, "/metadata/resourceVersion")),
                    .seen = std::chrono::steady_clock::now()};
  for (const Json& condition : Field<Json>(pod, "/status/conditions")) {
    const std::string type = condition.at("type");
    const bool holds = condition.at("status") == "True";
    if (type == "Ready") state.ready = holds;
    if (type == "PodScheduled") state.unschedulable = !holds;
    if (type == "DisruptionTarget" && holds) state.disruption = condition.value("reason", "");
  }
  return state;
}

int PodHistory::FewestReady(const std::string& workload) const {
  std::set<std::string> serving;
  std::optional<size_t> fewest;
  for (const PodState& pod : changes) {
    if (pod.workload != workload) continue;
    if (pod.serving()) {
      serving.insert(pod.uid);
    } else if (serving.erase(pod.uid) > 0) {
      fewest = std::min(fewest.value_or(serving.size()), serving.size());
    }
  }
  return static_cast<int>(fewest.value_or(serving.size()));
}

int PodHistory::MostInFlight(const std::string& workload) const {
  std::set<std::string> evicted;
  std::set<std::string> was_ready;
  std::map<std::string, int> owed;
  int in_flight = 0;
  int most = 0;
  for (const PodState& pod : changes) {
    if (!workload.empty() && pod.workload != workload) continue;
    if (WasEvicted(pod) && !pod.finished() && evicted.insert(pod.uid).second) {
      ++owed[pod.workload];
      most = std::max(most, ++in_flight);
    }
    if (pod.serving() && was_ready.insert(pod.uid).second && owed[pod.workload] > 0) {
      --owed[pod.workload];
      --in_flight;
    }
  }
  return most;
}

std::vector<ObservedMove> PodHistory::Moves() const {
  std::vector<ObservedMove> moves;
  std::set<std::string> evicted;
  std::set<std::string> bound;
  std::map<std::string, std::deque<size_t>> open;
  for (const PodState& pod : changes) {
    std::deque<size_t>& waiting = open[pod.workload];
    if (!pod.node.empty() && bound.insert(pod.uid).second && !waiting.empty()) {
      moves[waiting.front()].to = pod.node;
      waiting.pop_front();
    }
    if (WasEvicted(pod) && evicted.insert(pod.uid).second) {
      if (!pod.finished()) waiting.push_back(moves.size());
      moves.push_back({.workload = pod.workload, .pod = pod.id(), .from = pod.node});
    }
  }
  return moves;
}

std::vector<std::string> PodHistory::Preempted() const {
  std::set<std::string> pods;
  for (const PodState& pod : changes) {
    if (pod.disruption == "PreemptionByScheduler") pods.insert(pod.id());
  }
  return {pods.begin(), pods.end()};
}

}  // namespace rebalancer::e2e

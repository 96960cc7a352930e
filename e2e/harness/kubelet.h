#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "harness/api.h"
#include "harness/pod_history.h"
#include "harness/wait.h"

namespace rebalancer::e2e {

inline constexpr Duration kNever = 24h * 365;

struct PodTiming {
  // From binding. Until then the pod is Running but not Ready.
  Duration ready_after = 0ms;
  // From the start of deletion. Without a delay a victim would never be half there.
  Duration gone_after = 500ms;
};

// Stands in for every node's kubelet: makes bound pods Running and Ready, once, and removes
// terminating ones. It survives a restart of the API server.
class Kubelet {
 public:
  explicit Kubelet(Api& api);
  ~Kubelet();

  // For a pod's name, else its workload's, else "" for all. It also applies to pods that are
  // already waiting; pods that are Ready stay so.
  void SetTiming(const std::string& name, PodTiming timing);

  // Both are up to date with the API server.
  std::vector<PodState> Pods();
  PodHistory History();

  // As the watch last saw them: it may lag, but costs no request.
  std::vector<PodState> WatchedPods() const;

  // True unless the pod is still to be started or removed.
  bool IsDoneWith(const PodState& pod) const;

  void Reset();  // Forgets the timings and the history.

 private:
  enum class Step { kStart, kMakeReady, kRemove };
  struct Tracked {
    PodState state;
    std::chrono::steady_clock::time_point since;  // Of binding, then of deletion.
    bool was_ready = false;
  };

  void WatchPods();
  std::string Relist();
  void Record(const PodState& pod);
  void CatchUp();
  void Work();
  std::optional<Step> DueStep(const Tracked& pod) const;
  void Take(Step step, const PodState& pod);
  PodTiming TimingOf(const PodState& pod) const;

  Api& api_;
  Cancellation stop_;
  mutable std::mutex mutex_;
  std::map<std::string, PodTiming> timings_;
  std::map<std::string, Tracked> pods_;  // By uid.
  std::set<std::string> waiting_;        // Uids of the pods that have a step ahead.
  PodHistory history_;
  std::thread watcher_;
  std::thread worker_;
};

}  // namespace rebalancer::e2e

#include "harness/kubelet.h"

#include <algorithm>
#include <stdexcept>

namespace rebalancer::e2e {
namespace {

constexpr const char* kAllPods = "/api/v1/pods";

}  // namespace

Kubelet::Kubelet(Api& api)
    : api_(api), watcher_([this] { WatchPods(); }), worker_([this] { Work(); }) {}

Kubelet::~Kubelet() {
  stop_.Cancel();
  watcher_.join();
  worker_.join();
}

void Kubelet::SetTiming(const std::string& name, PodTiming timing) {
  const std::lock_guard lock(mutex_);
  timings_[name] = timing;
}

void Kubelet::Reset() {
  CatchUp();
  const std::lock_guard lock(mutex_);
  timings_.clear();
  history_ = {};
}

std::vector<PodState> Kubelet::Pods() {
  std::vector<PodState> pods;
  for (const Json& pod : api_.List(kAllPods)) pods.push_back(PodState::Of(pod));
  return pods;
}

std::vector<PodState> Kubelet::WatchedPods() const {
  const std::lock_guard lock(mutex_);
  std::vector<PodState> pods;
  pods.reserve(pods_.size());
  for (const auto& [uid, pod] : pods_) pods.push_back(pod.state);
  return pods;
}

PodHistory Kubelet::History() {
  CatchUp();
  const std::lock_guard lock(mutex_);
  return history_;
}

bool Kubelet::IsDoneWith(const PodState& pod) const {
  const std::lock_guard lock(mutex_);
  const PodTiming timing = TimingOf(pod);
  if (pod.terminating) return timing.gone_after == kNever;
  if (pod.finished() || pod.ready) return true;
  const auto tracked = pods_.find(pod.uid);
  // A pod that was Ready before its last change was made unready by the test.
  const bool made_unready = tracked != pods_.end() && tracked->second.was_ready &&
                            tracked->second.state.version == pod.version;
  return made_unready || (pod.phase == "Running" && timing.ready_after == kNever);
}

void Kubelet::CatchUp() {
  WaitUntil("the kubelet's watch has caught up", [&] {
    const std::vector<PodState> actual = Pods();
    const std::lock_guard lock(mutex_);
    return actual.size() == pods_.size() && std::ranges::all_of(actual, [&](const PodState& pod) {
             return pods_.contains(pod.uid) && pods_[pod.uid].state.version >= pod.version;
           });
  });
}

void Kubelet::WatchPods() {
  while (!stop_.IsCancelled()) {
    try {
      api_.Watch(kAllPods, Relist(), stop_, [&](const Json& event) {
        if (event.at("type") == "ERROR") return;
        PodState pod = PodState::Of(event.at("object"));
        pod.gone = event.at("type") == "DELETED";
        const std::lock_guard lock(mutex_);
        Record(pod);
      });
    } catch (const std::runtime_error&) {
      std::this_thread::sleep_for(100ms);  // The API server is down.
    }
  }
}

std::string Kubelet::Relist() {
  const Json list = api_.Get(kAllPods);
  const std::lock_guard lock(mutex_);
  std::map<std::string, Tracked> missing = pods_;
  std::multimap<int64_t, PodState> by_version;  // One etcd transaction has one version.
  for (const Json& item : list.at("items")) {
    const PodState pod = PodState::Of(item);
    missing.erase(pod.uid);
    by_version.emplace(pod.version, pod);
  }
  for (auto& [uid, pod] : missing) {
    pod.state.gone = true;
    Record(pod.state);
  }
  for (const auto& [version, pod] : by_version) Record(pod);
  return Field(list, "/metadata/resourceVersion");
}

void Kubelet::Record(const PodState& pod) {
  history_.changes.push_back(pod);
  waiting_.erase(pod.uid);
  if (pod.gone) {
    pods_.erase(pod.uid);
    return;
  }
  Tracked& tracked = pods_[pod.uid];
  if (pod.node != tracked.state.node || pod.terminating != tracked.state.terminating) {
    tracked.since = pod.seen;
  }
  tracked.state = pod;
  tracked.was_ready |= pod.ready;
  if (!pod.node.empty() && (pod.terminating || (!tracked.was_ready && !pod.finished()))) {
    waiting_.insert(pod.uid);
  }
}

PodTiming Kubelet::TimingOf(const PodState& pod) const {
  for (const std::string& name : {pod.name, pod.workload, std::string()}) {
    if (timings_.contains(name)) return timings_.at(name);
  }
  return {};
}

std::optional<Kubelet::Step> Kubelet::DueStep(const Tracked& pod) const {
  const PodTiming timing = TimingOf(pod.state);
  const auto waited = std::chrono::steady_clock::now() - pod.since;
  if (pod.state.terminating) {
    if (waited >= timing.gone_after) return Step::kRemove;
  } else if (waited >= timing.ready_after) {
    return Step::kMakeReady;
  } else if (pod.state.phase == "Pending") {
    return Step::kStart;
  }
  return std::nullopt;
}

void Kubelet::Work() {
  for (; !stop_.IsCancelled(); std::this_thread::sleep_for(10ms)) {
    std::vector<std::pair<Step, PodState>> due;
    {
      const std::lock_guard lock(mutex_);
      // The change that a step causes puts the pod back, if it has another ahead.
      std::erase_if(waiting_, [&](const std::string& uid) {
        const std::optional<Step> step = DueStep(pods_.at(uid));
        if (step) due.emplace_back(*step, pods_.at(uid).state);
        return step.has_value();
      });
    }
    for (const auto& [step, pod] : due) Take(step, pod);
  }
}

void Kubelet::Take(Step step, const PodState& pod) {
  int status = 0;
  if (step == Step::kRemove) {
    status = api_.Try(kube::Method::kDelete, pod.path(),
                      {{"gracePeriodSeconds", 0}, {"preconditions", {{"uid", pod.uid}}}});
  } else {
    const std::string now = FormatTime(Now());
    // The version keeps this from overwriting a newer change, which brings its own event.
    Json patch = {{"metadata", {{"resourceVersion", std::to_string(pod.version)}}},
                  {"status", {{"phase", "Running"}}}};
    if (pod.phase == "Pending") patch["status"]["startTime"] = now;
    for (const std::string_view type : {"PodScheduled", "ContainersReady", "Ready"}) {
      const bool holds = type == "PodScheduled" || step == Step::kMakeReady;
      patch["status"]["conditions"].push_back(
          {{"type", type}, {"status", holds ? "True" : "False"}, {"lastTransitionTime", now}});
    }
    status = api_.Try(kube::Method::kPatch, pod.path() + "/status", patch);
  }
  if (status / 100 == 2 || status == 404 || status == 409) return;
  const std::lock_guard lock(mutex_);
  if (pods_.contains(pod.uid)) waiting_.insert(pod.uid);
}

}  // namespace rebalancer::e2e

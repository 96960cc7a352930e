// The controller, round after round: each piles up a new workload, stirs the cluster, injects one
// fault, and lasts until the pile has been spread. What is checked comes from the API server and
// the kernel; only the cycles are counted in the product's log.

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <fstream>
#include <iostream>

#include <fmt/format.h>
#include <unistd.h>

#include "harness/dice.h"
#include "harness/fault_fixture.h"

namespace rebalancer::e2e {
namespace {

enum class Trouble : uint8_t {
  kThrottling,
  kLostAnswer,
  kCutConnections,
  kExpiredWatch,
  kSilentWatches,
  // These take a quarter of a minute or so.
  kLostEviction,
  kLostLease,
  kStalledAnswer,
  kApiServerRestart,
};
constexpr int kQuickTroubles = 5;
constexpr int kAllTroubles = 9;
constexpr int kLongSoakCycles = 200;

int SoakSetting(const char* name, int fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : fallback;
}

struct Footprint {
  static Footprint Of(const Process& process) {
    const std::string proc = fmt::format("/proc/{}/", process.pid());
    int64_t pages = 0;
    std::ifstream(proc + "statm") >> pages >> pages;
    return {pages * getpagesize() / 1024,
            std::distance(std::filesystem::directory_iterator(proc + "fd"), {})};
  }

  int64_t resident_kib = 0;
  int64_t descriptors = 0;
};

class Soak : public FaultTest {
 protected:
  struct Guest {
    Workload workload;
    bool has_budget;
  };

  void AddProtectedPods() {
    cluster().Add(MaxUnavailable("frozen", 0));
    for (const Workload& workload :
         {Deployment("frozen"), Deployment("scratch").EmptyDir(),
          Deployment("pinned").Annotate("karpenter.sh/do-not-disrupt", "true"),
          Deployment("critical").Spec({{"priorityClassName", "system-cluster-critical"}}),
          Job("batch")}) {
      cluster().Place(workload, {2});
    }
    cluster().Place(BarePod("bare"), {1});
    protected_ = cluster().Pods();
  }

  void StartSoaked() {
    controller_.emplace(product().CommandFor(
        WithShortLease({"run", "--descheduling-interval=500ms", "--timeout=30s"})));
    AwaitCycles(*controller_, 1);
  }

  void Admit(const std::string& node, const Guest& guest, const Json& value) {
    cluster().api().Patch("/api/v1/nodes/" + node,
                          {{"metadata", {{"labels", {{guest.workload.name(), value}}}}}});
  }

  // Its pods may use one node at first, so the scheduler itself piles them up.
  Guest NewGuest(int round) {
    const std::string name = fmt::format("w{}", round);
    Guest guest = {dice_.Percent(30) ? StatefulSet(name) : Deployment(name), dice_.Percent(60)};
    guest.workload.Replicas(kReplicas).OnlyOn(name, "welcome");
    if (guest.has_budget) cluster().Add(MinAvailable(name, kReplicas - 1));
    Admit(dice_.Among(nodes_), guest, "welcome");
    cluster().Add(guest.workload);
    cluster().Settle(name);
    return guest;
  }

  // Before it is deleted, which would look like a broken budget.
  void Check(const Guest& guest) {
    const PodHistory history = cluster().kubelet().History();
    const std::string name = guest.workload.name();
    EXPECT_LE(history.MostInFlight(name), 1) << name;
    if (!guest.has_budget) return;
    EXPECT_GE(history.FewestReady(name), kReplicas - 1) << name;
  }

  void Dismiss(const Guest& guest) {
    Check(guest);
    cluster().api().Delete(PathOf(guest.workload.json()));
    cluster().api().Delete(PathOf(MinAvailable(guest.workload.name(), 0)));
    for (const std::string& node : nodes_) Admit(node, guest, nullptr);
  }

  // It takes no pod that has a budget, so that a broken one is the product's doing.
  void Churn() {
    const Guest guest = dice_.Among(guests_);
    const std::vector<PodState> pods = cluster().Pods(guest.workload.name());
    const size_t unlucky = dice_.Between(0, kReplicas - 1);
    if (!guest.has_budget && unlucky < pods.size()) cluster().api().Delete(pods[unlucky].path());
    const Node spare = Node(fmt::format("spare{}", dice_.Between(1, 2))).Zone("b");
    if (cluster().api().Try(kube::Method::kPost, "/api/v1/nodes", spare.json()) != 201)
      cluster().api().Delete(PathOf(spare.json()));
  }

  void Strike(Trouble trouble) {
    using enum Fault::Kind;
    const auto at_eviction = [&](const std::function<void()>& act) {
      proxy().Inject(IsEviction, [act](const ProxiedRequest&) {
        act();
        return Fault();
      });
    };
    switch (trouble) {
      case Trouble::kThrottling:
        return proxy().Inject(IsEviction, Fault::Throttle(1));
      case Trouble::kLostAnswer:
        return proxy().Inject(IsEviction, {kLoseReply});
      case Trouble::kCutConnections:
        return at_eviction([this] { proxy().Cut(IsAnyRequest); });
      case Trouble::kExpiredWatch:
        return at_eviction([this] {
          proxy().Inject(IsPodWatch, Fault::ExpiredWatch());
          proxy().Inject(IsPodList, {kCutReply});
          proxy().Cut(IsPodWatch);
        });
      case Trouble::kSilentWatches:
        return proxy().Inject(IsEviction, [this](const ProxiedRequest&) {
          proxy().Silence(IsWatch);
          return Fault{kLoseReply};
        });
      case Trouble::kLostEviction:
        return proxy().Inject(IsEviction, {kLoseRequest});
      case Trouble::kLostLease:
        return at_eviction([this] { proxy().Inject(IsAboutLease, {kLoseRequest}, 15); });
      case Trouble::kStalledAnswer:
        return proxy().Inject(IsEviction, {kStallReply});
      case Trouble::kApiServerRestart:
        return at_eviction([] {});
    }
  }

  // What a trouble needs once an eviction has set it off.
  void FollowUp(Trouble trouble) {
    if (trouble == Trouble::kApiServerRestart) cluster().RestartApiServer();
    if (trouble != Trouble::kStalledAnswer) return;
    const int renewals = proxy().Count(IsAboutLease);
    WaitUntil("the answer has been stalled for a while",
              [&] { return proxy().Count(IsAboutLease) > renewals + 20; });
    proxy().Resume();
  }

  void Await(const std::string& what, const std::function<bool()>& condition) {
    if (!Eventually([&] { return !controller_->running() || condition(); }) ||
        !controller_->running()) {
      throw std::runtime_error(fmt::format("it never came about that {}:\n{}", what, LogTail()));
    }
  }

  std::string LogTail() const {
    const std::string log = controller_->err();
    return log.substr(log.size() - std::min<size_t>(log.size(), 20'000));
  }

  void Round(int round, Trouble trouble) {
    const Guest& guest = guests_.emplace_back(NewGuest(round));
    const std::string name = guest.workload.name();
    Strike(trouble);
    for (const std::string& node : nodes_) Admit(node, guest, "welcome");
    Await("the fault struck", [&] { return proxy().IsSpent(); });
    FollowUp(trouble);
    // Only once, since memory is measured in one process.
    if (round == 0) {
      controller_->Kill();
      StartSoaked();
    }
    Churn();
    Await(name + " was spread", [&] { return std::ranges::max(cluster().PerNode(name)) == 1; });
    AwaitCycles(*controller_, 1);
    footprints_.push_back(Footprint::Of(*controller_));
    if (guests_.size() <= 3) return;
    Dismiss(guests_.front());
    guests_.pop_front();
  }

  // Each trouble comes once before any comes again.
  Trouble Draw(int kinds) {
    if (deck_.empty()) {
      for (int kind = 0; kind < kinds; ++kind)
        deck_.insert(deck_.begin() + dice_.Between(0, kind), static_cast<Trouble>(kind));
    }
    const Trouble trouble = deck_.back();
    deck_.pop_back();
    return trouble;
  }

  static constexpr int kReplicas = 3;
  const std::vector<std::string> nodes_ = {"n1", "n2", "n3", "n4"};
  Dice dice_{static_cast<uint32_t>(SoakSetting("E2E_SOAK_SEED", 1))};
  std::optional<Process> controller_;
  std::vector<PodState> protected_;
  std::deque<Guest> guests_;
  std::vector<Trouble> deck_;
  std::vector<Footprint> footprints_;
};

TEST_F(Soak, BreaksNoPromiseUnderChurnAndFaults) {
  const int cycles = SoakSetting("E2E_SOAK_CYCLES", 15);
  const int kinds = cycles >= kLongSoakCycles ? kAllTroubles : kQuickTroubles;
  cluster().AddNodes(1, "b");
  AddProtectedPods();
  product().policy =
      CorePolicy({}, "rebalancer: {backOff: 1s, maxBackOff: 2s, replacementTimeout: 10s}");
  StartSoaked();

  int rounds = 0;
  for (; rounds < kinds || CyclesOf(*controller_) < cycles; ++rounds) Round(rounds, Draw(kinds));

  EXPECT_EQ(controller_->Stop().exit_code, 0) << LogTail();
  for (const Guest& guest : guests_) Check(guest);
  for (const PodState& pod : protected_)
    EXPECT_THAT(cluster().Pods(pod.workload),
                testing::Contains(testing::Field(&PodState::uid, pod.uid)))
        << pod.id();
  const int evictions = cluster().Evictions();
  EXPECT_GE(evictions, rounds);

  const Footprint halfway = footprints_[footprints_.size() / 2];
  const Footprint last = footprints_.back();
  EXPECT_LE(last.resident_kib, halfway.resident_kib * 11 / 10 + 1024);
  // A sample can fall while the watches are being opened anew.
  EXPECT_LE(last.descriptors,
            10 + std::ranges::max(std::span(footprints_).first(footprints_.size() / 2), {},
                                  &Footprint::descriptors)
                     .descriptors);
  std::cout << fmt::format("{} cycles, {} rounds, {} evictions. Resident KiB after each round:",
                           CyclesOf(*controller_), rounds, evictions);
  for (const Footprint& footprint : footprints_) std::cout << ' ' << footprint.resident_kib;
  std::cout << '\n';
}

}  // namespace
}  // namespace rebalancer::e2e

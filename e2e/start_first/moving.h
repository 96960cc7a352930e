#pragma once

#include <string>
#include <vector>

#include "harness/fixture.h"

namespace rebalancer::e2e {

inline constexpr const char* kWebPath = "/apis/apps/v1/namespaces/default/deployments/web";

// One replica of `web` on n1, which would rather be on n2.
class StartFirst : public ClusterTest {
 protected:
  static Workload Web() { return Deployment("web").PreferNodes(100, kHostKey, "In", "n2"); }

  static std::string PolicyWith(const std::string& settings) {
    return Policy({{"RemovePodsViolatingNodeAffinity",
                    "{nodeAffinityType: [preferredDuringSchedulingIgnoredDuringExecution]}"}},
                  "rebalancer: {" + settings + "}");
  }

  void Begin(const Workload& web = Web()) {
    product().policy = PolicyWith("startFirst: true");
    cluster().AddNodes(2);
    cluster().Place(web, {1, 0});
    original_ = cluster().Pods("web").at(0);
  }

  // Every live pod that a ReplicaSet controls and that bears no trace of a move, once at rest.
  void ExpectOnly(const Counts& layout) {
    WaitUntil("one pod is left", [&] {
      return cluster().PerNode("web") == layout && cluster().Pods("web").size() == 1;
    });
    cluster().Settle();
    const Json metadata = cluster().api().Get(cluster().Pods("web").at(0).path())["metadata"];
    EXPECT_TRUE(metadata["labels"].contains("pod-template-hash"));
    EXPECT_FALSE(metadata.value("annotations", Json::object()).contains("rebalancer.io/released"));
    ASSERT_EQ(metadata["ownerReferences"].size(), 1);
    EXPECT_EQ(metadata["ownerReferences"][0]["kind"], "ReplicaSet");
    EXPECT_EQ(cluster().api().Get(kWebPath)["spec"]["replicas"], 1);
  }

  void ExpectMoved() {
    ExpectOnly({0, 1});
    EXPECT_EQ(cluster().kubelet().History().FewestReady("web"), 1);
    EXPECT_EQ(cluster().audit().Evicted(), std::vector{original_.id()});
  }

  void ExpectUndone() {
    ExpectOnly({1, 0});
    EXPECT_EQ(cluster().Pods("web").at(0).uid, original_.uid);
    EXPECT_EQ(cluster().Evictions(), 0);
  }

  PodState original_;
};

}  // namespace rebalancer::e2e

#include <gmock/gmock.h>

#include "support/planning.h"

namespace rebalancer::test {
namespace {

struct Mistake {
  std::string strategy;
  std::string args;
  std::string message;
};

Mistake InRelief(const std::string& args, const std::string& message) {
  return {"LowNodeUtilization",
          "{thresholds: {cpu: 20}, targetThresholds: {cpu: 50}, " + args + "}", message};
}

TEST(Arguments, MistakesAreRefusedByName) {
  const std::vector<Mistake> mistakes = {
      {"PodLifeTime", "{}", "give maxPodLifeTimeSeconds, states"},
      {"PodLifeTime", "{states: []}", "give maxPodLifeTimeSeconds, states"},
      {"PodLifeTime", "{maxPodLifeTimeSeconds: -1}", "maxPodLifeTimeSeconds"},
      {"PodLifeTime", "{states: [Runing]}", "Running"},
      {"PodLifeTime", "{conditions: [{}]}", "conditions[0]"},
      {"PodLifeTime", "{conditions: [{type: Ready, reson: x}]}", "reson"},
      {"PodLifeTime", "{exitCodes: [1], ownerKinds: {include: [a], exclude: [b]}}", "not both"},
      {"RemoveFailedPods", "{namespaces: {include: [a], exclude: [b]}}", "not both"},
      {"RemoveFailedPods", "{exitCodes: [null]}", "exitCodes[0]"},
      {"RemoveFailedPods", "{allowPending: true}", "allowPending"},
      {"RemovePodsHavingTooManyRestarts", "{}", "podRestartThreshold"},
      {"RemovePodsHavingTooManyRestarts", "{podRestartThreshold: 0}", "podRestartThreshold"},
      {"RemovePodsHavingTooManyRestarts", "{podRestartThreshold: 1, states: [Failed]}", "states"},
      {"RemovePodsViolatingNodeTaints", "{includedTaints: [a], excludedTaints: [b]}", "not both"},
      {"RemovePodsViolatingNodeAffinity", "{}", "nodeAffinityType"},
      {"RemovePodsViolatingNodeAffinity", "{nodeAffinityType: []}", "must not be empty"},
      {"RemovePodsViolatingTopologySpreadConstraint", "{constraints: [Hard]}", "DoNotSchedule"},
      {"RemoveZoneImbalance", "{maxSkew: 0}", "maxSkew"},
      {"RemoveDuplicates", "{labelSelector: {matchLabels: {a: b}}}", "labelSelector"},
      {"HighNodeUtilization", "{}", "thresholds"},
      {"HighNodeUtilization", "{thresholds: {}}", "at least one resource"},
      {"HighNodeUtilization", "{thresholds: {cpu: 101}}", "thresholds.cpu"},
      {"HighNodeUtilization", "{thresholds: {cpu: '20'}}", "thresholds.cpu"},
      {"HighNodeUtilization", "{thresholds: {cpu: 1}, evictionModes: [All]}", "evictionModes"},
      {"LowNodeUtilization", "{thresholds: {cpu: 60}, targetThresholds: {cpu: 50}}", "is above"},
      {"LowNodeUtilization", "{thresholds: {cpu: 1}, targetThresholds: {pods: 5}}", "the same"},
      InRelief("evictableNamespaces: {include: [a]}", "only exclude"),
      InRelief("evictableNamespaces: {namespaces: {exclude: [a]}}", "namespaces"),
      InRelief("metricsUtilization: {source: Datadog}", "source"),
      InRelief("metricsUtilization: {source: KubernetesMetrics, metricsServer: true}", "not both"),
      InRelief("metricsUtilization: {source: KubernetesMetrics, prometheus: {}}", "not allowed"),
      InRelief("metricsUtilization: {source: Prometheus}", "prometheus.query"),
      InRelief("metricsUtilization: {source: Prometheus, prometheus: {query: up}}",
               "MetricResource"),
  };
  for (const Mistake& mistake : mistakes) {
    EXPECT_THAT(ErrorsOf(mistake.strategy, mistake.args), testing::HasSubstr(mistake.message))
        << mistake.strategy << " " << mistake.args;
  }
}

TEST(Arguments, WhatUpstreamIgnoresLoadsWithAWarning) {
  const std::vector<Mistake> oddities = {
      {"RemovePodsViolatingNodeAffinity", "{nodeAffinityType: [required]}", "has no effect"},
      {"RemovePodsViolatingNodeTaints", "{includedTaints: []}", "matches no taint"},
      {"HighNodeUtilization", "{thresholds: {Pods: 20}}", "no node has such a resource"},
      InRelief("metricsUtilization: {metricsServer: false}", "does nothing"),
  };
  for (const Mistake& odd : oddities) {
    EXPECT_EQ(ErrorsOf(odd.strategy, odd.args), "");
    EXPECT_THAT(WarningsOf(odd.strategy, odd.args),
                testing::ElementsAre(testing::HasSubstr(odd.message)));
  }
}

}  // namespace
}  // namespace rebalancer::test

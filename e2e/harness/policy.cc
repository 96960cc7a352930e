#include "harness/policy.h"

#include <set>

#include <fmt/format.h>

#include "harness/files.h"
#include "harness/product.h"

namespace rebalancer::e2e {

std::string Policy(const std::vector<Plugin>& plugins, const std::string& top_level) {
  static const std::set<std::string> kBalancing = {
      "ConsolidateNodes",   "MakeRoomForPendingPods", "HighNodeUtilization",
      "LowNodeUtilization", "RemoveDuplicates",       "RemovePodsViolatingTopologySpreadConstraint",
      "RemoveZoneImbalance"};
  std::string configs;
  std::vector<std::string> balance;
  std::vector<std::string> deschedule;
  for (const Plugin& plugin : plugins) {
    configs += fmt::format("  - name: {}\n    args: {}\n", plugin.name, plugin.args);
    if (plugin.name == "DefaultEvictor") continue;
    (kBalancing.contains(plugin.name) ? balance : deschedule).push_back(plugin.name);
  }
  constexpr std::string_view kOwn = "rebalancer: {";
  std::string rest = top_level;
  if (rest.find(kOwn) == std::string::npos) rest += fmt::format("\n{}}}", kOwn);
  if (rest.find("probation") == std::string::npos)
    rest.insert(rest.find(kOwn) + kOwn.size(), "probation: 0s, ");
  return fmt::format(R"(apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
- name: test
  pluginConfig:
{}  plugins:
    deschedule:
      enabled: [{}]
    balance:
      enabled: [{}]
{}
)",
                     configs, fmt::join(deschedule, ", "), fmt::join(balance, ", "), rest);
}

std::string CorePolicy(std::vector<Plugin> more, const std::string& top_level) {
  more.insert(more.end(), {{"RemovePodsViolatingInterPodAntiAffinity"},
                           {"RemovePodsViolatingTopologySpreadConstraint",
                            "{constraints: [DoNotSchedule, ScheduleAnyway]}"},
                           {"RemoveZoneImbalance"},
                           {"RemoveDuplicates"}});
  return Policy(more, top_level);
}

std::string BuiltInPolicyAtFullSpeed(const std::string& own) {
  constexpr std::string_view kOwn = "\nrebalancer:\n";
  std::string policy = ReadFile(SourcePath("policies/default.yaml"));
  return policy.insert(policy.find(kOwn) + kOwn.size(),
                       fmt::format("  probation: 0s\n  {}\n", own));
}

}  // namespace rebalancer::e2e

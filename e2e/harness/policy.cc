#include "harness/policy.h"

#include <set>

#include <fmt/format.h>

namespace rebalancer::e2e {

std::string Policy(const std::vector<Plugin>& plugins, const std::string& top_level) {
  static const std::set<std::string> kBalancing = {
      "HighNodeUtilization", "LowNodeUtilization", "RemoveDuplicates",
      "RemovePodsViolatingTopologySpreadConstraint", "RemoveZoneImbalance"};
  std::string configs;
  std::vector<std::string> balance;
  std::vector<std::string> deschedule;
  for (const Plugin& plugin : plugins) {
    configs += fmt::format("  - name: {}\n    args: {}\n", plugin.name, plugin.args);
    if (plugin.name == "DefaultEvictor") continue;
    (kBalancing.contains(plugin.name) ? balance : deschedule).push_back(plugin.name);
  }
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
                     configs, fmt::join(deschedule, ", "), fmt::join(balance, ", "), top_level);
}

std::string CorePolicy(std::vector<Plugin> more, const std::string& top_level) {
  more.insert(more.end(), {{"RemovePodsViolatingInterPodAntiAffinity"},
                           {"RemovePodsViolatingTopologySpreadConstraint",
                            "{constraints: [DoNotSchedule, ScheduleAnyway]}"},
                           {"RemoveZoneImbalance"},
                           {"RemoveDuplicates"}});
  return Policy(more, top_level);
}

}  // namespace rebalancer::e2e

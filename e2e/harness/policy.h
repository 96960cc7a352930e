#pragma once

#include <string>
#include <vector>

namespace rebalancer::e2e {

struct Plugin {
  std::string name;
  std::string args = "{}";  // One line of YAML.
};

// A DeschedulerPolicy with one profile that enables each plugin at its extension point.
// DefaultEvictor is only configured. `top_level` is further YAML, such as a limit. Probation is
// off unless that sets it.
std::string Policy(const std::vector<Plugin>& plugins, const std::string& top_level = "");

// The four core strategies, with hard and soft spread rules, and any further plugins.
std::string CorePolicy(std::vector<Plugin> more = {}, const std::string& top_level = "");

// The built-in policy without probation, which would set the pace. `own` is one more line for its
// `rebalancer` block.
std::string BuiltInPolicyAtFullSpeed(const std::string& own = "");

}  // namespace rebalancer::e2e

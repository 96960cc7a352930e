#pragma once

#include <string>
#include <vector>

namespace rebalancer::e2e {

struct Plugin {
  std::string name;
  std::string args = "{}";  // One line of YAML.
};

// A DeschedulerPolicy with one profile that enables each plugin at its extension point.
// DefaultEvictor is only configured. `top_level` is further YAML, such as a limit.
std::string Policy(const std::vector<Plugin>& plugins, const std::string& top_level = "");

// The four core strategies, with hard and soft spread rules, and any further plugins.
std::string CorePolicy(std::vector<Plugin> more = {}, const std::string& top_level = "");

}  // namespace rebalancer::e2e

#pragma once

#include <span>
#include <string_view>

#include "rebalancer/scheduler/config.h"

namespace rebalancer::policy {

// A scheduler configuration with a name, for clusters that hide their own.
struct Preset {
  std::string_view name;
  std::string_view description;
  scheduler::Config config;
};

// "default" comes first.
std::span<const Preset> Presets();
// Null when there is none of that name.
const Preset* FindPreset(std::string_view name);

}  // namespace rebalancer::policy

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rebalancer/document/document.h"
#include "rebalancer/policy/policy.h"

// The parts of a policy and of a scheduler configuration. Mistakes go to the value's document.
namespace rebalancer::policy {

using document::Type;
using document::UnknownKeys;
using document::Value;
using Names = std::vector<std::string_view>;

inline constexpr std::string_view kDefaultEvictor = "DefaultEvictor";

// common.cc
std::optional<uint32_t> ReadCount(const Value& value, uint32_t min = 0);
// Required and not empty.
std::string ReadName(const Value& value);
// Makes keys that we have no use for valid in `mapping`.
void Tolerate(const Value& mapping, const Names& keys);
// `; did you mean "X"?`, or nothing.
std::string Suggestion(std::string_view typed, const Names& names);

// top_level.cc
Policy ReadTopLevel(const Value& body);
// Keys that restrain evictions. Ignoring one that is misspelt or misplaced would evict more than
// its author meant, so it is refused.
const Names& RestrainingKeys();

// profile.cc
planner::Profile ReadProfile(const Value& value, const MetricsProviders& metrics);
document::Schema DescribeArguments(std::string_view plugin);
Names PluginNames();

// default_evictor.cc
planner::Protections ReadDefaultEvictor(const Value& args);

// own_settings.cc: the `rebalancer` key.
void ReadOwnSettings(const Value& value, Policy& policy);

// time_window.cc
TimeWindow ReadTimeWindow(const Value& value);

// presets.cc
Names PresetNames();

// scheduler_config.cc. `origin` ends the description.
scheduler::Config ReadSchedulerConfig(const Value& body, std::string_view origin);
// scheduler_plugins.cc
void ReadSchedulerPlugins(const Value& plugins, scheduler::Profile& profile);
// scheduler_arguments.cc
void ReadSchedulerArguments(const Value& plugin_config, scheduler::Profile& profile);

}  // namespace rebalancer::policy

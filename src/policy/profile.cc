#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "readers.h"
#include "rebalancer/document/nearest_name.h"
#include "rebalancer/strategies/registry.h"

namespace rebalancer::policy {
namespace {

using strategies::ExtensionPoint;
using strategies::StrategyConfig;
using strategies::StrategyInfo;

std::string_view KeyOf(ExtensionPoint point) {
  return point == ExtensionPoint::kBalance ? "balance" : "deschedule";
}

// Empty unless it is a plugin of ours. Skipping another's plugin could drop a safeguard.
std::string ReadPluginName(const Value& value) {
  std::string name = ReadName(value);
  const Names known = PluginNames();
  if (name.empty() || std::ranges::count(known, name) > 0) return name;
  std::string hint = Suggestion(name, known);
  if (hint.empty()) hint = fmt::format("; the plugins are {}", fmt::join(known, ", "));
  value.Error(fmt::format("unknown plugin {}{}", document::Quote(name), hint));
  return "";
}

// Some of upstream's examples write `- name: X`, as kube-scheduler's configuration does.
std::string ReadEnabledName(const Value& item) {
  if (item.type() != Type::kMap) return ReadPluginName(item);
  std::string name = ReadPluginName(item["name"]);
  item.CheckKeys(UnknownKeys::kRefuse, RestrainingKeys());
  return name;
}

// An argument that is indented too little lands beside `args`.
void CheckEntryKeys(const Value& entry, std::string_view plugin) {
  const document::Schema arguments = DescribeArguments(plugin);
  Names vital = RestrainingKeys();
  vital.insert(vital.end(), {"params", "arguments"});
  for (const auto& [path, field] : arguments) vital.emplace_back(path);
  entry.CheckKeys(UnknownKeys::kWarn, vital);
}

class ProfileReader {
 public:
  explicit ProfileReader(const MetricsProviders& metrics) : metrics_(metrics) {}

  planner::Profile Read(const Value& value) && {
    profile_.name = value["name"].String().value_or("");
    for (const Value& entry : value["pluginConfig"].Items()) Configure(entry);
    const Value plugins = value["plugins"];
    for (const ExtensionPoint point : {ExtensionPoint::kDeschedule, ExtensionPoint::kBalance}) {
      ReadStrategyPoint(plugins[KeyOf(point)], point);
    }
    // Upstream's README spells the second in camel case, and its parser in lower case.
    for (const char* key : {"filter", "preevictionfilter", "preEvictionFilter"}) {
      ReadFilterPoint(plugins[key]);
    }
    for (const char* key : {"presort", "sort"}) {
      plugins[key]["enabled"].Strings();
      plugins[key]["disabled"].Strings();
    }
    return std::move(profile_);
  }

 private:
  void Configure(const Value& entry) {
    const std::string name = ReadPluginName(entry["name"]);
    const Value args = entry["args"];
    if (name.empty()) return;
    const bool first = configured_.insert(name).second;
    if (!first) entry.Warn(fmt::format("has no effect: the first entry for {} counts", name));
    Tolerate(args, {"apiVersion", "kind"});
    if (const StrategyInfo* info = strategies::FindStrategy(name)) {
      strategies_.emplace(name, info->Configure(args));
    } else {
      planner::Protections protections = ReadDefaultEvictor(args);
      if (first) profile_.protections = std::move(protections);
    }
    CheckEntryKeys(entry, name);
  }

  void ReadStrategyPoint(const Value& lists, ExtensionPoint point) {
    const std::vector<std::string> disabled = lists["disabled"].Strings();
    for (const Value& item : lists["enabled"].Items()) {
      const std::string name = ReadEnabledName(item);
      if (name.empty()) continue;
      const StrategyInfo* info = strategies::FindStrategy(name);
      if (info == nullptr || info->point != point) {
        ReportWrongPoint(item, name);
      } else if (!strategies_.contains(name)) {
        item.Error(fmt::format(
            "{0} is enabled but not configured; add `- name: {0}` to pluginConfig", name));
      } else if (std::ranges::count(disabled, name) > 0) {
        // Upstream never reads `disabled`, and would run it.
        item.Warn(fmt::format("{} is also listed as disabled, so it does not run", name));
      } else if (std::ranges::count(profile_.strategies, name, &StrategyConfig::name) == 0) {
        Enable(item, strategies_.at(name));
      }
    }
  }

  void Enable(const Value& item, const StrategyConfig& strategy) {
    const auto needs = [&](std::string_view source) {
      item.Error(fmt::format("{0} reads usage from {1}; add `- source: {1}` to metricsProviders",
                             strategy.name, source));
    };
    if (strategy.needs_kubernetes_metrics && !metrics_.kubernetes_metrics)
      needs("KubernetesMetrics");
    if (strategy.prometheus_query && !metrics_.prometheus) needs("Prometheus");
    profile_.strategies.push_back(strategy);
  }

  static void ReadFilterPoint(const Value& lists) {
    for (const Value& item : lists["enabled"].Items()) {
      const std::string name = ReadEnabledName(item);
      if (!name.empty() && name != kDefaultEvictor) ReportWrongPoint(item, name);
    }
    if (!lists["disabled"].Strings().empty()) {
      lists["disabled"].Warn("has no effect: DefaultEvictor always applies");
    }
  }

  static void ReportWrongPoint(const Value& item, std::string_view name) {
    const StrategyInfo* info = strategies::FindStrategy(name);
    item.Error(fmt::format("{} belongs under plugins.{}", name,
                           info == nullptr ? "filter" : KeyOf(info->point)));
  }

  const MetricsProviders& metrics_;
  planner::Profile profile_;
  std::set<std::string> configured_;
  std::map<std::string, StrategyConfig> strategies_;
};

}  // namespace

Names PluginNames() {
  Names names = {kDefaultEvictor};
  for (const StrategyInfo& info : strategies::AllStrategies()) names.push_back(info.name);
  return names;
}

document::Schema DescribeArguments(std::string_view plugin) {
  return document::Describe([&](const Value& args) {
    if (const StrategyInfo* info = strategies::FindStrategy(plugin)) {
      info->Configure(args);
    } else {
      ReadDefaultEvictor(args);
    }
  });
}

planner::Profile ReadProfile(const Value& value, const MetricsProviders& metrics) {
  return ProfileReader(metrics).Read(value);
}

}  // namespace rebalancer::policy

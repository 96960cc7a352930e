#include <fmt/core.h>

#include "readers.h"

namespace rebalancer::policy {
namespace {

int32_t ReadPercentage(const Value& parent, int32_t inherited) {
  return static_cast<int32_t>(parent["percentageOfNodesToScore"].Int(0, 100).value_or(inherited));
}

bool OnlyScores(const Value& extender) {
  Tolerate(extender, {"urlPrefix", "weight", "enableHTTPS", "tlsConfig", "httpTimeout",
                      "nodeCacheCapable", "managedResources", "ignorable", "preemptVerb"});
  const auto has = [&](const char* verb) { return !extender[verb].String().value_or("").empty(); };
  const bool filters = has("filterVerb");
  const bool binds = has("bindVerb");
  return has("prioritizeVerb") && !filters && !binds;
}

std::string Summarize(const std::vector<scheduler::Profile>& profiles) {
  if (profiles.size() > 1) return fmt::format("{} profiles", profiles.size());
  const bool packs = profiles.front().fit_strategy == scheduler::FitStrategy::kMostAllocated;
  return packs ? "packing profile" : "profile";
}

}  // namespace

scheduler::Config ReadSchedulerConfig(const Value& body, std::string_view origin) {
  scheduler::Profile base = {.percentage_of_nodes_to_score = ReadPercentage(body, 0)};
  for (const Value& extender : body["extenders"].Items()) {
    base.unmodelled = "an extender";
    if (!OnlyScores(extender)) base.filters_are_known = false;
  }

  scheduler::Config config;
  config.profiles.clear();
  const std::vector<Value> items = body["profiles"].Items();
  for (const Value& item : items) {
    scheduler::Profile profile = base;
    const Value name = item["schedulerName"];
    if (items.size() > 1) name.Required();
    profile.scheduler_name = name.String().value_or(profile.scheduler_name);
    if (name.IsPresent() && config.Find(profile.scheduler_name) != nullptr)
      name.Error("is listed twice");
    profile.percentage_of_nodes_to_score = ReadPercentage(item, base.percentage_of_nodes_to_score);
    ReadSchedulerPlugins(item["plugins"], profile);
    ReadSchedulerArguments(item["pluginConfig"], profile);
    config.profiles.push_back(std::move(profile));
  }
  if (items.empty()) config.profiles.push_back(base);

  for (const scheduler::Profile& profile : config.profiles) {
    if (!profile.unmodelled) continue;
    body.Warn(fmt::format("we cannot predict {}, which has {}; its pods will be left alone{}",
                          profile.scheduler_name, *profile.unmodelled,
                          profile.filters_are_known ? " unless they are steered" : ""));
  }
  if (config.Find(base.scheduler_name) == nullptr) {
    body["profiles"].Warn(
        "none is default-scheduler, so its pods will be left alone; add `- schedulerName: "
        "default-scheduler` if it runs with its defaults");
  }
  config.description = fmt::format("{} from {}", Summarize(config.profiles), origin);

  Tolerate(body, {"clientConnection", "delayCacheUntilActive", "enableContentionProfiling",
                  "enableProfiling", "leaderElection", "parallelism", "podInitialBackoffSeconds",
                  "podMaxBackoffSeconds"});
  // As kube-scheduler does. A file that it would refuse is not the one that it runs with.
  body.CheckKeys(UnknownKeys::kRefuse);
  return config;
}

}  // namespace rebalancer::policy

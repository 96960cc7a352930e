#pragma once

#include <optional>
#include <string_view>

#include "rebalancer/document/document.h"

namespace rebalancer::policy {

// A kind of configuration, and how to know it in the files that people keep it in.
struct Wanted {
  std::string_view kind;
  std::string_view api_version;
  std::string_view config_map_key;  // Its customary name in a ConfigMap.
  std::string_view helm_key;        // Empty: no chart has it.
  std::string_view upgrade;         // What to do about another version.
};

inline constexpr Wanted kWantedPolicy = {
    .kind = "DeschedulerPolicy",
    .api_version = "descheduler/v1alpha2",
    .config_map_key = "policy.yaml",
    .helm_key = "deschedulerPolicy",
    .upgrade =
        "To upgrade, set that apiVersion and turn `strategies` into one entry of `profiles`: each "
        "strategy's params become its args under pluginConfig, and its name goes under "
        "plugins.deschedule.enabled or plugins.balance.enabled (see docs/policy.md)",
};

inline constexpr Wanted kWantedSchedulerConfig = {
    .kind = "KubeSchedulerConfiguration",
    .api_version = "kubescheduler.config.k8s.io/v1",
    .upgrade = "Give the file that your kube-scheduler runs with",
};

// Finds it among a file's documents: bare, in a ConfigMap, in a List or in Helm values. Without
// one that can be read, the document has an error that says why.
std::optional<document::Value> Unwrap(const document::Document& document, const Wanted& wanted);

// Either may be absent.
bool CheckKindAndVersion(const document::Value& body, const Wanted& wanted);

}  // namespace rebalancer::policy

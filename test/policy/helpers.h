#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "rebalancer/policy/policy.h"

namespace rebalancer::policy {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline const std::string kHeader = "apiVersion: descheduler/v1alpha2\nkind: DeschedulerPolicy\n";

// Enables RemoveDuplicates. `top_level` starts on line 3.
inline std::string PolicyWith(const std::string& top_level, const std::string& evictor = "{}") {
  return kHeader + top_level + R"(
profiles:
- name: one
  pluginConfig:
  - name: RemoveDuplicates
  - name: DefaultEvictor
    args: )" +
         evictor + R"(
  plugins: {balance: {enabled: [RemoveDuplicates]}}
)";
}

inline Policy Loaded(const std::string& text) {
  const Result<Policy> policy = ParsePolicy(text, "p.yaml");
  EXPECT_TRUE(policy.ok()) << policy.status();
  return policy.value_or(Policy());
}

// Empty if it loads.
inline std::string Refusal(const std::string& text) {
  const Status status = ParsePolicy(text, "p.yaml").status();
  EXPECT_TRUE(absl::IsInvalidArgument(status)) << text;
  return MessageOf(status);
}

inline std::vector<std::string> StrategyNames(const Policy& policy) {
  std::vector<std::string> names;
  for (const planner::Profile& profile : policy.settings.profiles) {
    for (const auto& strategy : profile.strategies) names.push_back(strategy.name);
  }
  return names;
}

}  // namespace rebalancer::policy

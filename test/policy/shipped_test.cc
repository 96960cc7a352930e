#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include <rapidjson/document.h>
#include <rapidjson/schema.h>

#include "policy/helpers.h"
#include "policy/json_schema.h"
#include "rebalancer/base/file.h"
#include "rebalancer/document/json_copy.h"
#include "rebalancer/policy/shape.h"

namespace rebalancer::policy {
namespace {

std::string Shipped(const std::string& name) {
  return ReadFile(REBALANCER_SOURCE_DIR "/" + name, document::kMaxFileBytes).value();
}

std::map<std::string, std::string> ShippedPolicies() {
  std::map<std::string, std::string> policies;
  for (const auto& file : std::filesystem::directory_iterator(REBALANCER_SOURCE_DIR "/policies")) {
    const std::string name = file.path().filename();
    if (name.ends_with(".yaml")) policies[name] = Shipped("policies/" + name);
  }
  return policies;
}

bool MeetsSchema(const std::string& yaml) {
  JsonWriter json;
  CopyAsJson(document::Document::Parse(yaml, "p.yaml").value().Root(), json);
  rapidjson::Document source;
  source.Parse(MakeJsonSchema().c_str());
  const rapidjson::SchemaDocument schema(source);
  rapidjson::SchemaValidator validator(schema);
  rapidjson::Document policy;
  return policy.Parse(json.Text().c_str()).Accept(validator);
}

TEST(ShippedPolicies, LoadWithoutWarningsAndKeepTheProtections) {
  ASSERT_EQ(ShippedPolicies().size(), 7U);
  for (const auto& [name, text] : ShippedPolicies()) {
    SCOPED_TRACE(name);
    const Policy policy = Loaded(text);
    EXPECT_THAT(policy.warnings, IsEmpty());
    EXPECT_TRUE(policy.settings.ignore_disposable_empty_dirs);
    const planner::Protections& kept = policy.settings.profiles.at(0).protections;
    EXPECT_TRUE(kept.local_storage && kept.daemon_set_pods && kept.system_critical_pods);
    EXPECT_TRUE(MeetsSchema(text));
  }
}

TEST(ShippedPolicies, TheBuiltInOneHasTheFourCoreStrategies) {
  const Result<Policy> policy = LoadPolicy({});
  ASSERT_TRUE(policy.ok()) << policy.status();
  EXPECT_THAT(StrategyNames(*policy), ElementsAre("RemovePodsViolatingInterPodAntiAffinity",
                                                  "RemovePodsViolatingTopologySpreadConstraint",
                                                  "RemoveZoneImbalance", "RemoveDuplicates"));
}

TEST(JsonSchema, IsWhatTheParserReads) {
  if (std::getenv("REBALANCER_UPDATE_SCHEMA") != nullptr) {
    std::ofstream(REBALANCER_SOURCE_DIR "/policies/schema.json") << MakeJsonSchema();
  }
  EXPECT_TRUE(Shipped("policies/schema.json") == MakeJsonSchema())
      << "policies/schema.json is stale; run policy_test with REBALANCER_UPDATE_SCHEMA=1";
}

TEST(JsonSchema, TellsRightFromWrong) {
  EXPECT_TRUE(
      MeetsSchema(PolicyWith("rebalancer: {schedulerConfig: default}", "{minReplicas: 2}")));
  EXPECT_FALSE(MeetsSchema(PolicyWith("", "{minReplica: 2}")));
  EXPECT_FALSE(MeetsSchema(PolicyWith("", "{noEvictionPolicy: Always}")));
  EXPECT_FALSE(MeetsSchema(PolicyWith("maxNoOfPodsToEvictTotal: many")));
  EXPECT_FALSE(MeetsSchema(kHeader + "profiles: [{pluginConfig: [{name: Unknown}]}]"));
}

TEST(PolicyManual, NamesEveryKey) {
  const std::string manual = Shipped("docs/policy.md");
  const Shape shape = DescribePolicy();
  for (const document::Schema& schema : {shape.policy, shape.arguments.at("DefaultEvictor")}) {
    for (const auto& [path, field] : schema) {
      const std::string key = path.substr(path.rfind('.') + 1);
      if (path.starts_with("rebalancer.schedulerConfig.") ||
          path.find("Selector.") != std::string::npos || key.ends_with("[]"))
        continue;
      EXPECT_NE(manual.find(key), std::string::npos) << path;
    }
  }
}

}  // namespace
}  // namespace rebalancer::policy

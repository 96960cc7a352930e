#include "rebalancer/policy/policy.h"

#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include "envelope.h"
#include "readers.h"
#include "rebalancer/policy/presets.h"
#include "rebalancer/policy/shape.h"

namespace rebalancer::policy {
namespace {

using document::Document;

constexpr std::string_view kBuiltInPolicy =
#include "default_policy.inc"
    ;

Result<Policy> ReadPolicyDocument(const Result<Document>& document) {
  if (!document.ok()) return absl::InvalidArgumentError(MessageOf(document.status()));
  Policy policy;
  if (const std::optional<Value> body = Unwrap(*document, kWantedPolicy)) {
    policy = ReadTopLevel(*body);
    // A limit may have slipped out of the policy: behind a `---`, or up into the Helm values.
    for (const Value& root : document->Roots()) {
      if (root.type() == Type::kMap) root.CheckKeys(UnknownKeys::kIgnore, RestrainingKeys());
    }
  }
  RETURN_IF_ERROR(document->status());
  policy.warnings = document->Warnings();
  return policy;
}

Result<scheduler::Config> LoadSchedulerConfig(const std::string& file_or_preset,
                                              std::vector<std::string>& warnings) {
  if (const Preset* preset = FindPreset(file_or_preset)) return preset->config;
  const Result<Document> document = Document::Load(file_or_preset);
  if (!document.ok()) {
    std::string message = MessageOf(document.status());
    if (absl::IsNotFound(document.status())) {
      message += fmt::format("; nor is it a scheduler preset ({})", fmt::join(PresetNames(), ", "));
    }
    return absl::InvalidArgumentError(message);
  }
  scheduler::Config config;
  if (const std::optional<Value> body = Unwrap(*document, kWantedSchedulerConfig)) {
    config = ReadSchedulerConfig(*body, std::filesystem::path(file_or_preset).filename().string());
  }
  RETURN_IF_ERROR(document->status());
  for (std::string& warning : document->Warnings()) warnings.push_back(std::move(warning));
  return config;
}

}  // namespace

Result<Policy> ParsePolicy(std::string_view text, std::string name) {
  return ReadPolicyDocument(Document::Parse(text, std::move(name)));
}

Result<Policy> LoadPolicy(const PolicySource& source) {
  Result<Policy> policy = source.policy_file.empty()
                              ? ParsePolicy(kBuiltInPolicy, "the built-in policy")
                              : ReadPolicyDocument(Document::Load(source.policy_file));
  if (source.scheduler_config.empty()) return policy;
  std::vector<std::string> warnings;
  Result<scheduler::Config> config = LoadSchedulerConfig(source.scheduler_config, warnings);
  if (!policy.ok() && !config.ok()) {
    return absl::InvalidArgumentError(MessageOf(policy.status()) + "\n" +
                                      MessageOf(config.status()));
  }
  RETURN_IF_ERROR(policy.status());
  ASSIGN_OR_RETURN(policy->settings.scheduler, std::move(config));
  policy->warnings.insert(policy->warnings.end(), warnings.begin(), warnings.end());
  return policy;
}

Shape DescribePolicy() {
  Shape shape = {.policy = document::Describe([](const Value& body) {
                   CheckKindAndVersion(body, kWantedPolicy);
                   ReadTopLevel(body);
                 })};
  for (const std::string_view plugin : PluginNames()) {
    shape.arguments.emplace(plugin, DescribeArguments(plugin));
  }
  return shape;
}

}  // namespace rebalancer::policy

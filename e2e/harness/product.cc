#include "harness/product.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/files.h"

namespace rebalancer::e2e {
namespace {

Json ReportOf(const Product& product, const char* command, std::vector<std::string> flags) {
  flags.insert(flags.begin(), {command, "-o", "json"});
  const Outcome outcome = product.Call(flags);
  if (outcome.exit_code != 0) {
    throw std::runtime_error(
        fmt::format("{} exited with {}:\n{}", command, outcome.exit_code, outcome.err));
  }
  return outcome.json();
}

// Where the product would listen on 0.0.0.0:10258, tests side by side would clash.
void KeepServerOnLoopback(std::vector<std::string>& arguments, bool may_be_in_cluster) {
  const auto has = [&](std::string_view flag) {
    return std::ranges::any_of(arguments, [&](const auto& word) { return word.starts_with(flag); });
  };
  const bool no_command = arguments.empty() || arguments[0].starts_with('-');
  if (!no_command && arguments[0] != "run") return;
  const bool asked = has("--secure-port") || has("--bind-address") || has("--tls-cert-file");
  if (!asked && !may_be_in_cluster && !has("--descheduling-interval") &&
      (!no_command || has("--dry-run"))) {
    return;
  }
  if (!has("--bind-address")) arguments.emplace_back("--bind-address=127.0.0.1");
  if (!has("--secure-port")) arguments.push_back(fmt::format("--secure-port={}", FreePort()));
}

}  // namespace

Command Product::CommandFor(std::vector<std::string> arguments) const {
  const char* other_binary = std::getenv("E2E_BINARY");
  if (!arguments.empty() || !policy.empty()) KeepServerOnLoopback(arguments, !access);
  arguments.insert(arguments.begin(), other_binary != nullptr ? other_binary : REBALANCER_BINARY);
  if (access) arguments.push_back("--kubeconfig=" + access->Kubeconfig());
  if (!policy.empty()) {
    arguments.push_back("--policy-config-file=" + ScratchFile("policy.yaml", policy));
  }
  if (!scheduler_config.empty()) {
    arguments.push_back("--scheduler-config=" + ScratchFile("scheduler.yaml", scheduler_config));
  }
  return {.argv = std::move(arguments)};
}

Outcome Product::Call(const std::vector<std::string>& arguments) const {
  return Start(arguments).Wait(patience);
}

Process Product::Start(const std::vector<std::string>& arguments) const {
  return Process(CommandFor(arguments));
}

Json Product::Plan(const std::vector<std::string>& flags) const {
  return ReportOf(*this, "plan", flags);
}

Json Product::Run(const std::vector<std::string>& flags) const {
  return ReportOf(*this, "run", flags);
}

std::vector<std::string> Outcomes(const Json& run) {
  std::vector<std::string> outcomes;
  for (const Json& move : run.at("moves")) outcomes.push_back(move.at("outcome"));
  return outcomes;
}

std::set<std::string> HeldReasons(const Json& report, const std::string& workload) {
  std::set<std::string> reasons;
  for (const Json& held : report.at("held")) {
    const std::string pod = held.at("pod");
    const std::string name = pod.substr(pod.find('/') + 1);
    if (name == workload || name.starts_with(workload + "-")) {
      reasons.insert(Field(held, "/reason"));
    }
  }
  return reasons;
}

std::string SourcePath(const std::string& relative) { return REBALANCER_SOURCE_DIR "/" + relative; }

}  // namespace rebalancer::e2e

#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/credentials.h"
#include "harness/process.h"

namespace rebalancer::e2e {

// How to call the product. Texts are written to files; what is empty gets no flag.
struct Product {
  // `arguments` come first, as in {"explain", "pod", "default/web-0", "-o", "json"}. Where the
  // product would open a port, it gets loopback and a free one, unless they name their own.
  Command CommandFor(std::vector<std::string> arguments) const;

  // In the foreground, whatever its exit code; throws if it hangs.
  Outcome Call(const std::vector<std::string>& arguments) const;
  // In the background.
  Process Start(const std::vector<std::string>& arguments) const;

  // `plan -o json` and `run -o json`; they throw unless the exit code is 0.
  Json Plan(const std::vector<std::string>& flags = {}) const;
  Json Run(const std::vector<std::string>& flags = {}) const;

  std::optional<Access> access;
  std::string policy;
  std::string scheduler_config;
  Duration patience = kPatience;
};

// The reasons for which a plan or run holds pods named WORKLOAD or WORKLOAD-..., in any namespace.
std::set<std::string> HeldReasons(const Json& report, const std::string& workload);

// What each move of a run came to, in order.
std::vector<std::string> Outcomes(const Json& run);

// A file of this repository, such as "policies/default.yaml".
std::string SourcePath(const std::string& relative);

}  // namespace rebalancer::e2e

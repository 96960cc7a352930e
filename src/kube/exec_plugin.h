#pragma once

#include <optional>
#include <string>

#include "rebalancer/base/cancellation.h"
#include "rebalancer/kube/access.h"

namespace rebalancer::kube {

struct ExecCredential {
  std::string token;
  std::string certificate_pem;
  std::string key_pem;
  std::optional<Time> expiry;
};

// The plugin shares our standard error, and our standard input if that is a terminal.
Result<ExecCredential> RunExecPlugin(const ExecPlugin& plugin, const Cancellation& cancellation);

}  // namespace rebalancer::kube

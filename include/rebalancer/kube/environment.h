#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "rebalancer/base/status.h"
#include "rebalancer/kube/url.h"

namespace rebalancer::kube {

using Environment = std::map<std::string, std::string, std::less<>>;

Environment ProcessEnvironment();

// Empty if unset.
std::string VariableOf(const Environment& environment, std::string_view name);

bool IsLoopback(const Url& server);

// The proxy that HTTPS_PROXY or HTTP_PROXY, and NO_PROXY, choose for `server`, by kubectl's rules.
Result<std::optional<Url>> ProxyFor(const Url& server, const Environment& environment);

}  // namespace rebalancer::kube

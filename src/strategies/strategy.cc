#include "rebalancer/strategies/strategy.h"

#include <algorithm>

namespace rebalancer::strategies {

bool Scope::Covers(const cluster::PodLabels& pod) const {
  return (included_namespaces.empty() || std::ranges::count(included_namespaces, pod.ns) > 0) &&
         std::ranges::count(excluded_namespaces, pod.ns) == 0 && api::Matches(selector, pod.labels);
}

}  // namespace rebalancer::strategies

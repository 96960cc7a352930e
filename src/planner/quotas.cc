#include <fmt/format.h>

#include "checks.h"

namespace rebalancer::planner {
namespace {

// In thousandths, as quotas count.
int64_t QuotaCharge(std::string_view key, const cluster::PodResources& pod) {
  if (key == "pods" || key == "count/pods") return 1000;
  const bool limit = key.starts_with("limits.");
  if (limit || key.starts_with("requests.")) key.remove_prefix(key.find('.') + 1);
  return (limit ? pod.limits : pod.demand.requests).Of(key) * (key == "cpu" ? 1 : 1000);
}

}  // namespace

std::optional<std::string> QuotaWithoutRoom(const cluster::Store& store,
                                            const cluster::PodRecord& pod, Method method) {
  const auto& quotas = store.tables().quotas;
  for (auto quota = quotas.lower_bound({pod.ns(), ""});
       quota != quotas.end() && quota->first.ns == pod.ns(); ++quota) {
    for (const auto& [key, hard] : quota->second.hard) {
      const api::Quantity* used = api::Find(quota->second.used, key);
      const int64_t charge = QuotaCharge(key, pod.spec->resources);
      // An evicted pod hands its share on to the replacement.
      const int64_t added = method == Method::kStartFirst ? charge : 0;
      if (charge > 0 && added > hard.milli - (used != nullptr ? used->milli : 0)) {
        return fmt::format("quota {} has no room for more {}", quota->first.name, key);
      }
    }
  }
  return std::nullopt;
}

}  // namespace rebalancer::planner

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rebalancer/document/value.h"
#include "rebalancer/strategies/strategy.h"

namespace rebalancer::strategies {

// What the clean-up strategies share.

using Names = std::vector<std::string>;
using ContainerStatuses = std::vector<api::ContainerStatus>;

bool IsListed(const Names& names, std::string_view name);
std::string_view NameOf(api::PodPhase phase);
int64_t AgeInSeconds(const cluster::PodRecord& pod, Time now);
bool HasOwnerOfKind(const cluster::PodRecord& pod, const Names& kinds);
// An exclusion also takes the kind that users know, such as Deployment. An inclusion does not,
// since that would make descheduler's policies evict more.
bool IsExcluded(const cluster::Workload& workload, const Names& kinds);

// Whether any of the containers does so now. Earlier runs do not count.
bool WaitsFor(const ContainerStatuses& containers, const Names& reasons);
bool WaitsOrEndedFor(const ContainerStatuses& containers, const Names& reasons);
bool ExitedWith(const ContainerStatuses& containers, const std::vector<int32_t>& codes);

std::vector<int32_t> ReadExitCodes(const document::Value& list);
// A list whose items must be among `valid`.
Names ReadStates(const document::Value& list, const std::vector<std::string_view>& valid);

// Proposes pods for their own state, whether they run or have finished.
class CleanUpStrategy : public Strategy {
 public:
  explicit CleanUpStrategy(Names excluded_kinds = {})
      : excluded_kinds_(std::move(excluded_kinds)) {}

  void Propose(const Context& context, const cluster::Workload& workload,
               std::vector<Proposal>& proposals) const final;

 private:
  // Unset for a pod that may stay.
  virtual std::optional<int64_t> Urgency(const cluster::PodRecord& pod, Time now) const = 0;

  Names excluded_kinds_;
};

}  // namespace rebalancer::strategies

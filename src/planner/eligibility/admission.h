#pragma once

#include <optional>
#include <string>
#include <variant>

#include "eligibility/checks.h"

// A model of the API server's default admission plugins, for a pod's replacement.
namespace rebalancer::planner {

// The spec with which the replacement would be stored, or why it would be refused. `recent` is the
// spec of the newest replica, which shows what webhooks add. It is returned itself if nothing
// differs.
std::variant<const cluster::PodSpec*, Hold> Admit(const cluster::Cluster& cluster,
                                                  const cluster::Pod& pod,
                                                  const cluster::PodSpec& recent);

// Gives `spec` the sizes of `from`, its owner's template if we know that, and then applies the
// namespace's LimitRanges. Returns why one of those would refuse it.
std::optional<std::string> ApplySizes(const cluster::Store& store, const std::string& ns,
                                      const cluster::PodSpec* from, cluster::PodSpec& spec);

enum class Overlap : uint8_t { kVictimStillCounts, kVictimHasGone };

// Why a ResourceQuota would refuse `replacement`.
std::optional<std::string> QuotaRefusal(const cluster::Store& store, const cluster::Pod& victim,
                                        const cluster::PodSpec& replacement, Overlap overlap);

// That nothing but kube-scheduler decides when the replacement is placed: no gate, queue or gang.
std::optional<Hold> CheckGates(const cluster::Pod& pod);

}  // namespace rebalancer::planner

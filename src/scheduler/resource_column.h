#pragma once

#include <cstdint>
#include <string_view>

#include "rebalancer/cluster/resources.h"

namespace rebalancer::scheduler {

// One resource, whose name is looked at once and not for each node.
class ResourceColumn {
 public:
  explicit ResourceColumn(std::string_view name) : name_(name) {
    if (name == "cpu") member_ = &cluster::Resources::cpu;
    if (name == "memory") member_ = &cluster::Resources::memory;
    if (name == "ephemeral-storage") member_ = &cluster::Resources::ephemeral_storage;
  }

  int64_t In(const cluster::Resources& resources) const {
    return member_ != nullptr ? resources.*member_ : resources.Of(name_);
  }

  // As NodeResourcesFit scores it.
  int64_t In(const cluster::Resources& resources, const cluster::ScoredRequests& scored) const {
    if (member_ == &cluster::Resources::cpu) return scored.cpu;
    return member_ == &cluster::Resources::memory ? scored.memory : In(resources);
  }

  // Extended resources and huge pages are scored only for a pod that asks for them.
  bool CountsFor(const cluster::Resources& requests) const {
    return member_ != nullptr || In(requests) != 0;
  }

 private:
  std::string_view name_;
  int64_t cluster::Resources::*member_ = nullptr;
};

}  // namespace rebalancer::scheduler

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "rebalancer/api/meta.h"
#include "rebalancer/kube/api_client.h"
#include "rebalancer/planner/plan.h"

namespace rebalancer::controller {

// Kubernetes Events about moves. They are a courtesy: a failure to write one stops nothing.
class Events {
 public:
  explicit Events(kube::ApiClient& client) : client_(client) {}

  void Evicted(const planner::Move& move);
  void EvictionFailed(const planner::Move& move, std::string_view why);
  // On the workload's owner, once the move has come to something.
  void Concluded(const planner::Move& move, const api::OwnerReference& owner, bool as_planned,
                 std::string_view how);

 private:
  enum class Type : uint8_t { kNormal, kWarning };

  void Send(const std::string& ns, const api::OwnerReference& about, Type type,
            std::string_view reason, std::string note);

  kube::ApiClient& client_;
  bool warned_ = false;
};

}  // namespace rebalancer::controller

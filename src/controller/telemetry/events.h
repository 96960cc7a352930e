#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "rebalancer/api/meta.h"
#include "rebalancer/kube/api_client.h"
#include "rebalancer/planner/plan.h"

namespace rebalancer::controller {

// Kubernetes Events about moves. They are a courtesy: they wait until there is nothing else to do,
// and a failure to write one stops nothing.
class Events {
 public:
  struct Event {
    std::string ns;
    std::string body;
  };

  void Evicted(const planner::Move& move);
  void EvictionFailed(const planner::Move& move, std::string_view why);
  // On the workload's owner, once the move has come to something.
  void Concluded(const planner::Move& move, const api::OwnerReference& owner, bool as_planned,
                 std::string_view how);

  const std::deque<Event>& queued() const { return queued_; }
  // Writes the oldest. False if the API server did not answer.
  bool SendOne(kube::ApiClient& client);

 private:
  enum class Type : uint8_t { kNormal, kWarning };

  void Queue(const std::string& ns, const api::OwnerReference& about, Type type,
             std::string_view reason, std::string note);

  std::deque<Event> queued_;
  bool warned_ = false;
};

}  // namespace rebalancer::controller

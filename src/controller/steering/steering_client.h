#pragma once

#include "rebalancer/kube/api_client.h"
#include "steering/steering_api.h"

namespace rebalancer::controller {

// The other half is manifests/chart/steering.
class SteeringClient final : public SteeringApi {
 public:
  explicit SteeringClient(kube::ApiClient& client) : client_(client) {}

  Status CheckRights() override;
  Result<std::string> CreatePodMove(const planner::Move& move,
                                    const planner::Steer& steer) override;
  Status DeletePodMoves(const cluster::PodRecord& victim, const std::string& except) override;
  Status DeleteAllPodMoves() override;
  Result<bool> FailedToBind(const std::string& ns, const std::string& pod) override;
  Status Nominate(const cluster::PodRecord& pod, const std::string& node) override;
  Status SetFence(const std::string& node, std::optional<Time> until) override;

 private:
  Result<document::Document> Send(kube::HttpRequest request);
  Status WhyNotHeeded();

  kube::ApiClient& client_;
};

}  // namespace rebalancer::controller

#pragma once

#include <string>

#include "harness/fixture.h"

namespace rebalancer::e2e {

inline constexpr const char* kStatePath =
    "/api/v1/namespaces/kube-system/configmaps/rebalancer-state";

inline Json StateMap(const Json& data) {
  return Object("v1", "ConfigMap", "rebalancer-state",
                {{"metadata", {{"namespace", "kube-system"}}}, {"data", data}});
}

inline Json StateOf(Cluster& cluster) {
  return Json::parse(cluster.api().Get(kStatePath)["data"]["state.json"].get<std::string>());
}

inline void SetState(Cluster& cluster, const Json& state) {
  cluster.api().Patch(kStatePath, {{"data", {{"state.json", state.dump()}}}});
}

}  // namespace rebalancer::e2e

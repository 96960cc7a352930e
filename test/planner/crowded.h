#pragma once

#include <gmock/gmock.h>

#include "support/planning.h"

namespace rebalancer::test {

// Two replicas on one of two nodes: one moves, unless a check holds it.
class Crowded : public testing::Test, public Planning {
 protected:
  Crowded() {
    AddNodes(2);
    Enable("RemoveDuplicates");
  }

  std::string FateOf(const App& app) {
    pods.clear();
    Place(app, {2, 0});
    return Fate(app.name);
  }

  // Why the first held pod stays.
  std::string Detail() const { return Plan().held.at(0).hold->detail; }

  // A claim, and the volume that it is bound to. Both take its name.
  api::Volume AddClaim(const std::string& name, api::AccessMode mode) {
    others.emplace_back(api::PersistentVolume{
        .metadata = {.name = name}, .csi = {{"disk.example.com", name}}, .access_modes = {mode}});
    others.emplace_back(api::PersistentVolumeClaim{.metadata = {.name = name, .ns = "default"},
                                                   .access_modes = {mode},
                                                   .volume_name = name,
                                                   .phase = api::ClaimPhase::kBound});
    return {.name = name, .persistent_volume_claim = {{name}}};
  }

  App web_{"web"};
};

}  // namespace rebalancer::test

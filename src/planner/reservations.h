#pragma once

#include <string>
#include <vector>

#include "choice.h"
#include "judge.h"

namespace rebalancer::planner {

// Room kept for replacements that come late, by stand-ins in the model.
class Reservations {
 public:
  void Add(cluster::Cluster& cluster, cluster::Shared<cluster::PodRecord> pod,
           const std::string& node);
  void Remove(cluster::Cluster& cluster, const cluster::PodRecord& pod);
  // Puts the stand-ins into a Cluster that has been built anew.
  void Attach(cluster::Cluster& cluster);

  // The scheduler knows nothing of the room that we keep. So a move must hold without the stand-ins
  // too, which is how it will really be placed, and must not take their room.
  void Respect(const Judge& judge, Choice& choice) const;

 private:
  struct Reservation {
    void Occupy(cluster::Cluster& cluster);

    cluster::Shared<cluster::PodRecord> record;
    std::string node;
    const cluster::Pod* stand_in = nullptr;
  };

  std::vector<Reservation> reservations_;
};

}  // namespace rebalancer::planner

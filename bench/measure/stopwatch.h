#pragma once

#include <string>
#include <vector>

namespace rebalancer::bench {

struct Cost {
  double wall_seconds = 0;
  double cpu_seconds = 0;
  double peak_mebibytes = 0;
};

struct Timed {
  Cost cost;
  std::string out;
};

// Runs a program that must succeed.
Timed TimeProgram(std::vector<std::string> argv);

// Each figure's own median.
Cost Median(std::vector<Cost> costs);

}  // namespace rebalancer::bench

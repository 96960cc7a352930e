#include "rebalancer/cli/main.h"

#include <string>
#include <vector>

int main(int argc, char** argv) {
  return rebalancer::cli::Main(std::vector<std::string>(argv, argv + argc));
}

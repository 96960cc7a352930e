#pragma once

#include <cstdlib>

namespace rebalancer {

// libFuzzer saves the input and prints the stack.
inline void Require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace rebalancer

#include "harness/wait.h"

#include <algorithm>
#include <stdexcept>
#include <thread>

namespace rebalancer::e2e {

bool Eventually(const std::function<bool()>& condition, Duration patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  // Polling slows down, so that a long wait leaves the CPU to what it is waiting for.
  for (Duration pause = 10ms; !condition(); pause = std::min<Duration>(pause * 5 / 4, 500ms)) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

void WaitUntil(const std::string& what, const std::function<bool()>& condition, Duration patience) {
  if (!Eventually(condition, patience)) throw std::runtime_error("timed out waiting until " + what);
}

}  // namespace rebalancer::e2e

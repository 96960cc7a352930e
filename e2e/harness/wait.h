#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "rebalancer/base/time.h"

// The harness reports a fault by throwing, which GoogleTest turns into a failure of that test.
namespace rebalancer::e2e {

using namespace std::chrono_literals;

// A guard against hangs, long enough for a loaded machine. It is never an assertion about speed.
inline constexpr Duration kPatience = 120s;

// Polls the condition; false if it never held.
bool Eventually(const std::function<bool()>& condition, Duration patience = kPatience);

// The same, but throws "timed out waiting until WHAT".
void WaitUntil(const std::string& what, const std::function<bool()>& condition,
               Duration patience = kPatience);

}  // namespace rebalancer::e2e

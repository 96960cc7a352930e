#include "rebalancer/analysis/cycle_report.h"

#include <array>

namespace rebalancer::analysis {

std::string_view NameOf(Outcome outcome) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"Gain", "NoGain", "CleanedUp", "AwaitsNode", "StillUnderWay",
                                       "StaysPending", "NoReplacement", "NeverReady", "Undone"});
  static_assert(kNames.size() == static_cast<size_t>(Outcome::kUndone) + 1);
  return kNames[static_cast<size_t>(outcome)];
}

}  // namespace rebalancer::analysis

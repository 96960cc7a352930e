#include "rebalancer/strategies/measure.h"

#include <array>

namespace rebalancer::strategies {
namespace {

struct MeasureInfo {
  Tier tier;
  std::string_view description;
};

constexpr std::array<MeasureInfo, kMeasureCount> kMeasures = {{
    {Tier::kCleanUp, "the pod's own state"},
    {Tier::kHardRules, "a required anti-affinity"},
    {Tier::kHardRules, "a required pod affinity"},
    {Tier::kHardRules, "a required node affinity"},
    {Tier::kHardRules, "a NoSchedule taint"},
    {Tier::kHardRules, "a DoNotSchedule spread constraint"},
    {Tier::kPreferences, "a preferred anti-affinity"},
    {Tier::kPreferences, "a preferred pod affinity"},
    {Tier::kPreferences, "a ScheduleAnyway spread constraint"},
    {Tier::kPreferences, "a preferred node affinity"},
    {Tier::kPreferences, "a PreferNoSchedule taint"},
    {Tier::kZones, "the spread over zones"},
    {Tier::kNodes, "the spread over nodes"},
    {Tier::kUtilization, "the load of overused nodes"},
    {Tier::kUtilization, "the packing of underused nodes"},
    {Tier::kUtilization, "the room for a Pending pod"},
}};

}  // namespace

Tier TierOf(Measure measure) { return kMeasures[static_cast<size_t>(measure)].tier; }

std::string_view Describe(Measure measure) {
  return kMeasures[static_cast<size_t>(measure)].description;
}

bool IsBalancing(Measure measure) {
  return measure != Measure::kNone && measure != Measure::kTaints &&
         measure != Measure::kRequiredNodeAffinity;
}

}  // namespace rebalancer::strategies

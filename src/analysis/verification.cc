#include "rebalancer/analysis/verification.h"

namespace rebalancer::analysis {
namespace {

bool IsRefutedBy(const HitRate& rate) {
  return rate.placements >= Conclusion::kEnoughPlacements &&
         rate.hits * 100 < rate.placements * Conclusion::kEnoughPercent;
}

bool IsRefuted(const Candidate& candidate) {
  return IsRefutedBy(candidate.all) || IsRefutedBy(candidate.telling);
}

bool IsConfirmed(const Candidate& candidate) {
  return candidate.telling.placements >= Conclusion::kEnoughPlacements && !IsRefuted(candidate);
}

}  // namespace

Conclusion Conclude(const Verification& verification) {
  const Candidate& configured = verification.candidates.front();
  const Candidate* match = nullptr;
  for (const Candidate& candidate : verification.candidates) {
    // A later one must explain clearly more, such as the pods of a second scheduler.
    if (IsConfirmed(candidate) &&
        (match == nullptr || candidate.all.hits >= match->all.hits + Conclusion::kEnoughPlacements))
      match = &candidate;
  }
  if (match != nullptr)
    return {match == &configured ? Finding::kMatches : Finding::kPresetMatches, match};
  return {IsRefuted(configured) ? Finding::kNothingMatches : Finding::kTooFewPlacements};
}

}  // namespace rebalancer::analysis

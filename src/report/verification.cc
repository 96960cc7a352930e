#include "rebalancer/report/verification.h"

#include <array>
#include <ostream>

#include <fmt/format.h>

#include "rebalancer/report/table.h"
#include "rebalancer/report/tree.h"

namespace rebalancer::report {
namespace {

using analysis::Candidate;
using analysis::Conclusion;
using analysis::Finding;
using analysis::HitRate;

std::string AdviceOn(const Conclusion& conclusion) {
  switch (conclusion.finding) {
    case Finding::kMatches:
      return "The configured profile predicts this cluster's scheduler.";
    case Finding::kPresetMatches:
      return fmt::format(
          "A preset predicts this cluster's scheduler better: use --scheduler-config {}",
          conclusion.match->name);
    case Finding::kNothingMatches:
      return "The configured profile mispredicts this cluster's scheduler, and no preset is "
             "confirmed. Give its configuration with --scheduler-config before you evict.";
    case Finding::kTooFewPlacements:
      break;
  }
  return fmt::format("Cannot tell yet: that takes {} telling placements. Watch for longer.",
                     Conclusion::kEnoughPlacements);
}

std::string ShareOf(const HitRate& rate) {
  if (rate.placements == 0) return "-";
  return fmt::format("{}% ({} of {})", 100 * rate.hits / rate.placements, rate.hits,
                     rate.placements);
}

void PrintVerification(const analysis::Verification& seen, const Conclusion& conclusion,
                       const Style& style, std::ostream& out) {
  const Candidate& configured = seen.candidates.front();
  WriteLine(out, style,
            fmt::format("Saw {} scheduled. Configured: {}.", Count(seen.pods, "pod"),
                        configured.config.description));
  WriteLine(out, style, AdviceOn(conclusion),
            conclusion.finding == Finding::kMatches ? Tone::kGood : Tone::kWarning);
  if (seen.pods == 0) return;

  Table rates(style, {"PROFILE", "HITS", "TELLING HITS", "NOT PREDICTED"});
  for (const Candidate& candidate : seen.candidates) {
    rates.Add({candidate.name, ShareOf(candidate.all), ShareOf(candidate.telling),
               std::to_string(seen.pods - candidate.all.placements)},
              &candidate == conclusion.match ? Tone::kGood : Tone::kPlain);
  }
  rates.Write(out, seen.candidates.size());
  WriteLine(out, style, "A placement is telling if packing and spreading would differ on it.",
            Tone::kFaint);

  Table reasons(style, {"NOT PREDICTED", "WHY"});
  for (const auto& [why, pods] : configured.unpredicted) {
    if (!reasons.full()) reasons.Add({Count(pods, "pod"), why});
  }
  reasons.Write(out, configured.unpredicted.size());
}

void DescribeRate(const HitRate& rate, Tree& tree) {
  tree.Field("predicted", rate.placements);
  tree.Field("hits", rate.hits);
  if (rate.placements == 0) {
    tree.Field("hitRate", std::nullopt);
  } else {
    tree.Field("hitRate", static_cast<double>(rate.hits) / static_cast<double>(rate.placements));
  }
}

}  // namespace

Status WriteVerification(const analysis::Verification& verification, const Style& style,
                         std::ostream& out) {
  const Conclusion conclusion = Conclude(verification);
  if (style.format == Format::kTable) {
    PrintVerification(verification, conclusion, style, out);
    return absl::OkStatus();
  }
  constexpr std::array kFindings = {"Matches", "PresetMatches", "NothingMatches",
                                    "TooFewPlacements"};
  Tree tree(style.format, out);
  tree.Field("pods", verification.pods);
  tree.Field("verdict", kFindings[static_cast<size_t>(conclusion.finding)]);
  if (conclusion.match != nullptr) tree.Field("match", conclusion.match->name);
  tree.Field("advice", AdviceOn(conclusion));
  tree.Objects("profiles", verification.candidates, [&](const Candidate& candidate) {
    tree.Field("name", candidate.name);
    tree.Field("description", candidate.config.description);
    DescribeRate(candidate.all, tree);
    tree.Object("telling", [&] { DescribeRate(candidate.telling, tree); });
    tree.Field("reordered", candidate.reordered);
    tree.Field("unpredicted", verification.pods - candidate.all.placements);
    tree.Objects("unpredictedReasons", candidate.unpredicted, [&](const auto& reason) {
      tree.Field("reason", reason.first);
      tree.Field("pods", reason.second);
    });
  });
  return tree.Finish();
}

}  // namespace rebalancer::report

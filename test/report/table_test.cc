#include "rebalancer/report/table.h"

#include <sstream>

#include <gmock/gmock.h>

namespace rebalancer::report {
namespace {

TEST(Printable, KeepsTextAndEscapesWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("zürich 東京"), "zürich 東京");
  EXPECT_EQ(Printable("a\x1b[0m\n\xc2\x9b"), "a\\u001b[0m\\u000a\\u009b");
  EXPECT_EQ(Printable("\x9b!\xe6\x9d"), "\\x9b!\\xe6\\x9d");
}

TEST(Table, AlignsByCharactersAndCountsWhatItLeavesOut) {
  Table table({}, {"ZONE", "PODS"}, 2);
  table.Add({"zürich", "1"}, Tone::kGood, "a note");
  table.Add({"bern", ""});
  table.Add({"not shown", "3"});
  std::ostringstream out;

  table.Write(out, 3);

  EXPECT_EQ(out.str(),
            "\nZONE     PODS\nzürich   1\n  a note\nbern\n... and 1 more (--all shows them)\n");
}

// The table of a plan that moves one replica from the first zone to the last.
std::string TableForZones(const std::vector<std::string>& zones) {
  const cluster::Shared pod(cluster::PodRecord{.identity = cluster::Shared(cluster::PodLabels())});
  const auto balance = [&](const std::vector<std::string>& names, std::vector<int32_t> by_zone) {
    analysis::Balance made = {.zones = names};
    made.zones.insert(made.zones.begin(), "");
    for (cluster::DomainId zone = 1; zone < std::ssize(made.zones); ++zone)
      made.node_loads.push_back({.zone = zone, .open = true});
    made.workloads.push_back({.id = {"default", "ReplicaSet", "web"},
                              .name = "web",
                              .replicas = 2,
                              .by_zone = std::move(by_zone),
                              .example = pod});
    return made;
  };
  // The last zone's nodes arrive during the run.
  analysis::CycleReport cycle = {.before = balance({zones[0]}, {0, 2}),
                                 .after = balance(zones, {0, 1, 1})};
  cycle.plan.moves.push_back(
      {.pod = pod, .workload = {"default", "ReplicaSet", "web"}, .from = planner::Name("n1")});
  std::ostringstream out;
  EXPECT_TRUE(WritePlan({cycle}, {}, out).ok());
  return out.str();
}

TEST(PlanTable, ShortensZoneNamesWithoutCuttingAWordOrNumber) {
  EXPECT_THAT(TableForZones({"eu-west-1a", "eu-west-1b"}), testing::HasSubstr("ZONES a/b "));
  EXPECT_THAT(TableForZones({"rack10", "rack11"}), testing::HasSubstr("ZONES 10/11 "));
  EXPECT_THAT(TableForZones({"dc-nord", "dc-north"}), testing::HasSubstr("ZONES nord/north "));
  EXPECT_THAT(TableForZones({"a", "a2"}), testing::HasSubstr("ZONES a/a2 "));
}

TEST(PlanTable, ACycleThatReadNothingGivesOnlyItsNotice) {
  const analysis::CycleReport cycle = {.notices = {"Another copy holds the Lease."}};
  std::ostringstream out;

  ASSERT_TRUE(WritePlan({cycle}, {}, out).ok());

  EXPECT_EQ(out.str(), "Another copy holds the Lease.\n");
}

TEST(PlanTable, ShowsAZoneThatAppearedDuringTheRun) {
  EXPECT_THAT(TableForZones({"a", "b"}), testing::HasSubstr("2/0 -> 1/1"));
}

}  // namespace
}  // namespace rebalancer::report

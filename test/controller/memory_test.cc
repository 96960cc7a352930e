#include "rebalancer/controller/memory.h"

#include <gmock/gmock.h>

#include "rebalancer/api/snapshot_reader.h"

namespace rebalancer::controller {
namespace {

using namespace std::chrono_literals;
using cluster::WorkloadId;

const Time kNoon = *ParseTime("2027-01-01T12:00:00Z");
const policy::Pacing kPacing = {.back_off = 1h, .max_back_off = 5h};

bool Holds(const Memory& memory, Time now) {
  planner::Circumstances circumstances = {.now = now};
  memory.Impose(circumstances);
  return !circumstances.held_workloads.empty() || !circumstances.held_schedulers.empty();
}

TEST(Memory, BackOffsDoubleUpToTheLongest) {
  Memory memory;
  for (const auto length : {1h, 2h, 4h, 5h, 5h}) {
    memory.AddBackOff(WorkloadId("web"), "why", kNoon, kPacing);
    EXPECT_TRUE(Holds(memory, kNoon + length - 1s));
    EXPECT_FALSE(Holds(memory, kNoon + length));
  }
}

TEST(Memory, OnlySurprisesAmongTheLastTwentyLandingsCount) {
  Memory memory;
  const auto land = [&](bool surprise) {
    memory.NoteLanding("default-scheduler", surprise, kNoon, kPacing);
  };
  land(true);
  land(true);
  for (int i = 0; i < 18; ++i) land(false);
  land(true);
  land(true);
  EXPECT_FALSE(Holds(memory, kNoon));
  land(true);
  EXPECT_TRUE(Holds(memory, kNoon));
}

TEST(Memory, CarryingOnWithAnUnfinishedRepairIsNoStrike) {
  Memory memory;
  memory.NoteRepair(WorkloadId("web"), 6, {.at = kNoon, .excess_left = 4}, kPacing);
  memory.NoteRepair(WorkloadId("web"), 4, {.at = kNoon + 1min, .excess_left = 2}, kPacing);
  EXPECT_FALSE(Holds(memory, kNoon + 2min));
  memory.NoteRepair(WorkloadId("web"), 5, {.at = kNoon + 2min, .excess_left = 2}, kPacing);
  EXPECT_TRUE(Holds(memory, kNoon + 3min));
}

TEST(Memory, StaysWithinAConfigMapAndKeepsTheLongestRests) {
  Memory memory;
  const std::string long_name(330, 'n');
  for (int i = 0; i < 5000; ++i) {
    memory.AddBackOff(WorkloadId(long_name + std::to_string(i)), std::string(320, 'w'),
                      kNoon + i * 1s, kPacing);
  }
  memory.Forget(kNoon);
  EXPECT_LT(FormatMemory(memory).size(), 1 << 20);
  EXPECT_TRUE(memory.workloads.contains(WorkloadId(long_name + "4999")));
  memory.Forget(kNoon + 48h);
  EXPECT_TRUE(memory.workloads.empty());
}

// Every later release must read this text.
TEST(Memory, ReadsFormatVersionOne) {
  const Result<Memory> memory = ParseMemory(R"({"formatVersion":1,
    "workloads":{"a/ReplicaSet/web":{"until":"2027-01-01T12:00:00Z","strikes":2,"why":"w",
      "repair":{"at":"2027-01-01T12:00:00Z","excessLeft":3,"complete":true}}},
    "schedulers":{"s":{"surprises":[true,false]}},
    "openMoves":{"a/StatefulSet/db":{"evicted":"2027-01-01T12:00:00Z","replicas":4,"awaitsNode":true}}})");
  const Memory expected = {
      .workloads = {{WorkloadId("a/ReplicaSet/web"), {{kNoon, 2, "w"}, Repair{kNoon, 3, true}}}},
      .schedulers = {{"s", {.surprises = {true, false}}}},
      .open_moves = {{WorkloadId("a/StatefulSet/db"), {kNoon, 4, true}}}};
  ASSERT_TRUE(memory.ok()) << memory.status();
  EXPECT_EQ(*memory, expected);
  EXPECT_EQ(*ParseMemory(FormatMemory(expected)), expected);

  // The same, as the release 35a5713 wrote it.
  const std::vector<std::string> path = {REBALANCER_SOURCE_DIR
                                         "/test/api/data/snapshot_version_1.json"};
  EXPECT_EQ(*ParseMemory(api::ReadSnapshots(path, [](api::Object&&) {})->origin.memory), expected);
}

TEST(Memory, KeepsAllOfAnOpenMove) {
  const Memory memory = {.open_moves = {{WorkloadId("a/ReplicaSet/web"),
                                         {.since = kNoon,
                                          .replicas = 3,
                                          .stage = Stage::kProbation,
                                          .failed = true,
                                          .victim_name = "web-1",
                                          .victim_uid = "u1",
                                          .victim_gone = kNoon + 1s,
                                          .earlier_pods = EarlierPods{kNoon - 1s, {"u1", "u2"}},
                                          .steady_since = kNoon + 5s,
                                          .restarts = 2}}}};
  EXPECT_EQ(*ParseMemory(FormatMemory(memory)), memory);
}

TEST(Memory, RefusesWhatItCannotRead) {
  for (const char* text : {"{", "{}", R"({"formatVersion":2})",
                           R"({"formatVersion":1,"workloads":{"w":{"until":"soon"}}})"}) {
    EXPECT_FALSE(ParseMemory(text).ok()) << text;
  }
}

}  // namespace
}  // namespace rebalancer::controller

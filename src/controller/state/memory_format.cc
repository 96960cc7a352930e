#include <algorithm>
#include <array>
#include <limits>

#include <fmt/format.h>

#include "rebalancer/base/json_writer.h"
#include "rebalancer/controller/memory.h"
#include "rebalancer/document/document.h"

namespace rebalancer::controller {
namespace {

void WriteBackOff(JsonWriter& json, const BackOff& back_off) {
  if (back_off == BackOff()) return;
  json.Field("until", FormatTime(back_off.until))
      .Field("strikes", back_off.strikes)
      .Field("why", back_off.why);
}

int32_t ReadCount(const document::Value& value) {
  return static_cast<int32_t>(value.Int(0, std::numeric_limits<int32_t>::max()).value_or(0));
}

BackOff ReadBackOff(const document::Value& note) {
  return {note["until"].Timestamp().value_or(Time()), ReadCount(note["strikes"]),
          note["why"].String().value_or("")};
}

SchedulerNote ReadSchedulerNote(const document::Value& value) {
  SchedulerNote note = {ReadBackOff(value)};
  for (const document::Value& item : value["surprises"].Items())
    note.surprises.push_back(item.Bool().value_or(false));
  return note;
}

void WriteSchedulerNote(JsonWriter& json, std::string_view key, const SchedulerNote& note) {
  WriteBackOff(json.BeginObject(key), note.back_off);
  json.ArrayField("surprises", note.surprises).End();
}

constexpr auto kStoredStages =
    std::to_array<std::pair<Stage, std::string_view>>({{Stage::kRequested, "Requested"},
                                                       {Stage::kVetoed, "Vetoed"},
                                                       {Stage::kPlacing, "Placing"},
                                                       {Stage::kStarting, "Starting"},
                                                       {Stage::kProbation, "Probation"}});

void WriteOpenMove(JsonWriter& json, const OpenMove& move) {
  json.Field("evicted", FormatTime(move.since))
      .Field("replicas", move.replicas)
      .Field("awaitsNode", move.awaits_node)
      .Field("failed", move.failed)
      .Field("victim", move.victim_name)
      .Field("victimUid", move.victim_uid);
  for (const auto& [stage, name] : kStoredStages) {
    if (stage == move.stage) json.Field("stage", name);
  }
  if (move.victim_gone) json.Field("victimGone", FormatTime(*move.victim_gone));
  if (const auto& earlier = move.earlier_pods)
    json.Field("newest", FormatTime(earlier->newest))
        .ArrayField("newestUids", earlier->newest_uids);
  if (move.stage == Stage::kProbation)
    json.Field("steadySince", FormatTime(move.steady_since)).Field("restarts", move.restarts);
}

// All but the first three fields may be missing.
OpenMove ReadOpenMove(const document::Value& value, const WorkloadNote* note) {
  OpenMove move = {.since = value["evicted"].Timestamp().value_or(Time()),
                   .replicas = ReadCount(value["replicas"]),
                   .awaits_node = value["awaitsNode"].Bool().value_or(false),
                   .victim_name = value["victim"].String().value_or(""),
                   .victim_uid = value["victimUid"].String().value_or(""),
                   .victim_gone = value["victimGone"].Timestamp(),
                   .steady_since = value["steadySince"].Timestamp().value_or(Time()),
                   .restarts = ReadCount(value["restarts"])};
  move.failed = value["failed"].Bool().value_or(note != nullptr && note->back_off.strikes > 0 &&
                                                note->back_off.until > move.since);
  for (const auto& [stage, name] : kStoredStages) {
    if (value["stage"].String() == name) move.stage = stage;
  }
  if (const std::optional<Time> newest = value["newest"].Timestamp()) {
    move.earlier_pods = {*newest};
    for (const document::Value& uid : value["newestUids"].Items())
      move.earlier_pods->newest_uids.push_back(uid.String().value_or(""));
  }
  return move;
}

}  // namespace

std::string FormatMemory(const Memory& memory) {
  JsonWriter json;
  json.BeginObject().Field("formatVersion", Memory::kFormatVersion).BeginObject("workloads");
  for (const auto& [key, note] : memory.workloads) {
    WriteBackOff(json.BeginObject(key.text()), note.back_off);
    if (const auto& repair = note.repair) {
      json.BeginObject("repair")
          .Field("at", FormatTime(repair->at))
          .Field("excessLeft", repair->excess_left)
          .Field("complete", repair->complete)
          .End();
    }
    json.End();
  }
  json.End().BeginObject("schedulers");
  for (const auto& [name, note] : memory.schedulers) WriteSchedulerNote(json, name, note);
  json.End();
  if (memory.steering != SchedulerNote()) WriteSchedulerNote(json, "steering", memory.steering);
  if (memory.pod_moves_may_remain) json.Field("podMovesMayRemain", true);
  json.BeginObject("openMoves");
  for (const auto& [key, move] : memory.open_moves) {
    WriteOpenMove(json.BeginObject(key.text()), move);
    json.End();
  }
  return json.End().End().Text();
}

Result<Memory> ParseMemory(std::string_view text) {
  Memory memory;
  if (text.empty()) return memory;
  ASSIGN_OR_RETURN(const document::Document document,
                   document::Document::ParseReply(text, "state.json"));
  const document::Value root = document.Root();
  if (const auto version = root["formatVersion"].Required().Int(1);
      version > Memory::kFormatVersion) {
    return absl::FailedPreconditionError(
        fmt::format("it has format version {}, from a later rebalancer", *version));
  }
  for (const auto& [key, value] : root["workloads"].Entries()) {
    WorkloadNote& note = memory.workloads[cluster::WorkloadId(key)];
    note.back_off = ReadBackOff(value);
    if (const document::Value repair = value["repair"]; repair.IsPresent()) {
      note.repair = {repair["at"].Timestamp().value_or(Time()), ReadCount(repair["excessLeft"]),
                     repair["complete"].Bool().value_or(false)};
    }
  }
  for (const auto& [name, value] : root["schedulers"].Entries())
    memory.schedulers[name] = ReadSchedulerNote(value);
  memory.steering = ReadSchedulerNote(root["steering"]);
  memory.pod_moves_may_remain = root["podMovesMayRemain"].Bool().value_or(false);
  for (const auto& [key, value] : root["openMoves"].Entries()) {
    const cluster::WorkloadId id(key);
    const auto note = memory.workloads.find(id);
    memory.open_moves[id] =
        ReadOpenMove(value, note != memory.workloads.end() ? &note->second : nullptr);
  }
  RETURN_IF_ERROR(document.status());
  return memory;
}

}  // namespace rebalancer::controller

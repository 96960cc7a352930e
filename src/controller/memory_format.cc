#include <limits>

#include <fmt/format.h>

#include "rebalancer/base/json_writer.h"
#include "rebalancer/controller/memory.h"
#include "rebalancer/document/document.h"

namespace rebalancer::controller {
namespace {

void WriteRest(JsonWriter& json, const Rest& rest) {
  if (rest == Rest()) return;
  json.Field("until", FormatTime(rest.until)).Field("strikes", rest.strikes).Field("why", rest.why);
}

int32_t ReadCount(const document::Value& value) {
  return static_cast<int32_t>(value.Int(0, std::numeric_limits<int32_t>::max()).value_or(0));
}

Rest ReadRest(const document::Value& note) {
  return {note["until"].Timestamp().value_or(Time()), ReadCount(note["strikes"]),
          note["why"].String().value_or("")};
}

}  // namespace

std::string FormatMemory(const Memory& memory) {
  JsonWriter json;
  json.BeginObject().Field("formatVersion", Memory::kFormatVersion).BeginObject("workloads");
  for (const auto& [key, note] : memory.workloads) {
    WriteRest(json.BeginObject(key), note.rest);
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
  for (const auto& [name, note] : memory.schedulers) {
    WriteRest(json.BeginObject(name), note.rest);
    json.ArrayField("surprises", note.surprises).End();
  }
  json.End().BeginObject("openMoves");
  for (const auto& [key, move] : memory.open_moves) {
    json.BeginObject(key)
        .Field("evicted", FormatTime(move.evicted))
        .Field("replicas", move.replicas)
        .Field("awaitsNode", move.awaits_node)
        .End();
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
    WorkloadNote& note = memory.workloads[key];
    note.rest = ReadRest(value);
    if (const document::Value repair = value["repair"]; repair.IsPresent()) {
      note.repair = {repair["at"].Timestamp().value_or(Time()), ReadCount(repair["excessLeft"]),
                     repair["complete"].Bool().value_or(false)};
    }
  }
  for (const auto& [name, value] : root["schedulers"].Entries()) {
    SchedulerNote& note = memory.schedulers[name];
    note.rest = ReadRest(value);
    for (const document::Value& item : value["surprises"].Items())
      note.surprises.push_back(item.Bool().value_or(false));
  }
  for (const auto& [key, value] : root["openMoves"].Entries()) {
    memory.open_moves[key] = {value["evicted"].Timestamp().value_or(Time()),
                              ReadCount(value["replicas"]),
                              value["awaitsNode"].Bool().value_or(false)};
  }
  RETURN_IF_ERROR(document.status());
  return memory;
}

}  // namespace rebalancer::controller

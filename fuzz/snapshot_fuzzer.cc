#include <sstream>

#include "rebalancer/api/snapshot_reader.h"
#include "rebalancer/api/snapshot_writer.h"
#include "require.h"

namespace rebalancer::api {
namespace {

std::optional<std::string> Rewrite(std::string_view text, SnapshotFormat format) {
  std::ostringstream out;
  SnapshotWriter writer(out, format);
  const Result<SnapshotSummary> summary =
      ReadSnapshotText(text, [&](Object&& object) { writer.Write(object); });
  if (!summary.ok() || !writer.Finish(summary->origin).ok()) return std::nullopt;
  return out.str();
}

// Whatever we accept, we write in a form that reads back the same.
void Fuzz(std::string_view text) {
  const std::optional<std::string> json = Rewrite(text, SnapshotFormat::kJson);
  if (!json) return;
  Require(Rewrite(*json, SnapshotFormat::kJson) == json);
  const std::optional<std::string> yaml = Rewrite(*json, SnapshotFormat::kYaml);
  Require(!yaml || Rewrite(*yaml, SnapshotFormat::kJson) == json);
}

}  // namespace
}  // namespace rebalancer::api

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  rebalancer::api::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}

#include <ostream>
#include <stdexcept>

#include <rapidjson/reader.h>

#include "generator/objects.h"
#include "rebalancer/api/emitter.h"

namespace rebalancer::bench {
namespace {

// Passes what RapidJSON reads to an emitter.
struct Relay : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Relay> {
  explicit Relay(api::Emitter& out) : out(out) {}

  bool Null() { return out.Literal("null"), true; }
  bool Bool(bool value) { return out.Literal(value ? "true" : "false"), true; }
  bool RawNumber(const char* text, unsigned size, bool) { return out.Literal({text, size}), true; }
  bool String(const char* text, unsigned size, bool) { return out.String({text, size}), true; }
  bool StartObject() { return out.OpenMap(), true; }
  bool EndObject(unsigned) { return out.CloseMap(), true; }
  bool StartArray() { return out.OpenList(), true; }
  bool EndArray(unsigned) { return out.CloseList(), true; }

  api::Emitter& out;
};

}  // namespace

void WriteDump(const Layout& layout, api::SnapshotFormat format, std::ostream& out) {
  const auto emitter =
      format == api::SnapshotFormat::kJson ? api::MakeJsonEmitter(out) : api::MakeYamlEmitter(out);
  Relay relay(*emitter);
  rapidjson::Reader reader;
  emitter->OpenMap();
  for (const char* word : {"apiVersion", "v1", "items"}) emitter->String(word);
  emitter->OpenList();
  ForEachManifest(layout, [&](const Manifest& manifest) {
    rapidjson::StringStream text(manifest.json.c_str());
    if (!reader.Parse<rapidjson::kParseNumbersAsStringsFlag>(text, relay))
      throw std::logic_error("the generator made bad JSON: " + manifest.json);
  });
  emitter->CloseList();
  for (const char* word : {"kind", "List"}) emitter->String(word);
  emitter->CloseMap();
  if (!emitter->Finish().ok() || !out.flush()) throw std::runtime_error("cannot write the dump");
}

}  // namespace rebalancer::bench

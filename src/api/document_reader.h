#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rebalancer/api/snapshot_reader.h"
#include "tape.h"
#include "text_input.h"

namespace rebalancer::api {

// Turns the events of one file's JSON or YAML parser into objects. Each item of a top-level list is
// decoded and forgotten as soon as it ends, unless its kind is yet to come.
class DocumentReader {
 public:
  DocumentReader(TextInput& input, const ObjectSink& sink, SnapshotSummary& summary)
      : input_(input), sink_(sink), summary_(summary) {}

  // These return false when parsing must stop; status() then says why.
  bool Scalar(TokenType type, std::string_view text, uint32_t line) {
    const Tape::Index at = tape_.Append(type, text, line);
    if (type == TokenType::kMergeKey && !open_.empty()) open_.back().merges = true;
    return open_.size() > 2 || EndValue(at);
  }
  bool Open(TokenType type, uint32_t line);
  bool Close();

  // A fault in an object's fields does not stop the parser, since a cut-off file or a newer format,
  // which show only at the end, would explain it better.
  const Status& status() const { return status_.ok() ? field_status_ : status_; }
  bool empty() const { return documents_ == 0; }

 private:
  struct OpenContainer {
    Tape::Index at;
    bool merges = false;
  };
  struct TypeName {
    std::string_view api_version;
    std::string_view kind;
  };

  bool EndValue(Tape::Index at);
  bool EndRootEntry(Tape::Index at);
  bool EndItem(Tape::Index at);
  bool ReadValue(Tape::Index at, TypeName list);
  bool ReadList(Tape::Index at, TypeName type);
  void ReadObject(Tape::Index at, Kind kind);
  bool ReadInfo(Tape::Index at);
  bool Stop(Tape::Index at, std::string_view problem);

  TextInput& input_;
  const ObjectSink& sink_;
  SnapshotSummary& summary_;
  Tape tape_;
  std::vector<OpenContainer> open_;
  size_t documents_ = 0;
  // What the root map has said so far.
  struct Root {
    std::optional<std::string> key;  // Set while its value is being read.
    std::optional<std::string> api_version;
    std::optional<std::string> kind;
  } root_;
  Status status_;
  Status field_status_;
};

// Each feeds all of `input` to `reader`, and returns only faults of syntax.
Status ParseJson(TextInput& input, DocumentReader& reader);
Status ParseYaml(TextInput& input, DocumentReader& reader);

}  // namespace rebalancer::api

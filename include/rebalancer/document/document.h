#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rebalancer/base/status.h"
#include "rebalancer/document/value.h"

namespace rebalancer::document {

inline constexpr size_t kMaxFileBytes = size_t{8} << 20;
// Line breaks, commas and opening brackets: about the number of values.
inline constexpr size_t kMaxSeparators = 200'000;
inline constexpr size_t kMaxDepth = 64;
// What all the aliases of a file may expand to, measured in memory.
inline constexpr size_t kMaxAliasBytes = size_t{32} << 20;

// Whether messages may quote what the document says.
enum class Secrecy : uint8_t { kPublic, kSecret };

// What a parser asked for at one path.
struct Field {
  Type type = Type::kAbsent;  // kAbsent: any scalar, or a value that was never read.
  bool required = false;
  std::vector<std::string> choices;

  bool operator==(const Field&) const = default;
};

// By path, with "[]" for a list's items and "*" for a user's own keys: "rules[].labels.*".
using Schema = std::map<std::string, Field>;

struct Source;

// YAML or JSON text as a tree, with the errors and warnings that reading it has produced. YAML is
// version 1.1, as Kubernetes reads it: anchors, merge keys, and `yes` or `off` as booleans. Of two
// equal keys the last wins, with a warning.
class Document {
 public:
  // Fail on bad syntax and past the limits above. `name` stands for the text in messages.
  static Result<Document> Load(const std::string& path, Secrecy secrecy = Secrecy::kPublic);
  static Result<Document> Parse(std::string_view text, std::string name,
                                Secrecy secrecy = Secrecy::kPublic);
  // For what a server or a program answered: JSON only, of any size, and without CheckKeys.
  static Result<Document> ParseReply(std::string_view json, std::string name,
                                     Secrecy secrecy = Secrecy::kPublic);

  // The first document that is not empty; absent if there is none.
  Value Root() const;
  // All of those in a file that `---` divides.
  std::vector<Value> Roots() const;

  // InvalidArgument with every error so far, one a line and in the file's order.
  Status status() const;
  std::vector<std::string> Warnings() const;

  // From now on, adds what parsers ask for to `schema`, which must outlive the reading.
  void RecordInto(Schema& schema) const;

 private:
  explicit Document(std::shared_ptr<Source> source) : source_(std::move(source)) {}

  std::shared_ptr<Source> source_;
};

// Everything that `parser` can ask for. It runs on a stand-in in which each value claims to be
// present but reads as nullopt, and each list and mapping has one member.
Schema Describe(const std::function<void(const Value&)>& parser);

}  // namespace rebalancer::document

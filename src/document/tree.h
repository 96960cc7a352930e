#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "rebalancer/base/status.h"
#include "rebalancer/document/document.h"

namespace rebalancer::document {

struct Node {
  Type type = Type::kAbsent;
  bool truth = false;
  bool is_literal_block = false;  // Written with `|`, so its lines are the file's lines.
  int line = 1;                   // In a mapping, the line of the key.
  int64_t integer = 0;
  double number = 0;  // Set for kInt too.
  std::string key;
  std::string text;
  std::vector<Node> children;
};

struct Diagnostic {
  int line = 0;
  std::string text;

  auto operator<=>(const Diagnostic&) const = default;
};

// What a Document and all its Values share.
struct Source {
  enum class Use : uint8_t { kFile, kReply, kStandIn };

  std::string name;
  Secrecy secrecy = Secrecy::kPublic;
  Use use = Use::kFile;
  std::vector<Node> roots;
  std::deque<Node> embedded;
  std::set<Diagnostic> errors;
  std::set<Diagnostic> warnings;
  std::map<const Node*, std::set<std::string, std::less<>>> valid_keys;
  std::set<const Node*> checked;
  Schema* schema = nullptr;
};

struct Place {
  enum class Step : uint8_t { kRoot, kField, kItem, kEntry };

  std::shared_ptr<Source> source;
  std::shared_ptr<const Place> parent;
  const Node* node = nullptr;  // Null if there is no such key.
  Step step = Step::kRoot;
  std::string key;
  size_t index = 0;
};

// The documents of one text, or why it has none.
struct Parsed {
  std::vector<Node> roots;
  std::vector<Diagnostic> warnings;
  std::optional<Diagnostic> error;
};

Parsed ParseJson(std::string_view text, Secrecy secrecy);
Parsed ParseYaml(std::string_view text, Secrecy secrecy);
Parsed ParseJsonOrYaml(std::string_view text, Secrecy secrecy);

// Gives an unquoted scalar the type that YAML 1.1 gives its text.
void ResolvePlainScalar(Node& node);

// Keeps the last of equal keys.
void DropRepeatedKeys(Node& mapping, Secrecy secrecy, std::vector<Diagnostic>& warnings);

std::string TooDeepMessage();

}  // namespace rebalancer::document

#include <algorithm>
#include <sstream>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "tree.h"

namespace rebalancer::document {
namespace {

struct Extent {
  size_t bytes = 0;
  size_t depth = 0;
};

Extent ExtentOf(const Node& node) {
  Extent extent{.bytes = sizeof(Node) + node.key.size() + node.text.size()};
  for (const Node& child : node.children) {
    const Extent inner = ExtentOf(child);
    extent.bytes += inner.bytes;
    extent.depth = std::max(extent.depth, inner.depth + 1);
  }
  return extent;
}

// yaml-cpp knows no lone CR and refuses a blank line with a tab. And unless the text ends in
// mid-line, it lets an unclosed quote swallow the rest in silence: hence the final comment.
std::string PrepareForYamlCpp(std::string_view text) {
  const std::string unix_text =
      absl::StrReplaceAll({text.data(), text.size()}, {{"\r\n", "\n"}, {"\r", "\n"}});
  std::string prepared;
  for (const absl::string_view line : absl::StrSplit(absl::StripSuffix(unix_text, "\n"), '\n')) {
    if (!absl::StripAsciiWhitespace(line).empty()) prepared.append(line.data(), line.size());
    prepared += '\n';
  }
  return prepared + "#";
}

// The only way to stop yaml-cpp's parser from a handler is to throw.
struct YamlRefusal : std::runtime_error {
  YamlRefusal(int at, const std::string& message) : std::runtime_error(message), line(at) {}
  int line;
};

class YamlTreeBuilder : public YAML::EventHandler {
 public:
  YamlTreeBuilder(std::string_view text, Secrecy secrecy, Parsed& parsed)
      : text_(text), secrecy_(secrecy), parsed_(parsed) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    // Given a stray comma, yaml-cpp reports empty documents for ever.
    if (mark.pos == document_start_) throw YamlRefusal(mark.line + 1, "not valid YAML");
    document_start_ = mark.pos;
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Add({.line = mark.line + 1}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    Node node{.type = Type::kString, .line = mark.line + 1, .text = text};
    node.is_literal_block = static_cast<size_t>(mark.pos) < text_.size() && text_[mark.pos] == '|';
    if (tag == "?" || tag.ends_with(":int") || tag.ends_with(":float") || tag.ends_with(":bool")) {
      ResolvePlainScalar(node);
    }
    Add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const int line = mark.line + 1;
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw YamlRefusal(line, "an alias stands inside its own anchor");
    Node node = CopyWithinLimits(found->second, line);
    node.line = line;
    Add(std::move(node), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    Open(Type::kList, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    Open(Type::kMap, mark, anchor);
  }
  void OnSequenceEnd() override { Close(); }
  void OnMapEnd() override { Close(); }

 private:
  struct Container {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<Node> key;  // Waiting for its value.
    std::vector<Node> merged;
  };

  Node CopyWithinLimits(const Node& node, int line) {
    const Extent extent = ExtentOf(node);
    if (open_.size() + extent.depth > kMaxDepth) throw YamlRefusal(line, TooDeepMessage());
    copied_bytes_ += extent.bytes;
    if (copied_bytes_ > kMaxAliasBytes) {
      throw YamlRefusal(
          line, fmt::format("aliases expand past the limit of {} MiB", kMaxAliasBytes >> 20));
    }
    return node;
  }

  void Open(Type type, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == kMaxDepth) throw YamlRefusal(mark.line + 1, TooDeepMessage());
    open_.push_back({.node = {.type = type, .line = mark.line + 1}, .anchor = anchor});
  }

  void Close() {
    Container container = std::move(open_.back());
    open_.pop_back();
    if (container.node.type == Type::kMap) {
      DropRepeatedKeys(container.node, secrecy_, parsed_.warnings);
      Merge(container.merged, container.node);
    }
    Add(std::move(container.node), container.anchor);
  }

  // A mapping's own keys win over merged ones, and an earlier source over a later one.
  static void Merge(std::vector<Node>& sources, Node& mapping) {
    if (sources.empty()) return;
    std::set<std::string> keys;
    for (const Node& child : mapping.children) keys.insert(child.key);
    for (Node& source : sources) {
      if (source.type != Type::kMap) {
        throw YamlRefusal(source.line, "a merge key (<<) takes a mapping or a list of mappings");
      }
      for (Node& child : source.children) {
        if (keys.insert(child.key).second) mapping.children.push_back(std::move(child));
      }
    }
  }

  void Add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = CopyWithinLimits(node, node.line);
    if (open_.empty()) {
      parsed_.roots.push_back(std::move(node));
    } else if (open_.back().node.type == Type::kList) {
      open_.back().node.children.push_back(std::move(node));
    } else {
      AddToMapping(std::move(node), open_.back());
    }
  }

  static void AddToMapping(Node node, Container& mapping) {
    if (!mapping.key) {
      if (node.type == Type::kList || node.type == Type::kMap) {
        throw YamlRefusal(node.line, "a key must be plain text (is this an unrendered template?)");
      }
      mapping.key = std::move(node);
      return;
    }
    node.key = std::move(mapping.key->text);
    node.line = mapping.key->line;
    mapping.key.reset();
    if (node.key != "<<") {
      mapping.node.children.push_back(std::move(node));
    } else if (node.type == Type::kList) {
      std::ranges::move(node.children, std::back_inserter(mapping.merged));
    } else {
      mapping.merged.push_back(std::move(node));
    }
  }

  std::string_view text_;
  Secrecy secrecy_;
  Parsed& parsed_;
  std::vector<Container> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  size_t copied_bytes_ = 0;
  int document_start_ = -1;
};

// yaml-cpp's own words do not name what an editor or a web page has slipped in.
std::string CauseOf(const YAML::Exception& error, std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) return "a quote is never closed";
  // What follows a colon in its messages is a piece of the input.
  std::string cause = error.msg.substr(0, error.msg.find(':'));
  if (has("\n\t")) cause += "; indent with spaces, not tabs";
  if (has("\u00a0")) cause += "; replace the no-break spaces by plain ones";
  if (text.starts_with("```")) cause += "; remove the Markdown fence";
  return cause;
}

}  // namespace

Parsed ParseYaml(std::string_view text, Secrecy secrecy) {
  Parsed parsed;
  try {
    const std::string prepared = PrepareForYamlCpp(text);
    std::istringstream stream(prepared);
    YAML::Parser parser(stream);
    YamlTreeBuilder builder(prepared, secrecy, parsed);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YamlRefusal& refusal) {
    parsed.error = {refusal.line, refusal.what()};
  } catch (const YAML::Exception& error) {
    parsed.error = {error.mark.line + 1, "not valid YAML: " + CauseOf(error, text)};
  }
  return parsed;
}

}  // namespace rebalancer::document

#include <cstring>
#include <map>
#include <memory>

#include <fmt/format.h>
#include <yaml.h>

#include "document_reader.h"
#include "input_limits.h"

namespace rebalancer::api {
namespace {

std::string_view YamlText(const yaml_char_t* text, size_t size) {
  return {reinterpret_cast<const char*>(text), size};
}

TokenType YamlScalarType(const yaml_event_t& event, std::string_view text) {
  if (event.data.scalar.plain_implicit == 0) return TokenType::kScalar;
  if (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL") {
    return TokenType::kNull;
  }
  return text == "<<" ? TokenType::kMergeKey : TokenType::kScalar;
}

class YamlParser {
 public:
  YamlParser(TextInput& input, DocumentReader& reader) : input_(input), reader_(reader) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input(&parser_, &YamlParser::Read, this);
  }
  YamlParser(const YamlParser&) = delete;
  YamlParser& operator=(const YamlParser&) = delete;
  ~YamlParser() { yaml_parser_delete(&parser_); }

  Status Parse() {
    while (true) {
      yaml_event_t event;
      if (yaml_parser_parse(&parser_, &event) == 0) return SyntaxError();
      const std::unique_ptr<yaml_event_t, void (*)(yaml_event_t*)> owner(&event, yaml_event_delete);
      line_ = static_cast<uint32_t>(event.start_mark.line + 1);
      if (!Handle(event)) return status_;
    }
  }

 private:
  // No type means the end of a container.
  using Step = std::optional<TokenType>;
  struct Recorded {
    Step step;
    std::string text;
  };
  struct OpenAnchor {
    std::string name;
    size_t first;
    size_t depth;
  };
  // What a token costs besides its text, against the limits.
  static constexpr size_t kTokenCost = 16;

  static int Read(void* self, unsigned char* buffer, size_t size, size_t* count) {
    auto& parser = *static_cast<YamlParser*>(self);
    if (parser.chunk_.empty()) parser.chunk_ = parser.input_.Next();
    *count = parser.chunk_.copy(reinterpret_cast<char*>(buffer), size);
    parser.chunk_.remove_prefix(*count);
    return parser.input_.status().ok() ? 1 : 0;
  }

  bool Handle(const yaml_event_t& event) {
    switch (event.type) {
      case YAML_SCALAR_EVENT: {
        const std::string_view text = YamlText(event.data.scalar.value, event.data.scalar.length);
        return Begin(event.data.scalar.anchor, YamlScalarType(event, text), text);
      }
      case YAML_MAPPING_START_EVENT:
        return Begin(event.data.mapping_start.anchor, TokenType::kMap, "");
      case YAML_SEQUENCE_START_EVENT:
        return Begin(event.data.sequence_start.anchor, TokenType::kList, "");
      case YAML_MAPPING_END_EVENT:
      case YAML_SEQUENCE_END_EVENT:
        return Emit(std::nullopt, "");
      case YAML_ALIAS_EVENT:
        return Replay(reinterpret_cast<const char*>(event.data.alias.anchor));
      case YAML_DOCUMENT_END_EVENT:
        anchors_.clear();
        recorded_.clear();
        recorded_bytes_ = 0;
        return true;
      default:
        return event.type != YAML_STREAM_END_EVENT;
    }
  }

  bool Begin(const yaml_char_t* anchor, TokenType type, std::string_view text) {
    if (anchor != nullptr) {
      open_anchors_.push_back({reinterpret_cast<const char*>(anchor), recorded_.size(), depth_});
    }
    // Unused allowance does not pile up, or a bomb at the end of a large file could spend it.
    alias_allowance_ =
        std::min(alias_allowance_ + kMaxAliasGrowth * (text.size() + kTokenCost), kMaxObjectBytes);
    return Emit(type, text);
  }

  bool Emit(Step step, std::string_view text) {
    const bool opens = step >= TokenType::kMap;
    if (opens) ++depth_;
    if (!step) --depth_;
    if (!open_anchors_.empty() && !Record(step, text)) return false;
    if (!step) return reader_.Close();
    return opens ? reader_.Open(*step, line_) : reader_.Scalar(*step, text, line_);
  }

  bool Record(Step step, std::string_view text) {
    recorded_.push_back({step, std::string(text)});
    if (const OpenAnchor& anchor = open_anchors_.back(); anchor.depth == depth_) {
      anchors_[anchor.name] = {anchor.first, recorded_.size()};
      open_anchors_.pop_back();
    }
    recorded_bytes_ += text.size() + kTokenCost;
    return recorded_bytes_ <= kMaxObjectBytes || Stop("YAML anchors and aliases expand too far");
  }

  bool Replay(const std::string& name) {
    const auto anchor = anchors_.find(name);
    if (anchor == anchors_.end()) return Stop(fmt::format("alias *{} has no anchor", name));
    for (auto [at, end] = anchor->second; at < end; ++at) {
      // A copy, since emitting may record.
      const Recorded recorded = recorded_[at];
      const size_t cost = recorded.text.size() + kTokenCost;
      if (cost > alias_allowance_) return Stop("YAML anchors and aliases expand too far");
      alias_allowance_ -= cost;
      input_.CountExpansion(cost);
      if (!Emit(recorded.step, recorded.text)) return false;
    }
    return true;
  }

  bool Stop(std::string_view problem) {
    status_ = absl::InvalidArgumentError(fmt::format("line {}: {}", line_, problem));
    return false;
  }

  Status SyntaxError() const {
    const std::string place = parser_.error == YAML_READER_ERROR
                                  ? fmt::format("byte {}", parser_.problem_offset)
                                  : fmt::format("line {}", parser_.problem_mark.line + 1);
    const bool at_end = parser_.eof != 0 && parser_.unread <= 1;
    return absl::InvalidArgumentError(fmt::format("{}: bad YAML: {}{}", place,
                                                  parser_.problem ? parser_.problem : "no memory",
                                                  at_end ? "; the file may be cut off" : ""));
  }

  TextInput& input_;
  DocumentReader& reader_;
  yaml_parser_t parser_{};
  std::string_view chunk_;
  uint32_t line_ = 0;
  size_t depth_ = 0;
  std::vector<Recorded> recorded_;  // All that lies under an anchor.
  size_t recorded_bytes_ = 0;
  std::vector<OpenAnchor> open_anchors_;
  std::map<std::string, std::pair<size_t, size_t>> anchors_;  // Ranges of `recorded_`.
  size_t alias_allowance_ = kMaxObjectBytes;
  Status status_;
};

}  // namespace

Status ParseYaml(TextInput& input, DocumentReader& reader) {
  return YamlParser(input, reader).Parse();
}

}  // namespace rebalancer::api

#include "rebalancer/api/emitter.h"

#include <algorithm>
#include <array>
#include <ostream>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <yaml.h>

namespace rebalancer::api {
namespace {

// Compact, with each item of the top-level list on a line of its own, for grep and diff.
class JsonEmitter : public Emitter {
 public:
  explicit JsonEmitter(std::ostream& out) : out_(out), writer_(buffer_) {}

  void OpenMap() override {
    writer_.StartObject();
    if (depth_++ != kItemDepth) return;
    buffer_.Pop(1);
    buffer_.Put('\n');
    Drain();
    buffer_.Put('{');
  }
  void CloseMap() override {
    writer_.EndObject();
    --depth_;
  }
  void OpenList() override {
    writer_.StartArray();
    ++depth_;
  }
  void CloseList() override {
    if (depth_-- == kItemDepth) buffer_.Put('\n');
    writer_.EndArray();
  }
  void String(std::string_view text) override {
    writer_.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
  }
  void Literal(std::string_view text) override {
    writer_.RawValue(text.data(), text.size(), rapidjson::kNumberType);
  }
  Status Finish() override {
    buffer_.Put('\n');
    Drain();
    return absl::OkStatus();
  }

 private:
  static constexpr int kItemDepth = 2;

  void Drain() {
    out_.write(buffer_.GetString(), static_cast<std::streamsize>(buffer_.GetSize()));
    buffer_.Clear();
  }

  std::ostream& out_;
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_;
  int depth_ = 0;
};

// libyaml quotes what syntax demands, but not what would be read as a number, time, bool or null.
bool ReadsAsYamlString(std::string_view text) {
  constexpr std::array kWords = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
  constexpr size_t kLongestWord = 5;
  if (text.empty() || !absl::ascii_isalpha(text[0])) return false;
  return text.size() > kLongestWord || std::ranges::none_of(kWords, [&](const char* word) {
           return absl::EqualsIgnoreCase({text.data(), text.size()}, word);
         });
}

class YamlEmitter : public Emitter {
 public:
  explicit YamlEmitter(std::ostream& out) {
    yaml_emitter_initialize(&emitter_);
    yaml_emitter_set_output(&emitter_, &YamlEmitter::Write, &out);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
    Emit(yaml_stream_start_event_initialize, YAML_UTF8_ENCODING);
    Emit(yaml_document_start_event_initialize, nullptr, nullptr, nullptr, 1);
  }
  YamlEmitter(const YamlEmitter&) = delete;
  YamlEmitter& operator=(const YamlEmitter&) = delete;
  ~YamlEmitter() override { yaml_emitter_delete(&emitter_); }

  void OpenMap() override {
    Emit(yaml_mapping_start_event_initialize, nullptr, nullptr, 1, YAML_BLOCK_MAPPING_STYLE);
  }
  void CloseMap() override { Emit(yaml_mapping_end_event_initialize); }
  void OpenList() override {
    Emit(yaml_sequence_start_event_initialize, nullptr, nullptr, 1, YAML_BLOCK_SEQUENCE_STYLE);
  }
  void CloseList() override { Emit(yaml_sequence_end_event_initialize); }
  void String(std::string_view text) override {
    const bool plain = ReadsAsYamlString(text) && text.find('\n') == std::string_view::npos;
    Scalar(text, plain ? YAML_PLAIN_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
  }
  void Literal(std::string_view text) override { Scalar(text, YAML_PLAIN_SCALAR_STYLE); }
  Status Finish() override {
    Emit(yaml_document_end_event_initialize, 1);
    Emit(yaml_stream_end_event_initialize);
    if (!failed_) return absl::OkStatus();
    return absl::InvalidArgumentError("an object holds text that is not UTF-8; use -o json");
  }

 private:
  // The stream keeps its own failure, which the snapshot writer reports.
  static int Write(void* out, unsigned char* bytes, size_t size) {
    static_cast<std::ostream*>(out)->write(reinterpret_cast<const char*>(bytes),
                                           static_cast<std::streamsize>(size));
    return 1;
  }

  void Scalar(std::string_view text, yaml_scalar_style_t style) {
    Emit(yaml_scalar_event_initialize, nullptr, nullptr,
         reinterpret_cast<const yaml_char_t*>(text.data()), static_cast<int>(text.size()), 1, 1,
         style);
  }

  template <typename Initialize, typename... Arguments>
  void Emit(Initialize initialize, Arguments... arguments) {
    if (failed_) return;
    yaml_event_t event;
    failed_ = initialize(&event, arguments...) == 0 || yaml_emitter_emit(&emitter_, &event) == 0;
  }

  yaml_emitter_t emitter_{};
  bool failed_ = false;
};

}  // namespace

std::unique_ptr<Emitter> MakeJsonEmitter(std::ostream& out) {
  return std::make_unique<JsonEmitter>(out);
}

std::unique_ptr<Emitter> MakeYamlEmitter(std::ostream& out) {
  return std::make_unique<YamlEmitter>(out);
}

}  // namespace rebalancer::api

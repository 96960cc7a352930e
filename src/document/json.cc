#include <algorithm>
#include <utility>

#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include "tree.h"

namespace rebalancer::document {
namespace {

class JsonTreeBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonTreeBuilder> {
 public:
  JsonTreeBuilder(std::string_view text, Secrecy secrecy)
      : text_(text), secrecy_(secrecy), stream_(text.data(), text.size()) {}

  Parsed Build() && {
    const rapidjson::ParseResult result =
        rapidjson::Reader().Parse<rapidjson::kParseNumbersAsStringsFlag>(stream_, *this);
    if (result.Code() == rapidjson::kParseErrorTermination) {
      parsed_.error = {Line(), TooDeepMessage()};
    } else if (result.IsError()) {
      parsed_.error = {Line(), std::string("not valid JSON: ") + GetParseError_En(result.Code())};
    } else if (stream_.Tell() != text_.size()) {
      parsed_.error = {Line(), "not valid JSON: it holds a NUL character"};
    }
    return std::move(parsed_);
  }

  bool Null() { return Add(Start(Type::kAbsent)); }
  bool Bool(bool truth) { return AddPlain(truth ? "true" : "false"); }
  bool RawNumber(const char* text, rapidjson::SizeType size, bool) {
    return AddPlain({text, size});
  }
  bool String(const char* text, rapidjson::SizeType size, bool) {
    Node node = Start(Type::kString);
    node.text.assign(text, size);
    return Add(std::move(node));
  }
  bool Key(const char* text, rapidjson::SizeType size, bool) {
    key_.assign(text, size);
    return true;
  }
  bool StartObject() { return Open(Type::kMap); }
  bool StartArray() { return Open(Type::kList); }
  bool EndObject(rapidjson::SizeType) {
    DropRepeatedKeys(open_.back(), secrecy_, parsed_.warnings);
    return Close();
  }
  bool EndArray(rapidjson::SizeType) { return Close(); }

 private:
  int Line() {
    line_ += std::count(text_.begin() + counted_, text_.begin() + stream_.Tell(), '\n');
    counted_ = stream_.Tell();
    return line_;
  }

  Node Start(Type type) { return {.type = type, .line = Line(), .key = std::exchange(key_, {})}; }

  bool AddPlain(std::string_view text) {
    Node node = Start(Type::kString);
    node.text = text;
    ResolvePlainScalar(node);
    return Add(std::move(node));
  }

  bool Add(Node node) {
    (open_.empty() ? parsed_.roots : open_.back().children).push_back(std::move(node));
    return true;
  }

  bool Open(Type type) {
    open_.push_back(Start(type));
    return open_.size() <= kMaxDepth;
  }

  bool Close() {
    Node node = std::move(open_.back());
    open_.pop_back();
    return Add(std::move(node));
  }

  std::string_view text_;
  Secrecy secrecy_;
  rapidjson::MemoryStream stream_;
  size_t counted_ = 0;
  int line_ = 1;
  std::string key_;
  std::vector<Node> open_;
  Parsed parsed_;
};

}  // namespace

Parsed ParseJson(std::string_view text, Secrecy secrecy) {
  return JsonTreeBuilder(text, secrecy).Build();
}

}  // namespace rebalancer::document

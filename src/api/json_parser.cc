#include <cstring>

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include "document_reader.h"

namespace rebalancer::api {
namespace {

// RapidJSON's input stream, which ends in NULs.
class JsonStream {
 public:
  using Ch = char;

  explicit JsonStream(TextInput& input) : input_(input) { Refill(); }

  char Peek() const { return *cursor_; }
  char Take() {
    const char c = *cursor_;
    if (++cursor_ == end_) Refill();
    return c;
  }
  // Faults are placed by line instead.
  static size_t Tell() { return 0; }

  // Named by RapidJSON, but called only when it parses in place.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*c*/) {}
  static size_t PutEnd(char* /*begin*/) { return 0; }

  // Over half of what kubectl writes is indentation, and JSON has newlines nowhere else.
  void SkipBlanks() {
    for (const char* at = cursor_;;) {
      if (*at == '\n') {
        ++line_;
      } else if (*at != ' ' && *at != '\r' && *at != '\t') {
        cursor_ = at;
        return;
      }
      ++at;
      while (end_ - at > 4 && std::memcmp(at, "    ", 4) == 0) at += 4;
      if (at == end_) {
        Refill();
        at = cursor_;
      }
    }
  }

  bool ended() const { return ended_; }
  uint32_t line() const { return line_; }

 private:
  // Kept apart, so that Take is small enough to be inlined.
  [[gnu::noinline]] void Refill() {
    std::string_view chunk = input_.Next();
    ended_ = chunk.empty();
    if (ended_) chunk = {"\0", 1};
    cursor_ = chunk.data();
    end_ = cursor_ + chunk.size();
  }

  TextInput& input_;
  const char* cursor_ = nullptr;
  const char* end_ = nullptr;
  uint32_t line_ = 1;
  bool ended_ = false;
};

// Found by argument-dependent lookup, in place of RapidJSON's own.
void SkipWhitespace(JsonStream& stream) { stream.SkipBlanks(); }

struct JsonHandler : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonHandler> {
  JsonHandler(const JsonStream& source, DocumentReader& target) : stream(source), reader(target) {}

  bool Null() { return reader.Scalar(TokenType::kNull, "", stream.line()); }
  bool Bool(bool value) {
    return reader.Scalar(TokenType::kScalar, value ? "true" : "false", stream.line());
  }
  // Keys and numbers come here too.
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    return reader.Scalar(TokenType::kScalar, {text, size}, stream.line());
  }
  bool StartObject() { return reader.Open(TokenType::kMap, stream.line()); }
  bool EndObject(rapidjson::SizeType /*count*/) { return reader.Close(); }
  bool StartArray() { return reader.Open(TokenType::kList, stream.line()); }
  bool EndArray(rapidjson::SizeType /*count*/) { return reader.Close(); }

  const JsonStream& stream;
  DocumentReader& reader;
};

}  // namespace

Status ParseJson(TextInput& input, DocumentReader& reader) {
  constexpr unsigned kFlags =
      rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseNumbersAsStringsFlag;
  JsonStream stream(input);
  JsonHandler handler(stream, reader);
  rapidjson::Reader parser;
  for (stream.SkipBlanks(); !stream.ended(); stream.SkipBlanks()) {
    const rapidjson::ParseResult result = parser.Parse<kFlags>(stream, handler);
    if (result.Code() == rapidjson::kParseErrorTermination) break;
    if (!result.IsError()) continue;
    return absl::InvalidArgumentError(
        stream.ended() ? fmt::format("line {}: the file is cut off", stream.line())
                       : fmt::format("line {}: bad JSON: {}", stream.line(),
                                     rapidjson::GetParseError_En(result.Code())));
  }
  return absl::OkStatus();
}

}  // namespace rebalancer::api

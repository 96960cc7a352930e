#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rebalancer::api {

// Scalars stay text: the field decides whether "1" is a number. kMergeKey is YAML's `<<`.
enum class TokenType : uint8_t { kNull, kScalar, kMergeKey, kMap, kList };

// JSON or YAML as a flat array, each container followed by its contents; a map's keys and values
// alternate. It holds an object until its kind is known, and is then reused without allocating.
class Tape {
 public:
  using Index = uint32_t;

  Index Append(TokenType type, std::string_view text, uint32_t line) {
    tokens_.push_back(
        {static_cast<uint32_t>(text_.size()), static_cast<uint32_t>(text.size()), 1, line, type});
    text_.append(text);
    return end() - 1;
  }
  // Makes all later tokens the contents of `container`.
  void Close(Index container) { tokens_[container].span = end() - container; }
  // Replaces the merge keys of the map that was closed last. False if one names no map.
  bool ResolveMerges(Index map);
  // Drops `first`, which must have been appended in place, and all that follows.
  void Truncate(Index first) {
    text_.resize(tokens_[first].text_offset);
    tokens_.resize(first);
  }

  Index end() const { return static_cast<Index>(tokens_.size()); }
  size_t bytes() const { return tokens_.size() * sizeof(Token) + text_.size(); }
  TokenType TypeOf(Index at) const { return tokens_[at].type; }
  uint32_t LineOf(Index at) const { return tokens_[at].line; }
  std::string_view TextOf(Index at) const {
    return {text_.data() + tokens_[at].text_offset, tokens_[at].text_size};
  }
  // The first token past this value and its contents.
  Index After(Index at) const { return at + tokens_[at].span; }

  // The value under `key`, if `map` is a map and has one.
  std::optional<Index> Find(std::optional<Index> map, std::string_view key) const;
  // Empty unless that value is a scalar.
  std::string_view TextAt(std::optional<Index> map, std::string_view key) const;

 private:
  struct Token {
    uint32_t text_offset;
    uint32_t text_size;
    uint32_t span;
    uint32_t line;
    TokenType type;
  };

  std::vector<Token> tokens_;
  std::string text_;
};

}  // namespace rebalancer::api

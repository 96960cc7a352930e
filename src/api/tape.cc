#include "tape.h"

#include <unordered_set>

namespace rebalancer::api {

bool Tape::ResolveMerges(Index map) {
  // In order of precedence: the map's own entries, then those of each map that it merges.
  std::vector<Index> sources = {map};
  for (Index key = map + 1; key < After(map); key = After(After(key))) {
    if (TypeOf(key) != TokenType::kMergeKey) continue;
    const Index value = After(key);
    const Index first = TypeOf(value) == TokenType::kList ? value + 1 : value;
    for (Index source = first; source < After(value); source = After(source)) {
      if (TypeOf(source) != TokenType::kMap) return false;
      sources.push_back(source);
    }
  }
  std::vector<Token> merged;
  std::unordered_set<std::string_view> keys;
  for (const Index source : sources) {
    for (Index key = source + 1; key < After(source); key = After(After(key))) {
      if (TypeOf(key) == TokenType::kMergeKey || !keys.insert(TextOf(key)).second) continue;
      merged.insert(merged.end(), tokens_.begin() + key, tokens_.begin() + After(After(key)));
    }
  }
  tokens_.resize(map + 1);
  tokens_.insert(tokens_.end(), merged.begin(), merged.end());
  Close(map);
  return true;
}

std::optional<Tape::Index> Tape::Find(std::optional<Index> map, std::string_view key) const {
  if (!map || TypeOf(*map) != TokenType::kMap) return std::nullopt;
  for (Index at = *map + 1; at < After(*map); at = After(After(at))) {
    if (TextOf(at) == key) return After(at);
  }
  return std::nullopt;
}

std::string_view Tape::TextAt(std::optional<Index> map, std::string_view key) const {
  const std::optional<Index> value = Find(map, key);
  return value && TypeOf(*value) == TokenType::kScalar ? TextOf(*value) : "";
}

}  // namespace rebalancer::api

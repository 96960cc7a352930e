#include "tape_binder.h"

#include <bitset>
#include <charconv>

#include <absl/strings/match.h>
#include <fmt/format.h>

namespace rebalancer::api {
namespace {

// Returns false at the first fault, and builds the field's path on the way out.
class TapeBinder {
 public:
  using Index = Tape::Index;

  explicit TapeBinder(const Tape& tape) : tape_(tape) {}

  bool BindMessage(const Field& message, Index map, void* target) {
    if (tape_.TypeOf(map) != TokenType::kMap) return Expected(map, "a map");
    std::bitset<256> seen;
    for (Index key = map + 1; key < tape_.After(map); key = tape_.After(tape_.After(key))) {
      const std::string_view name = tape_.TextOf(key);
      size_t position = 0;
      const Field* field = FindField(message, name, position);
      if (field == nullptr) continue;
      const bool bound = seen[position]
                             ? Fail(key, "given twice")
                             : BindField(*field, tape_.After(key), field->MemberOf(target));
      if (!bound) return Within(fmt::format(".{}", name));
      seen[position] = true;
    }
    return true;
  }

  Status Failure() const {
    return absl::InvalidArgumentError(
        fmt::format("line {}: {}: {}", line_, path_.substr(path_.empty() ? 0 : 1), problem_));
  }

 private:
  // Counts the fields that it passes, so that `position` is unique within the message.
  static const Field* FindField(const Field& message, std::string_view name, size_t& position) {
    for (const Field& child : message.children) {
      ++position;
      if (child.name.empty()) {
        if (const Field* found = FindField(child, name, position)) return found;
      } else if (child.name == name) {
        return &child;
      }
    }
    return nullptr;
  }

  bool BindField(const Field& field, Index at, void* member) {
    const Holder* holder = field.holder;
    if (tape_.TypeOf(at) == TokenType::kNull) return true;
    if (holder == nullptr) return BindValue(field, at, member);
    if (!holder->repeated) return BindValue(field, at, holder->add(member));
    if (tape_.TypeOf(at) != TokenType::kList) return Expected(at, "a list");
    if (field.prune == nullptr) holder->reserve(member, CountValues(at));
    size_t position = 0;
    for (Index item = at + 1; item < tape_.After(at); item = tape_.After(item), ++position) {
      void* value = holder->add(member);
      if (tape_.TypeOf(item) != TokenType::kNull && !BindValue(field, item, value)) {
        return Within(fmt::format("[{}]", position));
      }
      if (field.prune != nullptr) field.prune(member);
    }
    return true;
  }

  bool BindValue(const Field& field, Index at, void* value) {
    switch (field.shape) {
      case Shape::kString:
        return Bind(at, *static_cast<std::string*>(value));
      case Shape::kBool:
        return Bind(at, *static_cast<bool*>(value));
      case Shape::kInt32:
        return BindInteger(at, *static_cast<int32_t*>(value));
      case Shape::kInt64:
        return BindInteger(at, *static_cast<int64_t*>(value));
      case Shape::kEnum:
        field.SetEnum(value, tape_.TextOf(at));
        return IsScalar(at) || Expected(at, "a string");
      case Shape::kTime:
        return Bind(at, *static_cast<Time*>(value));
      case Shape::kCountOrPercent:
        return Bind(at, *static_cast<CountOrPercent*>(value));
      case Shape::kStringMap:
      case Shape::kAnnotations:
        return BindMap(field, at, *static_cast<StringMap*>(value));
      case Shape::kResourceList:
        return BindMap(field, at, *static_cast<ResourceList*>(value));
      case Shape::kOwnsNodeName:
        return BindOwnsNodeName(at, *static_cast<bool*>(value));
      case Shape::kMessage:
        break;
    }
    return BindMessage(field, at, value);
  }

  bool Bind(Index at, std::string& value) {
    value = tape_.TextOf(at);
    return IsScalar(at) || Expected(at, "a string");
  }

  // kubectl reads YAML 1.1, which has these spellings.
  bool Bind(Index at, bool& value) {
    const std::string_view text = tape_.TextOf(at);
    const auto is = [&](const char* word) {
      return absl::EqualsIgnoreCase({text.data(), text.size()}, word);
    };
    value = is("true") || is("yes") || is("on") || is("y");
    return value || is("false") || is("no") || is("off") || is("n") ||
           Expected(at, "true or false");
  }

  template <typename Integer>
  bool BindInteger(Index at, Integer& value) {
    const std::string_view text = tape_.TextOf(at);
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error == std::errc() && end == text.end()) return true;
    return Expected(at, fmt::format("a whole number of {} bits", sizeof(Integer) * 8));
  }

  bool Bind(Index at, Time& value) {
    // Parsing is slow, and one object's times are often the same.
    if (!last_time_ || tape_.TextOf(at) != last_time_text_) {
      last_time_text_ = tape_.TextOf(at);
      last_time_ = ParseTime(last_time_text_);
    }
    if (!last_time_) return Expected(at, "a time such as 2026-03-01T12:00:00Z");
    value = ClampTime(last_time_->time_since_epoch().count());
    return true;
  }

  bool Bind(Index at, CountOrPercent& value) {
    const std::optional<CountOrPercent> percent = ParsePercent(tape_.TextOf(at));
    if (percent) value = *percent;
    return percent || BindInteger(at, value.value) || Expected(at, "a count or a percentage");
  }

  bool Bind(Index at, Quantity& value) {
    const std::optional<Quantity> quantity = ParseQuantity(tape_.TextOf(at));
    if (quantity) value = *quantity;
    return quantity || Expected(at, "a quantity such as 500m or 2Gi");
  }

  template <typename Map>
  bool BindMap(const Field& field, Index at, Map& map) {
    if (tape_.TypeOf(at) != TokenType::kMap) return Expected(at, "a map");
    const bool filtered = field.shape == Shape::kAnnotations;
    if (!filtered) map.reserve(CountValues(at) / 2);
    for (Index key = at + 1; key < tape_.After(at); key = tape_.After(tape_.After(key))) {
      const std::string_view name = tape_.TextOf(key);
      if (filtered && !IsKeptAnnotation(name)) continue;
      auto& entry = map.emplace_back();
      entry.first = name;
      const Index value = tape_.After(key);
      if (tape_.TypeOf(value) != TokenType::kNull && !Bind(value, entry.second)) {
        return Within(fmt::format("[{:?}]", name));
      }
    }
    std::ranges::sort(map);
    const auto repeat = std::ranges::adjacent_find(map, {}, &Map::value_type::first);
    return repeat == map.end() || Fail(at, fmt::format("{:?} is given twice", repeat->first));
  }

  bool BindOwnsNodeName(Index list, bool& owns) {
    if (tape_.TypeOf(list) != TokenType::kList) return Expected(list, "a list");
    for (Index entry = list + 1; entry < tape_.After(list); entry = tape_.After(entry)) {
      if (tape_.Find(tape_.Find(tape_.Find(entry, "fieldsV1"), "f:spec"), "f:nodeName"))
        owns = true;
    }
    return true;
  }

  size_t CountValues(Index container) const {
    size_t count = 0;
    for (Index at = container + 1; at < tape_.After(container); at = tape_.After(at)) ++count;
    return count;
  }

  bool IsScalar(Index at) const { return tape_.TypeOf(at) < TokenType::kMap; }

  bool Expected(Index at, std::string_view what) {
    constexpr size_t kLongestQuote = 60;
    std::string found = tape_.TypeOf(at) == TokenType::kMap ? "a map" : "a list";
    if (IsScalar(at)) found = fmt::format("{:?}", tape_.TextOf(at).substr(0, kLongestQuote));
    return Fail(at, fmt::format("expected {}, got {}", what, found));
  }

  bool Fail(Index at, std::string problem) {
    line_ = tape_.LineOf(at);
    problem_ = std::move(problem);
    return false;
  }

  bool Within(const std::string& step) {
    path_.insert(0, step);
    return false;
  }

  const Tape& tape_;
  std::string_view last_time_text_;
  std::optional<Time> last_time_;
  uint32_t line_ = 0;
  std::string path_;
  std::string problem_;
};

}  // namespace

Status BindTape(const Field& table, const Tape& tape, Tape::Index at, void* target) {
  TapeBinder binder(tape);
  return binder.BindMessage(table, at, target) ? absl::OkStatus() : binder.Failure();
}

}  // namespace rebalancer::api

#include <fmt/format.h>

#include "place.h"
#include "rebalancer/document/nearest_name.h"
#include "rebalancer/document/value.h"

namespace rebalancer::document {
namespace {

struct KeyCheck {
  UnknownKeys treatment;
  const std::vector<std::string_view>& vital;

  void Report(const Value& unknown, std::string_view key,
              const std::vector<std::string_view>& valid) const {
    constexpr size_t kMaxListedKeys = 12;
    const std::optional<std::string_view> nearest_vital = NearestName(key, vital);
    std::string message = "unknown key";
    if (const auto nearest = NearestName(key, valid)) {
      message += fmt::format("; did you mean {}?", Quote(*nearest));
    } else if (nearest_vital) {
      message += fmt::format("; {} belongs elsewhere, so check the indentation", *nearest_vital);
    } else if (!valid.empty() && valid.size() <= kMaxListedKeys) {
      message += fmt::format("; valid keys are {}", fmt::join(valid, ", "));
    }
    if (treatment == UnknownKeys::kRefuse || nearest_vital) {
      unknown.Error(message);
    } else if (treatment == UnknownKeys::kWarn) {
      unknown.Warn(message);
    }
  }

  void Visit(const PlacePtr& place) const {
    const Node& node = *place->node;
    Source& source = *place->source;
    if (!source.checked.insert(&node).second) return;
    if (node.type == Type::kList) {
      for (size_t i = 0; i < node.children.size(); ++i) {
        Visit(ItemPlace(place, i, &node.children[i]));
      }
      return;
    }
    const auto valid = source.valid_keys.find(&node);
    if (valid == source.valid_keys.end()) return;
    for (const Node& child : node.children) {
      const PlacePtr member = MemberPlace(place, Place::Step::kField, child.key, &child);
      if (valid->second.contains(child.key)) {
        Visit(member);
      } else {
        Report(Value(member), child.key, {valid->second.begin(), valid->second.end()});
      }
    }
  }
};

}  // namespace

void Value::CheckKeys(UnknownKeys treatment, const std::vector<std::string_view>& vital) const {
  if (type() == Type::kAbsent || place_->source->use != Source::Use::kFile) return;
  if (type() != Type::kList && type() != Type::kMap) Entries();  // Reports the wrong type.
  // A parser that asked for no key accepts none.
  if (type() == Type::kMap) place_->source->valid_keys.try_emplace(place_->node);
  KeyCheck{treatment, vital}.Visit(place_);
}

}  // namespace rebalancer::document

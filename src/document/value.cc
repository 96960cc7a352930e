#include "rebalancer/document/value.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "place.h"
#include "rebalancer/document/nearest_name.h"

namespace rebalancer::document {
namespace {

constexpr std::string_view kTypeNames[] = {
    "nothing", "true or false", "a whole number", "a number", "a string", "a list", "a mapping"};

std::string_view NameOf(Type type) { return kTypeNames[static_cast<int>(type)]; }

bool IsScalar(Type type) { return type != Type::kList && type != Type::kMap; }

bool IsStandIn(const Place& place) { return place.source->use == Source::Use::kStandIn; }

std::string Found(const Place& place) {
  const Node& node = *place.node;
  if (!IsScalar(node.type) || place.source->secrecy == Secrecy::kSecret) {
    return std::string(node.type == Type::kBool ? "a boolean" : NameOf(node.type));
  }
  return node.type == Type::kString ? "the string " + Quote(node.text) : node.text.substr(0, 40);
}

void Mismatch(const PlacePtr& place, std::string_view expected, std::string_view hint = "") {
  Value(place).Error(fmt::format("expected {}, found {}{}", expected, Found(*place), hint));
}

bool Satisfies(const Node& node, Type wanted) {
  constexpr double kLargestExactDouble = 9007199254740992.0;
  if (wanted == Type::kDouble && node.type == Type::kInt) return true;
  if (wanted == Type::kInt && node.type == Type::kDouble) {
    return node.number == std::trunc(node.number) && std::abs(node.number) <= kLargestExactDouble;
  }
  return node.type == wanted;
}

std::string_view QuotingHint(const Node& node, Type wanted) {
  if (wanted == Type::kString && IsScalar(node.type)) return "; put it in quotes";
  if (node.type != Type::kString) return "";
  Node unquoted = node;
  ResolvePlainScalar(unquoted);
  return Satisfies(unquoted, wanted) ? "; remove the quotes" : "";
}

// The node, if it is there and of this type.
const Node* Expect(const PlacePtr& place, Type wanted, std::string_view expected = "") {
  if (Field* field = RecordedField(*place)) field->type = wanted;
  const Node* node = place->node;
  if (node == nullptr || node->type == Type::kAbsent) return nullptr;
  if (Satisfies(*node, wanted)) return node;
  if (expected.empty()) {
    Mismatch(place, NameOf(wanted), QuotingHint(*node, wanted));
  } else {
    Mismatch(place, expected);
  }
  return nullptr;
}

template <typename Number>
std::optional<Number> InRange(const PlacePtr& place, Number number, Number min, Number max) {
  if (number >= min && number <= max) return number;
  Mismatch(place, max == std::numeric_limits<Number>::max()
                      ? fmt::format("at least {}", min)
                      : fmt::format("a number from {} to {}", min, max));
  return std::nullopt;
}

void AllowKey(const Place& mapping, std::string_view key) {
  Source& source = *mapping.source;
  if (source.use == Source::Use::kFile) source.valid_keys[mapping.node].emplace(key);
}

void Relocate(Node& node, const auto& line_in_file) {
  node.line = line_in_file(node.line);
  for (Node& child : node.children) Relocate(child, line_in_file);
}

}  // namespace

Value Value::operator[](std::string_view key) const {
  const Node* member = nullptr;
  if (const Node* mapping = Expect(place_, Type::kMap)) {
    AllowKey(*place_, key);
    const auto found = std::ranges::find(mapping->children, key, &Node::key);
    if (found != mapping->children.end()) member = &*found;
  }
  PlacePtr place = MemberPlace(place_, Place::Step::kField, key, member);
  RecordedField(*place);
  return Value(std::move(place));
}

Value Value::Required() const {
  if (Field* field = RecordedField(*place_)) field->required = true;
  const bool parent_was_refused = place_->step == Place::Step::kField &&
                                  Value(place_->parent).IsPresent() &&
                                  Value(place_->parent).type() != Type::kMap;
  if (!IsPresent() && !parent_was_refused) Error("a value is required");
  return *this;
}

bool Value::IsPresent() const { return type() != Type::kAbsent || IsStandIn(*place_); }

Type Value::type() const { return place_->node == nullptr ? Type::kAbsent : place_->node->type; }

std::optional<std::string> Value::String() const {
  const Node* node = Expect(place_, Type::kString);
  return node == nullptr ? std::nullopt : std::optional(node->text);
}

std::optional<std::string> Value::ScalarText() const {
  RecordedField(*place_);
  if (type() == Type::kAbsent) return std::nullopt;
  if (IsScalar(type())) return place_->node->text;
  Mismatch(place_, "a string or a number");
  return std::nullopt;
}

std::optional<bool> Value::Bool() const {
  const Node* node = Expect(place_, Type::kBool);
  return node == nullptr ? std::nullopt : std::optional(node->truth);
}

std::optional<int64_t> Value::Int(int64_t min, int64_t max) const {
  const Node* node = Expect(place_, Type::kInt);
  if (node == nullptr) return std::nullopt;
  const bool exact = node->type == Type::kInt;
  return InRange(place_, exact ? node->integer : static_cast<int64_t>(node->number), min, max);
}

std::optional<double> Value::Double(double min, double max) const {
  const Node* node = Expect(place_, Type::kDouble);
  return node == nullptr ? std::nullopt : InRange(place_, node->number, min, max);
}

std::optional<Duration> Value::Duration() const {
  constexpr std::string_view kExpected = "a duration such as 90s or 1h30m";
  const Node* node = Expect(place_, Type::kString, kExpected);
  if (node == nullptr) return std::nullopt;
  const auto duration = ParseDuration(node->text);
  if (duration && duration->count() >= 0) return duration;
  Mismatch(place_, kExpected);
  return std::nullopt;
}

std::optional<Time> Value::Timestamp() const {
  constexpr std::string_view kExpected = "a time such as 2026-03-01T12:00:00Z";
  const Node* node = Expect(place_, Type::kString, kExpected);
  if (node == nullptr) return std::nullopt;
  const auto time = ParseTime(node->text);
  if (!time) Mismatch(place_, kExpected);
  return time;
}

std::optional<size_t> Value::OneOf(const std::vector<std::string_view>& names) const {
  if (Field* field = RecordedField(*place_)) field->choices = {names.begin(), names.end()};
  const std::string expected = fmt::format("one of {}", fmt::join(names, ", "));
  const Node* node = Expect(place_, Type::kString, expected);
  if (node == nullptr) return std::nullopt;
  const auto found = std::ranges::find(names, node->text);
  if (found != names.end()) return found - names.begin();
  if (const auto nearest = NearestName(node->text, names)) {
    Mismatch(place_, "a known name", fmt::format("; did you mean {}?", Quote(*nearest)));
  } else {
    Mismatch(place_, expected);
  }
  return std::nullopt;
}

std::vector<Value> Value::Items() const {
  std::vector<Value> items;
  if (const Node* list = Expect(place_, Type::kList)) {
    for (const Node& item : list->children) {
      items.emplace_back(ItemPlace(place_, items.size(), &item));
    }
  }
  if (IsStandIn(*place_)) items.emplace_back(ItemPlace(place_, 0, nullptr));
  return items;
}

std::vector<std::string> Value::Strings() const {
  std::vector<std::string> strings;
  for (const Value& item : Items()) {
    // Dropping an empty item could turn "only these namespaces" into "all of them".
    if (!item.IsPresent()) item.Error("expected a string, found nothing");
    if (auto text = item.String()) strings.push_back(*std::move(text));
  }
  return strings;
}

std::vector<std::pair<std::string, Value>> Value::Entries() const {
  std::vector<std::pair<std::string, Value>> entries;
  const auto add = [&](const std::string& key, const Node* node) {
    entries.emplace_back(key, Value(MemberPlace(place_, Place::Step::kEntry, key, node)));
  };
  if (const Node* mapping = Expect(place_, Type::kMap)) {
    for (const Node& child : mapping->children) {
      AllowKey(*place_, child.key);
      if (child.type != Type::kAbsent) add(child.key, &child);
    }
  }
  if (IsStandIn(*place_)) add("*", nullptr);
  return entries;
}

std::vector<std::pair<std::string, std::string>> Value::StringMap() const {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const auto& [key, value] : Entries()) {
    if (auto text = value.String()) pairs.emplace_back(key, *std::move(text));
  }
  if (type() != Type::kMap) return pairs;
  // As in Kubernetes, a label with no value is the empty string; dropping it would widen a
  // selector.
  for (const Node& child : place_->node->children) {
    if (child.type == Type::kAbsent) pairs.emplace_back(child.key, "");
  }
  return pairs;
}

Value Value::Embedded() const {
  Source& source = *place_->source;
  const Node* root = nullptr;
  if (const Node* outer = Expect(place_, Type::kString)) {
    const auto line_in_file = [&](int line) {
      return outer->line + (outer->is_literal_block ? line : 0);
    };
    const auto add = [&](std::set<Diagnostic>& diagnostics, const Diagnostic& inner) {
      const int line = line_in_file(inner.line);
      diagnostics.insert({line, fmt::format("{}:{}: {}", source.name, line, inner.text)});
    };
    Parsed parsed = ParseJsonOrYaml(outer->text, source.secrecy);
    for (const Diagnostic& warning : parsed.warnings) add(source.warnings, warning);
    std::erase_if(parsed.roots, [](const Node& node) { return node.type == Type::kAbsent; });
    if (parsed.error) {
      add(source.errors, *parsed.error);
    } else if (!parsed.roots.empty()) {
      Relocate(parsed.roots.front(), line_in_file);
      root = &source.embedded.emplace_back(std::move(parsed.roots.front()));
    }
  }
  return Value(std::make_shared<Place>(Place{place_->source, place_, root}));
}

void Value::Error(std::string_view message) const {
  place_->source->errors.insert({LineOf(*place_), fmt::format("{}: {}", Where(), message)});
}

void Value::Warn(std::string_view message) const {
  place_->source->warnings.insert({LineOf(*place_), fmt::format("{}: {}", Where(), message)});
}

std::string Value::Where() const {
  const std::string path = PathOf(*place_);
  return fmt::format("{}:{}{}{}", place_->source->name, LineOf(*place_), path.empty() ? "" : ": ",
                     path);
}

}  // namespace rebalancer::document

#include "place.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "rebalancer/document/nearest_name.h"

namespace rebalancer::document {
namespace {

std::string JoinPath(const std::string& parent, const std::string& key) {
  const bool plain =
      !key.empty() && key.size() < 100 && std::ranges::all_of(key, absl::ascii_isgraph);
  return parent + (parent.empty() ? "" : ".") + (plain ? key : Quote(key));
}

std::string SchemaPathOf(const Place& place) {
  if (place.step == Place::Step::kRoot) return "";
  const std::string parent = SchemaPathOf(*place.parent);
  if (place.step == Place::Step::kItem) return parent + "[]";
  return JoinPath(parent, place.step == Place::Step::kEntry ? "*" : place.key);
}

}  // namespace

PlacePtr MemberPlace(const PlacePtr& mapping, Place::Step step, std::string_view key,
                     const Node* node) {
  return std::make_shared<Place>(Place{mapping->source, mapping, node, step, std::string(key)});
}

PlacePtr ItemPlace(const PlacePtr& list, size_t index, const Node* node) {
  return std::make_shared<Place>(Place{list->source, list, node, Place::Step::kItem, {}, index});
}

std::string PathOf(const Place& place) {
  if (place.step == Place::Step::kRoot) return "";
  const std::string parent = PathOf(*place.parent);
  if (place.step == Place::Step::kItem) return fmt::format("{}[{}]", parent, place.index);
  return JoinPath(parent, place.key);
}

int LineOf(const Place& place) {
  if (place.node != nullptr) return place.node->line;
  return place.parent ? LineOf(*place.parent) : 1;
}

Field* RecordedField(const Place& place) {
  Schema* schema = place.source->schema;
  if (schema == nullptr || place.step == Place::Step::kRoot) return nullptr;
  return &(*schema)[SchemaPathOf(place)];
}

}  // namespace rebalancer::document

#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "tree.h"

namespace rebalancer::document {

using PlacePtr = std::shared_ptr<const Place>;

PlacePtr MemberPlace(const PlacePtr& mapping, Place::Step step, std::string_view key,
                     const Node* node);
PlacePtr ItemPlace(const PlacePtr& list, size_t index, const Node* node);

// "profiles[0].name".
std::string PathOf(const Place& place);
// Its own line, or that of the nearest ancestor that exists.
int LineOf(const Place& place);

// The schema's entry for this place, or null if nothing is being recorded.
Field* RecordedField(const Place& place);

}  // namespace rebalancer::document

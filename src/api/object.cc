#include "rebalancer/api/object.h"

namespace rebalancer::api {

const ObjectMeta& MetadataOf(const Object& object) {
  return std::visit([](const auto& typed) -> const ObjectMeta& { return typed.metadata; }, object);
}

}  // namespace rebalancer::api

#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace rebalancer::e2e {

using Json = nlohmann::json;

// The value at a JSON pointer such as "/spec/nodeName". Kubernetes leaves out empty fields.
template <typename T = std::string>
T Field(const Json& object, const std::string& pointer, const T& fallback = T()) {
  const Json::json_pointer path(pointer);
  return object.contains(path) && !object[path].is_null() ? object[path].get<T>() : fallback;
}

}  // namespace rebalancer::e2e

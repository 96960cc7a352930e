#pragma once

#include <set>
#include <utility>

#include "rebalancer/cluster/shared.h"

namespace rebalancer::cluster {

// Keeps one copy of each value, so that equal values have equal addresses.
template <typename T>
class Pool {
 public:
  template <typename Value>
  const Shared<T>& Intern(Value&& value) {
    // Lists arrive in name order, so a pod mostly repeats the one before it.
    if (last_ != nullptr && *last_ == value) return last_;
    auto place = values_.lower_bound(value);
    if (place == values_.end() || **place != value) {
      place = values_.insert(place, Shared<T>(std::forward<Value>(value)));
    }
    return last_ = *place;
  }

  // Frees the values that nothing else holds.
  void Sweep() {
    last_ = nullptr;
    std::erase_if(values_, [](const Shared<T>& value) { return value.IsOnlyUser(); });
  }

 private:
  struct ByValue {
    using is_transparent = void;
    bool operator()(const Shared<T>& a, const Shared<T>& b) const { return *a < *b; }
    bool operator()(const Shared<T>& a, const T& b) const { return *a < b; }
  };

  std::set<Shared<T>, ByValue> values_;
  Shared<T> last_;
};

}  // namespace rebalancer::cluster

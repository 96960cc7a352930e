#pragma once

#include <memory>
#include <set>
#include <utility>

namespace rebalancer::cluster {

// An immutable value of which a Pool keeps one copy, so that equal values have equal addresses.
template <typename T>
using Shared = std::shared_ptr<const T>;

template <typename T>
class Pool {
 public:
  template <typename Value>
  const Shared<T>& Intern(Value&& value) {
    // Lists arrive in name order, so a pod mostly repeats the one before it.
    if (last_ != nullptr && *last_ == value) return last_;
    auto place = values_.lower_bound(value);
    if (place == values_.end() || **place != value) {
      place = values_.insert(place, std::make_shared<const T>(std::forward<Value>(value)));
    }
    return last_ = *place;
  }

  // Frees the values that nothing else holds.
  void Sweep() {
    last_.reset();
    std::erase_if(values_, [](const Shared<T>& value) { return value.use_count() == 1; });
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

#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace rebalancer::e2e {

// Uses the generator's raw numbers, which unlike the standard distributions are the same
// everywhere.
class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  int Between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }
  bool Percent(int chance) { return Between(1, 100) <= chance; }

  template <typename Range>
  auto Among(const Range& choices) {
    return *std::next(std::begin(choices), Between(0, static_cast<int>(std::size(choices)) - 1));
  }
  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return Among(choices);
  }

 private:
  std::mt19937 random_;
};

}  // namespace rebalancer::e2e

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace rebalancer::cluster {

// An immutable value with a reference count. It is one word where std::shared_ptr is two, which
// with eight of them for each pod is a tenth of our memory. It compares by address.
template <typename T>
class Shared {
 public:
  Shared() = default;
  Shared(std::nullptr_t) {}
  explicit Shared(T value) : counted_(new Counted{std::move(value)}) {}
  Shared(const Shared& other) : counted_(other.counted_) {
    if (counted_ != nullptr) ++counted_->users;
  }
  Shared(Shared&& other) noexcept : counted_(std::exchange(other.counted_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(counted_, other.counted_);
    return *this;
  }
  ~Shared() {
    if (counted_ != nullptr) Release(counted_);
  }

  const T* get() const { return counted_ != nullptr ? &counted_->value : nullptr; }
  const T& operator*() const { return counted_->value; }
  const T* operator->() const { return &counted_->value; }
  explicit operator bool() const { return counted_ != nullptr; }
  bool IsOnlyUser() const { return counted_->users == 1; }

  auto operator<=>(const Shared&) const = default;

 private:
  struct Counted {
    const T value;
    std::atomic<uint32_t> users = 1;
  };

  // Inlined, it would copy T's destructor into every user.
  [[gnu::noinline]] static void Release(Counted* counted) {
    if (--counted->users == 0) delete counted;
  }

  Counted* counted_ = nullptr;
};

}  // namespace rebalancer::cluster

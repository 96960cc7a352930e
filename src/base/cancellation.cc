#include "rebalancer/base/cancellation.h"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>

namespace rebalancer {

struct Cancellation::State {
  std::stop_source source;
  std::shared_ptr<State> parent;  // Keeps a chain of children connected.
  std::optional<std::stop_callback<std::function<void()>>> on_parent_cancelled;
};

Cancellation::Cancellation() : state_(std::make_shared<State>()) {}

Cancellation Cancellation::Child() const {
  Cancellation child;
  child.state_->parent = state_;
  child.state_->on_parent_cancelled.emplace(
      state_->source.get_token(),
      [source = child.state_->source]() mutable { source.request_stop(); });
  return child;
}

void Cancellation::Cancel() const { state_->source.request_stop(); }

bool Cancellation::IsCancelled() const { return state_->source.stop_requested(); }

bool Cancellation::SleepFor(Duration duration) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, state_->source.get_token(), duration,
                                         [] { return false; });
  return !IsCancelled();
}

}  // namespace rebalancer

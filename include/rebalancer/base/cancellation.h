#pragma once

#include <memory>

#include "rebalancer/base/time.h"

namespace rebalancer {

// Tells blocking work to stop. Copies share one state, and any thread may use them; a signal
// handler may not.
class Cancellation {
 public:
  Cancellation();

  // A token that ends with this one, and that can also be cancelled on its own.
  Cancellation Child() const;

  void Cancel() const;
  bool IsCancelled() const;

  // Returns false, at once, if cancelled before or during the sleep.
  bool SleepFor(Duration duration) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace rebalancer

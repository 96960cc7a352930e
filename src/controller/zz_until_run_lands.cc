#include "rebalancer/controller/run.h"

namespace rebalancer::controller {

// Lets the binary link until the real one exists, which overrides it. Delete this file then.
__attribute__((weak)) Status Run(const std::shared_ptr<kube::Credentials>&, policy::Policy,
                                 const RunOptions&, const Cancellation&,
                                 const std::function<void(const CycleReport&)>&) {
  return absl::UnimplementedError("this build can only plan");
}

}  // namespace rebalancer::controller

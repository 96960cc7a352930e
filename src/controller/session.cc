#include "session.h"

namespace rebalancer::controller {

Status Session::Recollect() {
  ASSIGN_OR_RETURN(const std::optional<StoredMemory> stored, memory_store.Read(client));
  if (!stored) return absl::OkStatus();
  paused = stored->paused;
  if (memory != stored_memory) return absl::OkStatus();
  ASSIGN_OR_RETURN(stored_memory, Recall(stored->text));
  memory = stored_memory;
  return absl::OkStatus();
}

Status Session::Remember(kube::ApiClient& through) {
  memory.Forget(Now());
  if (memory == stored_memory) return absl::OkStatus();
  ASSIGN_OR_RETURN(const bool written, memory_store.Write(through, FormatMemory(memory)));
  if (written) stored_memory = memory;
  return absl::OkStatus();
}

}  // namespace rebalancer::controller

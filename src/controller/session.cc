#include "session.h"

#include <utility>

#include "rebalancer/controller/pause.h"

namespace rebalancer::controller {
namespace {

template <typename Notes>
void AdoptNews(const Notes& before, const Notes& after, Notes& ours) {
  for (const auto& [key, note] : after) {
    const auto known = before.find(key);
    if (known == before.end() || known->second != note) ours.insert_or_assign(key, note);
  }
}

}  // namespace

Status Session::Recollect() {
  ASSIGN_OR_RETURN(StoredMemory stored, memory_store.Read(client));
  const Result<bool> annotated = IsPaused(client);
  pause_is_unreadable = absl::IsPermissionDenied(annotated.status());
  if (!pause_is_unreadable) RETURN_IF_ERROR(annotated.status());
  paused = annotated.value_or(false) || !stored.paused_in.empty();
  others_memory = std::move(stored.of_others);
  if (!stored.own) return absl::OkStatus();
  Memory& found = *stored.own;
  if (memory == stored_memory) {
    memory = found;
  } else {
    // Another copy may have had the Lease since we last wrote.
    AdoptNews(stored_memory.workloads, found.workloads, memory.workloads);
    AdoptNews(stored_memory.schedulers, found.schedulers, memory.schedulers);
    AdoptNews(stored_memory.open_moves, found.open_moves, memory.open_moves);
  }
  stored_memory = std::move(found);
  return absl::OkStatus();
}

Status Session::Remember(kube::ApiClient& through) {
  memory.Forget(Now());
  if (memory == stored_memory) return absl::OkStatus();
  ASSIGN_OR_RETURN(const bool written, memory_store.Write(through, memory));
  if (written) stored_memory = memory;
  return absl::OkStatus();
}

}  // namespace rebalancer::controller

#pragma once

#include <optional>
#include <set>
#include <string>

#include "rebalancer/controller/memory.h"
#include "rebalancer/kube/api_client.h"

namespace rebalancer::controller {

struct StoredMemory {
  std::optional<Memory> own;        // Unset where we may not read it.
  Memory of_others;                 // What copies that keep theirs in other namespaces remember.
  std::set<std::string> paused_in;  // The namespaces whose ConfigMap says `paused`.
};

// The ConfigMaps rebalancer-state. We write the key state.json of one, and read the others too.
class MemoryStore {
 public:
  // With a namespace, that one is ours and kube-system's is the other. Without, we look in all.
  explicit MemoryStore(std::optional<std::string> ns) : home_(std::move(ns)) {}

  // A missing ConfigMap reads as empty. A damaged or later format in ours is an error.
  Result<StoredMemory> Read(kube::ApiClient& client);

  // After a Read. Aborted if it has changed since. False, after one warning, where we may not write
  // it.
  Result<bool> Write(kube::ApiClient& client, const Memory& memory);

  // Takes the key `paused` out of them all.
  Status ClearPauses(kube::ApiClient& client);

 private:
  Status Locate(kube::ApiClient& client);

  std::optional<std::string> home_;
  std::set<std::string> namespaces_;  // Empty until they are located.
  std::string version_;  // The resourceVersion of ours, as last seen. Empty if there was none.
  bool warned_ = false;
};

// ParseMemory, with an error that says how to recover.
Result<Memory> Recall(std::string_view text);

}  // namespace rebalancer::controller

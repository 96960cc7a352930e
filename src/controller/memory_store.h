#pragma once

#include <optional>
#include <string>

#include "rebalancer/controller/memory.h"
#include "rebalancer/kube/api_client.h"

namespace rebalancer::controller {

struct StoredMemory {
  std::string text;
  bool paused = false;
};

// The ConfigMap rebalancer-state. We write only its key state.json; `paused` is the operator's.
class MemoryStore {
 public:
  explicit MemoryStore(std::string ns) : ns_(std::move(ns)) {}

  // Unset, after one warning, where we may not read it. A missing ConfigMap reads as empty.
  Result<std::optional<StoredMemory>> Read(kube::ApiClient& client);
  // False, after one warning, where we may not write it.
  Result<bool> Write(kube::ApiClient& client, const std::string& text);

 private:
  std::string Name() const;

  std::string ns_;
  bool warned_ = false;
};

// ParseMemory, with an error that says how to recover.
Result<Memory> Recall(std::string_view text);

}  // namespace rebalancer::controller

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "rebalancer/kube/http.h"

namespace rebalancer::kube {

struct EvictionRequest {
  std::string ns;
  std::string name;
  std::string uid;  // Required: a StatefulSet's next pod has the same name.
  std::optional<std::chrono::seconds> grace_period;
  NameValues annotations;
  bool dry_run = false;
};

// After kAccepted and kEvacuationStarted the pod will go, and after kDeniedByWebhook and kUnknown
// it may.
enum class EvictionOutcome : uint8_t {
  kAccepted,
  kEvacuationStarted,  // A webhook, such as KubeVirt's or Strimzi's, refused but moves the pod
                       // itself.
  kBudgetSpent,
  kBudgetNotSynced,  // May last for ever, so bound the retries.
  kThrottled,
  kGone,
  kUidConflict,  // Another pod has the name now.
  kConflict,     // The server kept losing a race to update the budget or the pod.
  kForbidden,    // Also when our credentials were refused.
  kSeveralBudgets,
  kDeniedByWebhook,     // Which can do anything on the side.
  kRefusedByAdmission,  // By an admission policy, or because a webhook is down.
  kInvalid,             // Any other refusal.
  kNotSent,
  kUnknown,  // Sent, but no answer or a server fault. Look at the pod before anything else.
};

// "budget-spent".
std::string_view NameOf(EvictionOutcome outcome);

struct EvictionResult {
  EvictionOutcome outcome = EvictionOutcome::kUnknown;
  std::string message;  // The server's, or why there was no answer.
  std::optional<std::chrono::seconds> retry_after;
};

std::string EvictionBody(const EvictionRequest& request);
EvictionResult ClassifyEviction(const Result<HttpResponse>& answer);

}  // namespace rebalancer::kube

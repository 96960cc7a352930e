#include "rebalancer/kube/eviction.h"

#include <algorithm>

#include "rebalancer/base/json_writer.h"
#include "refusal.h"

namespace rebalancer::kube {
namespace {

constexpr std::string_view kEvictionOutcomeNames[] = {
    "accepted",          "evacuation-started", "budget-spent",
    "budget-not-synced", "throttled",          "gone",
    "uid-conflict",      "conflict",           "forbidden",
    "several-budgets",   "denied-by-webhook",  "refused-by-admission",
    "invalid",           "not-sent",           "unknown"};
static_assert(std::size(kEvictionOutcomeNames) ==
              static_cast<size_t>(EvictionOutcome::kUnknown) + 1);

EvictionOutcome OutcomeOfRefusal(const api::ServerStatus& refusal) {
  using enum EvictionOutcome;
  const auto says = [&](std::string_view words) {
    return refusal.message.find(words) != std::string::npos;
  };
  // Admission can answer with any code, so its wording is checked first.
  if (refusal.code == 429 && says("Eviction triggered evacuation")) return kEvacuationStarted;
  if (says("admission webhook \""))
    return says("will be rolled") ? kEvacuationStarted : kDeniedByWebhook;
  if (says("failed calling webhook \"") || says("ValidatingAdmissionPolicy '"))
    return kRefusedByAdmission;
  switch (refusal.code) {
    case 401:
    case 403:
      return kForbidden;
    case 404:  // A proxy's 404 says nothing about the pod.
      return refusal.reason == "NotFound" ? kGone : kInvalid;
    case 408:
      return kUnknown;
    case 409:
      return says("UID") ? kUidConflict : kConflict;
    case 429:
      if (std::ranges::count(refusal.causes, "DisruptionBudget", &api::StatusCause::reason) == 0) {
        return kThrottled;
      }
      return refusal.retry_after_seconds > 0 ? kBudgetNotSynced : kBudgetSpent;
    case 500:
      return says("more than one PodDisruptionBudget") ? kSeveralBudgets : kUnknown;
    default:
      return refusal.code >= 400 && refusal.code < 499 ? kInvalid : kUnknown;
  }
}

}  // namespace

std::string_view NameOf(EvictionOutcome outcome) {
  return kEvictionOutcomeNames[static_cast<size_t>(outcome)];
}

std::string EvictionBody(const EvictionRequest& request) {
  JsonWriter json;
  json.BeginObject().Field("apiVersion", "policy/v1").Field("kind", "Eviction");
  json.BeginObject("metadata").Field("namespace", request.ns).Field("name", request.name);
  if (!request.annotations.empty()) json.MapField("annotations", request.annotations);
  json.End().BeginObject("deleteOptions");
  json.BeginObject("preconditions").Field("uid", request.uid).End();
  if (request.grace_period) json.Field("gracePeriodSeconds", request.grace_period->count());
  return json.End().End().Text();
}

EvictionResult ClassifyEviction(const Result<HttpResponse>& answer) {
  if (!answer.ok()) {
    return {WasNeverSent(answer.status()) ? EvictionOutcome::kNotSent : EvictionOutcome::kUnknown,
            MessageOf(answer.status())};
  }
  if (answer->Succeeded()) return {EvictionOutcome::kAccepted};

  const api::ServerStatus refusal = ReadRefusal(*answer);
  EvictionResult result{OutcomeOfRefusal(refusal), refusal.message};
  if (refusal.message.empty() || refusal.code == 401) {
    result.message = MessageOf(RefusalToStatus(refusal));
  }
  // Only the cause names the budget.
  for (const api::StatusCause& cause : refusal.causes) {
    if (cause.reason == "DisruptionBudget") result.message += " " + cause.message;
  }
  if (refusal.retry_after_seconds > 0) {
    result.retry_after = std::chrono::seconds(refusal.retry_after_seconds);
  }
  return result;
}

}  // namespace rebalancer::kube

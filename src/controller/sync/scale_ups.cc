#include "sync/scale_ups.h"

#include <algorithm>

namespace rebalancer::controller {
namespace {

// cluster-autoscaler gives up on a new node after this long.
constexpr std::chrono::minutes kLongestScaleUp(15);

Time LastSeen(const document::Value& event) {
  const auto time = [](const document::Value& value) { return value.Timestamp().value_or(Time()); };
  const Time stated = std::max({time(event["lastTimestamp"]), time(event["eventTime"]),
                                time(event["series"]["lastObservedTime"])});
  return stated != Time() ? stated : time(event["metadata"]["creationTimestamp"]);
}

}  // namespace

Result<std::optional<std::set<std::string>>> ReadScaleUps(kube::ApiClient& client) {
  std::set<std::string> pods;
  for (const std::string reason : {"TriggeredScaleUp", "Nominated"}) {
    std::string next;
    do {
      const Result<document::Document> page =
          client.SendJson({.path = kube::ResourcePath("v1", "events"),
                           .query = {{"fieldSelector", "involvedObject.kind=Pod,reason=" + reason},
                                     {"limit", "2000"},
                                     {"continue", next}},
                           .timeout = std::chrono::seconds(60)});
      if (absl::IsPermissionDenied(page.status())) return std::nullopt;
      RETURN_IF_ERROR(WithContext("listing autoscalers' Events", page.status()));
      for (const document::Value& event : page->Root()["items"].Items()) {
        if (LastSeen(event) + kLongestScaleUp > Now())
          pods.insert(event["involvedObject"]["uid"].String().value_or(""));
      }
      next = page->Root()["metadata"]["continue"].String().value_or("");
    } while (!next.empty());
  }
  return pods;
}

}  // namespace rebalancer::controller

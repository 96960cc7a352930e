#include "rebalancer/kube/eviction.h"

#include <gmock/gmock.h>

#include "rebalancer/base/json_writer.h"

namespace rebalancer::kube {
namespace {

HttpResponse Refused(int code, std::string_view reason, std::string_view message,
                     std::string_view cause = "", const std::string& retry_after = "") {
  JsonWriter json;
  json.BeginObject().Field("kind", "Status").Field("reason", reason).Field("message", message);
  json.BeginObject("details").BeginArray("causes").BeginObject().Field("reason", cause);
  return {code, {{"retry-after", retry_after}}, json.End().End().End().End().Text()};
}

TEST(Eviction, TellsEveryAnswerApart) {
  const std::string webhook = "admission webhook \"guard\" denied the request: ";
  const std::pair<Result<HttpResponse>, std::string_view> cases[] = {
      {HttpResponse{201}, "accepted"},
      {Refused(429, "TooManyRequests", "no", "DisruptionBudget"), "budget-spent"},
      {Refused(429, "TooManyRequests", "no", "DisruptionBudget", "10"), "budget-not-synced"},
      {HttpResponse{429, {}, "Too many requests"}, "throttled"},
      {Refused(429, "", webhook + "Eviction triggered evacuation of VMI"), "evacuation-started"},
      {Refused(429, "", webhook + "not now"), "denied-by-webhook"},
      {Refused(500, "", webhook + "The pod will be rolled by the Strimzi Cluster Operator"),
       "evacuation-started"},
      {Refused(500, "", "failed calling webhook \"guard\""), "refused-by-admission"},
      {Refused(404, "NotFound", webhook + "no such thing"), "denied-by-webhook"},
      {Refused(404, "NotFound", "pods \"web\" not found"), "gone"},
      {HttpResponse{404, {}, "<html>"}, "invalid"},
      {Refused(409, "Conflict", "the UID in the precondition does not match"), "uid-conflict"},
      {Refused(409, "Conflict", "the object has been modified"), "conflict"},
      {Refused(403, "Forbidden", "no"), "forbidden"},
      {Refused(500, "", "This pod has more than one PodDisruptionBudget"), "several-budgets"},
      {Refused(500, "InternalError", "etcd timed out"), "unknown"},
      {HttpResponse{504}, "unknown"},
      {absl::UnavailableError("reset"), "unknown"},
      {MarkNeverSent(absl::UnavailableError("refused")), "not-sent"}};
  for (const auto& [answer, outcome] : cases) {
    const EvictionResult result = ClassifyEviction(answer);
    EXPECT_EQ(NameOf(result.outcome), outcome) << result.message;
  }
  EXPECT_EQ(ClassifyEviction(HttpResponse{429, {{"retry-after", "8"}}}).retry_after,
            std::chrono::seconds(8));
}

TEST(Eviction, CarriesTheUidPrecondition) {
  EXPECT_EQ(EvictionBody({"shop", "web", "u1", std::chrono::seconds(5), {{"why", "a \"b\""}}}),
            R"({"apiVersion":"policy/v1","kind":"Eviction","metadata":{"namespace":"shop",)"
            R"("name":"web","annotations":{"why":"a \"b\""}},"deleteOptions":{"preconditions":)"
            R"({"uid":"u1"},"gracePeriodSeconds":5}})");
}

}  // namespace
}  // namespace rebalancer::kube

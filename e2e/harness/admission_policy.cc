#include "harness/admission_policy.h"

namespace rebalancer::e2e {

bool IsRefusingByPolicy(Cluster& cluster) {
  const auto reply = cluster.api().Send({.method = kube::Method::kPost,
                                         .path = CollectionPath("v1", "ConfigMap"),
                                         .query = {{"dryRun", "All"}},
                                         .body = Object("v1", "ConfigMap", "probe").dump()});
  return reply.ok() && !reply->Succeeded();
}

Json RefuseByPolicy(Cluster& cluster, const std::string& resource, const std::string& where) {
  constexpr const char* kAdmission = "admissionregistration.k8s.io/v1";
  Json policy = Object(kAdmission, "ValidatingAdmissionPolicy", "refuse");
  // It refuses one ConfigMap too, which shows when the API server has learnt of it.
  policy["spec"]["matchConstraints"]["resourceRules"][0] = {
      {"apiGroups", Json::array({""})},
      {"apiVersions", Json::array({"v1"})},
      {"operations", Json::array({"CREATE"})},
      {"resources", Json::array({resource, "configmaps"})}};
  policy["spec"]["validations"][0] = {
      {"expression",
       "request.resource.resource == 'configmaps' ? request.name != 'probe' : !(" + where + ")"},
      {"message", "ask the platform team"}};
  cluster.Add(policy);
  Json binding = cluster.api().Create(
      Object(kAdmission, "ValidatingAdmissionPolicyBinding", "refuse",
             {{"spec", {{"policyName", "refuse"}, {"validationActions", Json::array({"Deny"})}}}}));
  WaitUntil("the admission policy is in force", [&] { return IsRefusingByPolicy(cluster); });
  return binding;
}

}  // namespace rebalancer::e2e

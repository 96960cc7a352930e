#include "harness/workloads.h"

namespace rebalancer::e2e {
namespace {

constexpr const char* kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr const char* kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";

Json PodTerm(const std::string& workload, const std::string& key) {
  return {{"labelSelector", SelectorOf(workload)}, {"topologyKey", key}};
}

Json NodeTerm(const std::string& key, const std::string& op, const std::string& value) {
  Json term;
  term["matchExpressions"][0] = {{"key", key}, {"operator", op}, {"values", Json::array({value})}};
  return term;
}

}  // namespace

Workload::Workload(const std::string& api_version, const std::string& kind, const std::string& name)
    : object_(Object(api_version, kind, name)) {
  if (api_version == "apps/v1") object_["spec"]["selector"] = SelectorOf(name);
  pod()["spec"]["containers"][0] = {{"name", "main"}, {"image", "example.com/" + name + ":1"}};
  Label("app", name).Requests("100m");
}

Json& Workload::pod() { return object_["kind"] == "Pod" ? object_ : object_["spec"]["template"]; }

Workload& Workload::Replicas(int count) {
  if (object_["kind"] != "Pod") {
    object_["spec"][object_["kind"] == "Job" ? "parallelism" : "replicas"] = count;
  }
  return *this;
}

Workload& Workload::In(const std::string& name_space) {
  object_["metadata"]["namespace"] = name_space;
  return *this;
}

Workload& Workload::Merge(const Json& patch) {
  object_.merge_patch(patch);
  return *this;
}

Workload& Workload::Spec(const Json& patch) {
  pod()["spec"].merge_patch(patch);
  return *this;
}

Workload& Workload::Label(const std::string& key, const std::string& value) {
  pod()["metadata"]["labels"][key] = value;
  return *this;
}

Workload& Workload::Annotate(const std::string& key, const std::string& value) {
  pod()["metadata"]["annotations"][key] = value;
  return *this;
}

Workload& Workload::Requests(const std::string& cpu, const std::string& memory) {
  pod()["spec"]["containers"][0]["resources"]["requests"] = {{"cpu", cpu}, {"memory", memory}};
  return *this;
}

Workload& Workload::EmptyDir() {
  pod()["spec"]["volumes"].push_back({{"name", "scratch"}, {"emptyDir", Json::object()}});
  return *this;
}

Workload& Workload::Mount(const std::string& claim) {
  pod()["spec"]["volumes"].push_back(
      {{"name", claim}, {"persistentVolumeClaim", {{"claimName", claim}}}});
  return *this;
}

Workload& Workload::OnlyOn(const std::string& key, const std::string& value) {
  pod()["spec"]["nodeSelector"][key] = value;
  return *this;
}

Workload& Workload::RequireNodes(const std::string& key, const std::string& op,
                                 const std::string& value) {
  pod()["spec"]["affinity"]["nodeAffinity"][kRequired]["nodeSelectorTerms"].push_back(
      NodeTerm(key, op, value));
  return *this;
}

Workload& Workload::PreferNodes(int weight, const std::string& key, const std::string& op,
                                const std::string& value) {
  pod()["spec"]["affinity"]["nodeAffinity"][kPreferred].push_back(
      {{"weight", weight}, {"preference", NodeTerm(key, op, value)}});
  return *this;
}

Workload& Workload::Require(const char* affinity, const std::string& workload,
                            const std::string& key) {
  pod()["spec"]["affinity"][affinity][kRequired].push_back(PodTerm(workload, key));
  return *this;
}

Workload& Workload::Prefer(const char* affinity, const std::string& workload, int weight,
                           const std::string& key) {
  pod()["spec"]["affinity"][affinity][kPreferred].push_back(
      {{"weight", weight}, {"podAffinityTerm", PodTerm(workload, key)}});
  return *this;
}

Workload& Workload::RequireApartFrom(const std::string& workload, const std::string& key) {
  return Require("podAntiAffinity", workload, key);
}

Workload& Workload::RequireBeside(const std::string& workload, const std::string& key) {
  return Require("podAffinity", workload, key);
}

Workload& Workload::PreferApartFrom(const std::string& workload, int weight,
                                    const std::string& key) {
  return Prefer("podAntiAffinity", workload, weight, key);
}

Workload& Workload::PreferBeside(const std::string& workload, int weight, const std::string& key) {
  return Prefer("podAffinity", workload, weight, key);
}

Workload& Workload::Spread(const char* when, const std::string& key, const Json& overrides) {
  Json constraint = PodTerm(name(), key);
  constraint.update({{"maxSkew", 1}, {"whenUnsatisfiable", when}});
  constraint.update(overrides);
  pod()["spec"]["topologySpreadConstraints"].push_back(constraint);
  return *this;
}

Workload& Workload::HardSpread(const std::string& key, const Json& overrides) {
  return Spread("DoNotSchedule", key, overrides);
}

Workload& Workload::SoftSpread(const std::string& key, const Json& overrides) {
  return Spread("ScheduleAnyway", key, overrides);
}

Workload Deployment(const std::string& name) { return {"apps/v1", "Deployment", name}; }

Workload StatefulSet(const std::string& name) {
  return Workload("apps/v1", "StatefulSet", name)
      .Merge({{"spec", {{"serviceName", name}, {"podManagementPolicy", "Parallel"}}}});
}

Workload Job(const std::string& name) {
  return Workload("batch/v1", "Job", name).Spec({{"restartPolicy", "Never"}});
}

Workload BarePod(const std::string& name) { return {"v1", "Pod", name}; }

Workload StatefulSetWithClaims(const std::string& name) {
  Json claim = Claim("data");
  claim["spec"].erase("volumeName");
  return StatefulSet(name).Merge({{"spec", {{"volumeClaimTemplates", Json::array({claim})}}}});
}

}  // namespace rebalancer::e2e

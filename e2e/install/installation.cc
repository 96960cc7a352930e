#include "install/installation.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "harness/files.h"
#include "harness/steering.h"

namespace rebalancer::e2e {
namespace {

Json ItemsOf(const std::string& kubectl_output) {
  const Json output = Json::parse(kubectl_output);
  return output.value("items", Json::array({output}));
}

bool IsAllowed(Api& api, const std::string& account_namespace, const Json& attributes) {
  Json review = Object("authorization.k8s.io/v1", "SubjectAccessReview", "");
  review["spec"] = {{"user", fmt::format("system:serviceaccount:{}:rebalancer", account_namespace)},
                    {"resourceAttributes", attributes}};
  return Field<bool>(api.Post("/apis/authorization.k8s.io/v1/subjectaccessreviews", review),
                     "/status/allowed");
}

}  // namespace

std::string Kustomized(const std::string& directory) {
  return RunTool({"kubectl", "kustomize", SourcePath("manifests/" + directory)});
}

std::string Charted(std::vector<std::string> flags, const std::string& name_space) {
  flags.insert(flags.begin(), {"helm", "template", "rebalancer", SourcePath("manifests/chart"),
                               "--namespace", name_space});
  return RunTool(flags);
}

void InstallTest::SetUp() {
  for (const char* name : {"n1", "n2", "n3"}) {
    cluster().Add(Node(name).Label("kubernetes.io/os", "linux"));
  }
  Restrict("kube-system");
}

void InstallTest::TearDown() {
  for (const std::string& file : applied_) {
    Kubectl({"delete", "--ignore-not-found", "--wait=false", "-f", file});
  }
}

void InstallTest::Restrict(const std::string& name_space) {
  cluster().api().Patch("/api/v1/namespaces/" + name_space,
                        {{"metadata",
                          {{"labels",
                            {{"pod-security.kubernetes.io/enforce", "restricted"},
                             {"pod-security.kubernetes.io/warn", "restricted"}}}}}});
  const std::string pods = CollectionPath("v1", "Pod", name_space);
  WaitUntil("an unrestricted pod is refused", [&] {
    const int status =
        cluster().api().Try(kube::Method::kPost, pods, BarePod("lax").In(name_space).json());
    cluster().api().Delete(pods + "/lax");
    return status == 403;
  });
}

std::string InstallTest::Kubectl(std::vector<std::string> arguments) {
  return RunKubectl(cluster(), std::move(arguments));
}

void InstallTest::Apply(const std::string& yaml) {
  applied_.push_back(ScratchFile("manifests.yaml", yaml));
  const Json objects = ItemsOf(Kubectl({"apply", "-o", "json", "-f", applied_.back()}));
  for (const Json& object : objects) {
    if (object.contains("spec")) workload_ = object;
  }
  // The authorizer learns of cluster roles in order, so a later one shows that it has these.
  cluster().AccessWithRules(fmt::format("barrier-{}", applied_.size()), Json::array());
  for (const Json& object : objects) {
    if (object.at("kind") != "Role") continue;
    WaitUntil("the Role applies", [&] {
      return May(Field(object, "/rules/0/verbs/0"), Field(object, "/rules/0/resources/0"),
                 Field(object, "/rules/0/resourceNames/0"), Field(object, "/metadata/namespace"));
    });
  }
}

Json InstallTest::Admitted(const std::string& yaml) {
  Json objects;
  for (const Json& object : ItemsOf(Kubectl({"apply", "--dry-run=server", "-o", "json", "-f",
                                             ScratchFile("manifests.yaml", yaml)}))) {
    objects[Field(object, "/kind") + "/" + Field(object, "/metadata/name")] = object;
  }
  return objects;
}

Container InstallTest::InstalledContainer() {
  const std::string name_space = Field(workload_, "/metadata/namespace");
  if (workload_.at("kind") == "CronJob") {
    Kubectl({"create", "job", "now", "--from=cronjob/rebalancer", "--namespace", name_space});
  }
  Json pods;
  WaitUntil("our pod is admitted and runs", [&] {
    pods = cluster().api().List(CollectionPath("v1", "Pod", name_space));
    return Field(pods, "/0/status/phase") == "Running";
  });
  cluster().audit().Clear();
  return {cluster(), pods[0]};
}

bool InstallTest::May(const std::string& verb, const std::string& resource, const std::string& name,
                      const std::string& name_space) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(resource, absl::MaxSplits('.', 1));
  return IsAllowed(cluster().api(),
                   Field<std::string>(workload_, "/metadata/namespace", "kube-system"),
                   {{"verb", verb},
                    {"resource", parts.first},
                    {"group", parts.second},
                    {"name", name},
                    {"namespace", name_space}});
}

std::vector<std::string> InstallTest::Refused() {
  std::vector<std::string> refused;
  for (const AuditedRequest& request : cluster().audit().Requests()) {
    if (request.status == 403) refused.push_back(request.verb + " " + request.resource);
  }
  return refused;
}

}  // namespace rebalancer::e2e

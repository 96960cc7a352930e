#include "install/container.h"

#include <filesystem>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "harness/files.h"
#include "harness/objects.h"
#include "harness/product.h"

namespace rebalancer::e2e {
namespace {

const std::string& ImageTree() {
  static const std::string tree = [] {
    std::string path = ScratchPath("tree");
    RunTool({SourcePath("scripts/image-tree.sh"), Product().CommandFor({}).argv[0], path});
    return path;
  }();
  return tree;
}

std::string TokenBoundTo(Api& api, const Json& pod) {
  const std::string account = Field(pod, "/spec/serviceAccountName");
  Json request = Object("authentication.k8s.io/v1", "TokenRequest", account);
  request["spec"]["boundObjectRef"] = {{"apiVersion", "v1"},
                                       {"kind", "Pod"},
                                       {"name", Field(pod, "/metadata/name")},
                                       {"uid", Field(pod, "/metadata/uid")}};
  const std::string accounts =
      CollectionPath("v1", "ServiceAccount", Field(pod, "/metadata/namespace"));
  return Field(api.Post(accounts + "/" + account + "/token", request), "/status/token");
}

}  // namespace

Container::Container(ControlPlane& plane, Json pod)
    : pod_(std::move(pod)), root_(ScratchPath("image")) {
  umask(022);  // Another user reads these files.
  RunTool({"cp", "--archive", ImageTree(), root_});

  const std::string name_space = Field(pod_, "/metadata/namespace");
  for (const Json& mount : spec().at("volumeMounts")) {
    for (const Json& volume : pod_.at("spec").at("volumes")) {
      if (volume.at("name") != mount.at("name")) continue;
      const std::string path = fmt::format("{}/{}", CollectionPath("v1", "ConfigMap", name_space),
                                           Field(volume, "/configMap/name"));
      Mount(mount.at("mountPath"), plane.api().Get(path).at("data"));
    }
  }
  Mount("/var/run/secrets/kubernetes.io/serviceaccount",
        {{"token", TokenBoundTo(plane.api(), pod_)},
         {"ca.crt", ReadFile(plane.certificate().certificate)},
         {"namespace", name_space}});

  environment_ = {{"KUBERNETES_SERVICE_HOST", "127.0.0.1"},
                  {"KUBERNETES_SERVICE_PORT", std::to_string(plane.port())}};
  for (const Json& variable : Field<Json>(spec(), "/env")) {
    const std::string field = Field(variable, "/valueFrom/fieldRef/fieldPath");
    environment_[variable.at("name")] = Field(pod_, "/" + absl::StrReplaceAll(field, {{".", "/"}}));
  }
}

void Container::Mount(const std::string& directory, const Json& files) const {
  const std::filesystem::path outside = Outside(directory);
  std::filesystem::create_directories(outside);
  for (const auto& file : files.items()) {
    WriteFile(outside / file.key(), file.value().get<std::string>());
  }
}

Command Container::Exec(const std::vector<std::string>& argv) const {
  Command command = {.argv = {SourcePath("e2e/install/enter-image.sh"), root_,
                              std::to_string(Field<int>(pod_, "/spec/securityContext/runAsUser")),
                              std::to_string(Field<int>(pod_, "/spec/securityContext/runAsGroup"))},
                     .environment = environment_};
  command.argv.insert(command.argv.end(), argv.begin(), argv.end());
  return command;
}

Command Container::PodCommand() const {
  auto argv = spec().at("command").get<std::vector<std::string>>();
  for (std::string argument : spec().at("args")) {
    for (const auto& [name, value] : environment_) {
      absl::StrReplaceAll({{fmt::format("$({})", name), value}}, &argument);
    }
    argv.push_back(argument);
  }
  argv.insert(argv.end(), {"--bind-address=127.0.0.1", fmt::format("--secure-port={}", port_)});
  return Exec(argv);
}

std::string Container::Get(const std::string& path) const {
  // Like a kubelet, it does not check the certificate.
  const auto reply =
      kube::HttpClient({.url = {.host = "127.0.0.1", .port = static_cast<uint16_t>(port_)},
                        .tls = {.skip_verification = true}})
          .Send({.path = path});
  return reply.ok() && reply->Succeeded() ? reply->body : "";
}

bool Container::IsLive() const {
  return Field(spec(), "/livenessProbe/httpGet/scheme") == "HTTPS" &&
         Get(Field(spec(), "/livenessProbe/httpGet/path")) == "ok";
}

}  // namespace rebalancer::e2e

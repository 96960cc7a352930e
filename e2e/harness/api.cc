#include "harness/api.h"

#include <set>
#include <stdexcept>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

namespace rebalancer::e2e {
namespace {

bool IsClusterScoped(const std::string& kind) {
  static const std::set<std::string> kKinds = {"APIService",
                                               "CSIDriver",
                                               "CSINode",
                                               "CertificateSigningRequest",
                                               "ClusterRole",
                                               "ClusterRoleBinding",
                                               "CustomResourceDefinition",
                                               "FlowSchema",
                                               "Namespace",
                                               "Node",
                                               "PersistentVolume",
                                               "PriorityClass",
                                               "PriorityLevelConfiguration",
                                               "RuntimeClass",
                                               "StorageClass",
                                               "VolumeAttachment"};
  return kKinds.contains(kind) || kind.starts_with("Mutating") || kind.starts_with("Validating");
}

std::string ResourceOf(const std::string& kind) {
  std::string name = absl::AsciiStrToLower(kind);
  if (name.ends_with('y')) return name.substr(0, name.size() - 1) + "ies";
  return name + (name.ends_with('s') ? "es" : "s");
}

std::string CollectionOf(const Json& object) {
  return CollectionPath(object.at("apiVersion"), object.at("kind"),
                        Field<std::string>(object, "/metadata/namespace", "default"));
}

}  // namespace

std::string CollectionPath(const std::string& api_version, const std::string& kind,
                           const std::string& name_space) {
  return fmt::format("/{}/{}/{}{}", api_version == "v1" ? "api" : "apis", api_version,
                     IsClusterScoped(kind) ? "" : "namespaces/" + name_space + "/",
                     ResourceOf(kind));
}

std::string PathOf(const Json& object) {
  return CollectionOf(object) + "/" + Field(object, "/metadata/name");
}

Api::Api(const kube::Endpoint& endpoint, const std::string& token)
    : endpoint_(endpoint), headers_({{"Authorization", "Bearer " + token}}), client_(endpoint) {}

Result<kube::HttpResponse> Api::Send(kube::HttpRequest request) {
  request.headers = headers_;
  request.max_body_bytes = size_t{1} << 30;
  const std::lock_guard lock(mutex_);
  return client_.Send(request);
}

Json Api::Call(const kube::HttpRequest& request) {
  const Result<kube::HttpResponse> response = Send(request);
  if (!response.ok() || !response->Succeeded()) {
    throw std::runtime_error(fmt::format(
        "{}: {}", request.path, response.ok() ? response->body : MessageOf(response.status())));
  }
  return Json::parse(response->body);
}

Json Api::Get(const std::string& path, const kube::NameValues& query) {
  return Call({.path = path, .query = query});
}

Json Api::List(const std::string& path, const kube::NameValues& query) {
  return std::move(Get(path, query)["items"]);
}

Json Api::Create(const Json& object) {
  // Strict, so that a misspelt field fails the test instead of quietly changing its meaning.
  Json created = Call({.method = kube::Method::kPost,
                       .path = CollectionOf(object),
                       .query = {{"fieldValidation", "Strict"}},
                       .body = object.dump()});
  const std::lock_guard lock(mutex_);
  created_.push_back(PathOf(created));
  return created;
}

Json Api::Post(const std::string& path, const Json& body) {
  return Call({.method = kube::Method::kPost, .path = path, .body = body.dump()});
}

Json Api::Patch(const std::string& path, const Json& merge_patch) {
  return Call({.method = kube::Method::kPatch,
               .path = path,
               .query = {{"fieldValidation", "Strict"}},
               .body = merge_patch.dump(),
               .content_type = "application/merge-patch+json"});
}

void Api::Delete(const std::string& path) {
  const int status = Try(kube::Method::kDelete, path,
                         {{"gracePeriodSeconds", 0}, {"propagationPolicy", "Background"}});
  if (status / 100 != 2 && status != 404) {
    throw std::runtime_error(fmt::format("deleting {} gave status {}", path, status));
  }
}

int Api::Try(kube::Method method, const std::string& path, const Json& body) {
  const Result<kube::HttpResponse> response =
      Send({.method = method,
            .path = path,
            .body = body.is_null() ? "" : body.dump(),
            .content_type = method == kube::Method::kPatch ? "application/merge-patch+json"
                                                           : "application/json"});
  return response.ok() ? response->status : 0;
}

void Api::Watch(const std::string& path, const std::string& version,
                const Cancellation& cancellation,
                const std::function<void(const Json&)>& on_event) const {
  const kube::HttpRequest request = {.path = path,
                                     .query = {{"watch", "true"}, {"resourceVersion", version}},
                                     .headers = headers_,
                                     .stall_timeout = std::chrono::hours(1)};
  std::string buffer;
  const auto split_lines = [&](std::string_view piece) {
    buffer += piece;
    for (size_t end = buffer.find('\n'); end != std::string::npos; end = buffer.find('\n')) {
      on_event(Json::parse(std::string_view(buffer).substr(0, end)));
      buffer.erase(0, end + 1);
    }
    return Status();
  };
  kube::HttpClient(endpoint_, cancellation).Stream(request, split_lines).IgnoreError();
}

std::vector<std::string> Api::TakeCreated() {
  const std::lock_guard lock(mutex_);
  return std::exchange(created_, {});
}

}  // namespace rebalancer::e2e

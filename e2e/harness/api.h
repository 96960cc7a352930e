#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "harness/json.h"
#include "rebalancer/kube/http.h"

namespace rebalancer::e2e {

// "/apis/apps/v1/namespaces/default/deployments"; the namespace is ignored where a kind has none.
std::string CollectionPath(const std::string& api_version, const std::string& kind,
                           const std::string& name_space = "default");
std::string PathOf(const Json& object);

// A JSON client for the API server; any thread may use it. Every call but Try throws unless the
// answer is a success.
class Api {
 public:
  Api(const kube::Endpoint& endpoint, const std::string& token);

  Json Get(const std::string& path, const kube::NameValues& query = {});
  Json List(const std::string& path, const kube::NameValues& query = {});  // The items.
  Json Create(const Json& object);
  Json Post(const std::string& path, const Json& body);
  Json Patch(const std::string& path, const Json& merge_patch);
  // An object or a whole collection, with no grace period. It need not exist.
  void Delete(const std::string& path);

  // The HTTP status, or 0 if there was no answer.
  int Try(kube::Method method, const std::string& path, const Json& body = nullptr);

  // For a reply that is not JSON.
  Result<kube::HttpResponse> Send(kube::HttpRequest request);

  // Calls back with each event after that version, on a connection of its own, until the watch
  // breaks or is cancelled.
  void Watch(const std::string& path, const std::string& version, const Cancellation& cancellation,
             const std::function<void(const Json&)>& on_event) const;

  // Paths of what Create has made since the last call, oldest first.
  std::vector<std::string> TakeCreated();

 private:
  Json Call(const kube::HttpRequest& request);

  const kube::Endpoint endpoint_;
  const kube::NameValues headers_;
  std::mutex mutex_;
  kube::HttpClient client_;
  std::vector<std::string> created_;
};

}  // namespace rebalancer::e2e

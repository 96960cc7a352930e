#include "measure/stage.h"

#include <ctime>
#include <stdexcept>
#include <thread>

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include "generator/objects.h"
#include "rebalancer/kube/api_client.h"

namespace rebalancer::bench {
namespace {

using namespace std::chrono_literals;

// Etcd::Put would build a tree of each object, which takes minutes at this size.
void Fill(const e2e::Etcd& etcd, const Layout& layout) {
  constexpr size_t kPutsPerTransaction = 100;
  kube::HttpClient client({.url = *kube::ParseUrl(etcd.url())});
  std::vector<std::string> puts;
  const auto commit = [&] {
    const Result<kube::HttpResponse> response =
        client.Send({.method = kube::Method::kPost,
                     .path = "/v3/kv/txn",
                     .body = fmt::format(R"({{"success":[{}]}})", fmt::join(puts, ","))});
    if (!response.ok() || !response->Succeeded()) {
      throw std::runtime_error("writing to etcd: " +
                               (response.ok() ? response->body : MessageOf(response.status())));
    }
    puts.clear();
  };
  ForEachManifest(layout, [&](const Manifest& manifest) {
    if (puts.size() == kPutsPerTransaction) commit();
    std::string prefix(api::InfoOf(manifest.kind).resource);
    if (manifest.kind == api::Kind::kNode) prefix = "minions";
    if (manifest.kind == api::Kind::kService) prefix += "/specs";
    if (!manifest.ns.empty()) prefix += "/" + manifest.ns;
    puts.push_back(
        fmt::format(R"({{"requestPut":{{"key":"{}","value":"{}"}}}})",
                    absl::Base64Escape(fmt::format("/registry/{}/{}", prefix, manifest.name)),
                    absl::Base64Escape(manifest.json)));
  });
  commit();
}

}  // namespace

Stage::Stage(const Recipe& recipe, Controllers controllers)
    : layout_(DrawLayout(recipe)),
      plane_({.controllers_and_scheduler = controllers == Controllers::kRun,
              .fill = [this](const e2e::Etcd& etcd) { Fill(etcd, layout_); }}) {
  // A cache that is still filling refuses a list with a selector.
  for (const api::KindInfo& info : api::AllKinds()) {
    const auto answers = [&] {
      try {
        plane_.api().Get(kube::ResourcePath(info.api_version, info.resource),
                         {{"resourceVersion", "0"}, {"labelSelector", "nothing=has-this"}});
        return true;
      } catch (const std::runtime_error&) {
        return false;
      }
    };
    e2e::WaitUntil(fmt::format("the cache of {} is filled", info.resource), answers, 10min);
  }
}

void Stage::AwaitRest() {
  // Otherwise it collects during about every second list, which then takes half as long again.
  const Result<kube::HttpResponse> collected =
      plane_.api().Send({.path = "/debug/pprof/heap", .query = {{"gc", "1"}}});
  if (!collected.ok() || !collected->Succeeded())
    throw std::runtime_error("the API server would not collect its garbage");

  clockid_t clock = {};
  clock_getcpuclockid(plane_.api_server().pid(), &clock);
  const auto used = [&] {
    timespec time = {};
    clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  const auto rests = [&] {
    const auto before = used();
    std::this_thread::sleep_for(200ms);
    return used() - before < 30ms;
  };
  e2e::Eventually(rests, 1min);
}

}  // namespace rebalancer::bench

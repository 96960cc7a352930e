#include <fmt/core.h>

#include "rebalancer/kube/api_client.h"
#include "refusal.h"

namespace rebalancer::kube {
namespace {

// Up to this many objects, etcd answers sooner than the 3 seconds that a cache may keep us waiting.
// It is also the page size, which bounds the API server's memory.
constexpr int64_t kObjectsPerEtcdRead = 10'000;
constexpr std::chrono::seconds kWatchGrace{10};

HttpRequest CollectionRequest(api::Kind kind, const ListScope& scope, NameValues query) {
  if (!scope.label_selector.empty()) query.emplace_back("labelSelector", scope.label_selector);
  if (!scope.field_selector.empty()) query.emplace_back("fieldSelector", scope.field_selector);
  const api::KindInfo& info = api::InfoOf(kind);
  return {.path = ResourcePath(info.api_version, info.resource, scope.ns),
          .query = std::move(query),
          .headers = {{"Accept", std::string(api::kProtobufContentType)}}};
}

}  // namespace

Result<api::ListMeta> ApiClient::ListPage(api::Kind kind, const ListScope& scope, NameValues query,
                                          const api::ObjectSink& sink) {
  const HttpRequest request = CollectionRequest(kind, scope, std::move(query));
  bool delivered = false;
  std::optional<api::ListDecoder> decoder;
  const BodySink feed = [&](std::string_view bytes) { return decoder->Feed(bytes); };
  const auto attempt = [&] {
    decoder.emplace(kind, [&](api::Object&& object) {
      delivered = true;
      sink(std::move(object));
    });
    return SendAuthenticated(request, &feed);
  };
  // 504 is a cache that is behind, or a list that took a minute; neither is worth repeating.
  const auto may_repeat = [&](const Result<HttpResponse>& answer, Duration) {
    return !delivered && (!answer.ok() || answer->status != 504);
  };
  RETURN_IF_ERROR(Retry(attempt, may_repeat).status());
  return decoder->Finish();
}

Result<Extent> ApiClient::ExtentOf(api::Kind kind) {
  const api::KindInfo& info = api::InfoOf(kind);
  ASSIGN_OR_RETURN(
      const document::Document reply,
      SendJson({.path = ResourcePath(info.api_version, info.resource), .query = {{"limit", "1"}}}));
  const document::Value metadata = reply.Root()["metadata"];
  return Extent{metadata["remainingItemCount"].Int().value_or(0),
                metadata["resourceVersion"].String().value_or("")};
}

Result<std::string> ApiClient::List(api::Kind kind, const api::ObjectSink& sink,
                                    Freshness freshness, const ListScope& scope) {
  const auto failed = [&](const Status& status) {
    return WithContext(fmt::format("listing {}", api::InfoOf(kind).resource), status);
  };

  // Without a resourceVersion a list is current, but older servers then read all of it from etcd.
  // For a large kind, learn etcd's revision and ask the cache for that or newer.
  std::string floor;
  if (freshness == Freshness::kCached) {
    floor = "0";
  } else if (freshness == Freshness::kCurrent && scope.ns.empty()) {
    const Result<Extent> extent = ExtentOf(kind);
    if (!extent.ok()) return failed(extent.status());
    if (extent->objects >= kObjectsPerEtcdRead) floor = extent->revision;
  }
  if (!floor.empty()) {
    bool delivered = false;
    const Result<api::ListMeta> list = ListPage(
        kind, scope, {{"resourceVersion", floor}, {"resourceVersionMatch", "NotOlderThan"}},
        [&](api::Object&& object) {
          delivered = true;
          sink(std::move(object));
        });
    if (list.ok()) return list->resource_version;
    // On those servers the cache of a quiet kind never learns that the revision has moved on.
    if (delivered || !absl::IsDeadlineExceeded(list.status())) return failed(list.status());
  }

  for (std::string token;;) {
    NameValues query = {{"limit", std::to_string(kObjectsPerEtcdRead)}};
    if (!token.empty()) query.emplace_back("continue", token);
    const Result<api::ListMeta> page = ListPage(kind, scope, std::move(query), sink);
    if (!page.ok()) return failed(page.status());
    if (page->continue_token.empty()) return page->resource_version;
    token = page->continue_token;
  }
}

WatchResult ApiClient::Watch(api::Kind kind, std::string resource_version,
                             const std::function<void(api::ObjectChange&&)>& on_change,
                             const WatchOptions& options) {
  HttpRequest request =
      CollectionRequest(kind, {},
                        {{"watch", "true"},
                         {"resourceVersion", resource_version},
                         {"allowWatchBookmarks", "true"},
                         {"timeoutSeconds", std::to_string(options.timeout.count())}});
  request.timeout = request.stall_timeout = options.timeout + kWatchGrace;

  Status refusal;
  std::chrono::seconds retry_after(0);
  const auto refused = [&](const api::ServerStatus& answer) {
    retry_after = std::chrono::seconds(answer.retry_after_seconds);
    return RefusalToStatus(answer);
  };
  api::WatchDecoder decoder(kind, [&](api::WatchEvent&& event) {
    if (auto* change = std::get_if<api::ObjectChange>(&event)) {
      resource_version = api::MetadataOf(change->object).resource_version;
      on_change(std::move(*change));
    } else if (const auto* bookmark = std::get_if<api::Bookmark>(&event)) {
      resource_version = bookmark->resource_version;
    } else {
      refusal = refused(std::get<api::ServerStatus>(event));
    }
  });
  bool open = false;
  const BodySink feed = [&](std::string_view bytes) {
    if (!std::exchange(open, true) && options.on_open) options.on_open();
    RETURN_IF_ERROR(decoder.Feed(bytes));
    return refusal;
  };

  const Result<HttpResponse> answer = SendAuthenticated(request, &feed);
  Status status = answer.status();
  if (answer.ok()) {
    status = answer->Succeeded() ? decoder.Finish() : refused(ReadRefusal(*answer));
  }
  if (status.ok()) return {WatchResult::End::kTimedOut, resource_version};
  return {absl::IsOutOfRange(status) ? WatchResult::End::kExpired : WatchResult::End::kFailed,
          resource_version,
          WithContext(fmt::format("watching {}", api::InfoOf(kind).resource), status), retry_after};
}

}  // namespace rebalancer::kube

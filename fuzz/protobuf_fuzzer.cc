#include "rebalancer/api/protobuf.h"
#include "require.h"

namespace rebalancer::api {
namespace {

std::optional<std::vector<Object>> DecodeList(Kind kind, std::string_view body, size_t chunk_size) {
  std::vector<Object> objects;
  ListDecoder decoder(kind, [&](Object&& object) { objects.push_back(std::move(object)); });
  for (size_t at = 0; at < body.size(); at += chunk_size) {
    // A copy, so that a read outside the chunk is caught.
    if (!decoder.Feed(std::string(body.substr(at, chunk_size))).ok()) break;
  }
  if (!decoder.Finish().ok()) return std::nullopt;
  return objects;
}

void Fuzz(std::string_view body) {
  for (const KindInfo& info : AllKinds()) {
    if (body.substr(0, 64).find(info.name) == std::string_view::npos) continue;
    Require(DecodeList(info.kind, body, body.size()) ==
            DecodeList(info.kind, body, 1 + body.size() % 97));
    DecodeObject(info.kind, body).IgnoreError();
  }
  DecodeServerStatus(body).IgnoreError();
  WatchDecoder watch(Kind::kService, [](WatchEvent&&) {});
  watch.Feed(body.substr(0, body.size() / 2)).IgnoreError();
  watch.Feed(body.substr(body.size() / 2)).IgnoreError();
  watch.Finish().IgnoreError();
}

}  // namespace
}  // namespace rebalancer::api

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  rebalancer::api::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}

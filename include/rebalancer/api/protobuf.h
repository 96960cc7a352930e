#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "rebalancer/api/object.h"
#include "rebalancer/base/status.h"

// Decodes the API server's protobuf replies. Every failure here has the code kDataLoss.
namespace rebalancer::api {

inline constexpr std::string_view kProtobufContentType = "application/vnd.kubernetes.protobuf";

struct ListMeta {
  std::string resource_version;
  std::string continue_token;  // Empty on the last page.

  bool operator==(const ListMeta&) const = default;
};

// Decodes one list reply as it arrives, in chunks of any size. Objects reach the sink during Feed,
// so a caller must discard them unless Finish succeeds. A failure is final.
class ListDecoder {
 public:
  ListDecoder(Kind kind, ObjectSink sink);
  ~ListDecoder();

  Status Feed(std::string_view chunk);
  // Fails if the body was cut off.
  Result<ListMeta> Finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

struct StatusCause {
  std::string reason;  // "DisruptionBudget"
  std::string message;
  std::string field;

  bool operator==(const StatusCause&) const = default;
};

// The API server's `Status` object, which explains a refusal.
struct ServerStatus {
  int32_t code = 0;
  std::string reason;  // "TooManyRequests"
  std::string message;
  std::vector<StatusCause> causes;
  int32_t retry_after_seconds = 0;

  bool operator==(const ServerStatus&) const = default;
};

struct ObjectChange {
  enum class Type : uint8_t { kAdded, kModified, kDeleted };

  Type type = Type::kAdded;
  Object object;
};

struct Bookmark {
  std::string resource_version;
};

// A ServerStatus is an ERROR event: the server ends the watch after it.
using WatchEvent = std::variant<ObjectChange, Bookmark, ServerStatus>;
using WatchSink = std::function<void(WatchEvent&&)>;

// Decodes a watch stream as it arrives, in chunks of any size. A failure is final.
class WatchDecoder {
 public:
  WatchDecoder(Kind kind, WatchSink sink);
  ~WatchDecoder();

  Status Feed(std::string_view chunk);
  // Fails if the stream ended inside an event.
  Status Finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// Each reads a whole reply body, which starts with "k8s\0", and fails if it holds another kind.
Result<Object> DecodeObject(Kind kind, std::string_view body);
Result<ServerStatus> DecodeServerStatus(std::string_view body);

}  // namespace rebalancer::api

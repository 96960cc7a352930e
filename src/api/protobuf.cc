#include "rebalancer/api/protobuf.h"

#include <array>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "protobuf_message.h"
#include "reassembler.h"

namespace rebalancer::api {
namespace {

// A body is this, then an envelope: field 1 names the kind, and field 2 holds the object or list.
constexpr std::string_view kMagic("k8s\0", 4);
constexpr uint32_t kTypeField = 1;
constexpr uint32_t kRawField = 2;

Status CheckMagic(std::string_view body) {
  if (body.starts_with(kMagic)) return absl::OkStatus();
  return absl::DataLossError("the reply is not Kubernetes protobuf");
}

Status CheckKind(std::string_view type_meta, std::string_view expected) {
  ASSIGN_OR_RETURN(const std::string_view kind, FindProtobufBytes(type_meta, 2));
  if (kind == expected) return absl::OkStatus();
  return absl::DataLossError(fmt::format("expected a {}, got {:?}", expected, kind));
}

Status ReadEnveloped(std::string_view body, std::string_view kind, const Field& table,
                     void* target) {
  RETURN_IF_ERROR(CheckMagic(body));
  body.remove_prefix(kMagic.size());
  ASSIGN_OR_RETURN(const std::string_view type_meta, FindProtobufBytes(body, kTypeField));
  RETURN_IF_ERROR(CheckKind(type_meta, kind));
  ASSIGN_OR_RETURN(const std::string_view raw, FindProtobufBytes(body, kRawField));
  if (raw.empty()) return absl::DataLossError("the reply was cut off before its object");
  return ReadProtobufMessage(table, raw, target);
}

// The key and length in front of a field. protozero cannot tell an unfinished one from a bad one.
struct FieldHeader {
  uint64_t number = 0;
  size_t size = 0;  // Zero while more bytes are needed.
  size_t payload_size = 0;
};

Result<FieldHeader> ReadFieldHeader(std::string_view bytes) {
  constexpr size_t kLongestVarint = 9;
  size_t at = 0;
  std::array<uint64_t, 2> varints{};
  for (uint64_t& varint : varints) {
    for (size_t i = 0;; ++i) {
      if (i == kLongestVarint) return absl::DataLossError("bad protobuf (overlong length)");
      if (at == bytes.size()) return FieldHeader{};
      const auto byte = static_cast<uint8_t>(bytes[at++]);
      varint |= uint64_t{byte & 0x7fU} << (7 * i);
      if (byte < 0x80) break;
    }
  }
  const auto [key, length] = varints;
  // Envelopes and lists hold only length-delimited fields.
  if (key % 8 != 2) return absl::DataLossError("bad protobuf (wrong wire type)");
  return FieldHeader{.number = key / 8, .size = at, .payload_size = length};
}

}  // namespace

class ListDecoder::Impl : public Reassembler {
 public:
  Impl(Kind kind, ObjectSink sink) : kind_(kind), sink_(std::move(sink)) {}

  Result<ListMeta> Finish() {
    RETURN_IF_ERROR(End(list_end_ && offset() >= *list_end_));
    return meta_;
  }

 private:
  bool InList() const { return list_end_ && offset() < *list_end_; }

  // The list is entered, never held: its unit is its header alone.
  bool OpensList(const FieldHeader& header) const {
    return !list_end_ && header.number == kRawField;
  }

  Result<size_t> Measure(std::string_view start) override {
    if (offset() == 0) return kMagic.size();
    ASSIGN_OR_RETURN(const FieldHeader header, ReadFieldHeader(start));
    if (header.size == 0) return start.size() + 1;
    return OpensList(header) ? header.size : header.size + header.payload_size;
  }

  Status Consume(std::string_view unit) override {
    if (offset() == 0) return CheckMagic(unit);
    ASSIGN_OR_RETURN(const FieldHeader header, ReadFieldHeader(unit));
    const std::string_view payload = unit.substr(header.size);
    if (InList()) {
      if (offset() + unit.size() > *list_end_) {
        return absl::DataLossError("bad protobuf (an item runs past the end of its list)");
      }
      if (header.number == 1) return ReadProtobufMessage(ListMetaTable(), payload, &meta_);
      if (header.number == 2) return ReadItem(payload);
    } else if (OpensList(header)) {
      list_end_ = offset() + header.size + header.payload_size;
      return CheckKind(type_meta_, fmt::format("{}List", InfoOf(kind_).name));
    } else if (header.number == kTypeField) {
      type_meta_ = payload;
    }
    return absl::OkStatus();
  }

  Status ReadItem(std::string_view bytes) {
    Object object = BlankObject(kind_);
    if (Status status = ReadProtobufMessage(TableOf(kind_), bytes, StructOf(object));
        !status.ok()) {
      const ObjectMeta& metadata = MetadataOf(object);
      const std::string name = metadata.ns + (metadata.ns.empty() ? "" : "/") + metadata.name;
      return WithContext(fmt::format("{} {:?}", InfoOf(kind_).name, name), status);
    }
    sink_(std::move(object));
    return absl::OkStatus();
  }

  Kind kind_;
  ObjectSink sink_;
  std::string type_meta_;
  std::optional<size_t> list_end_;
  ListMeta meta_;
};

ListDecoder::ListDecoder(Kind kind, ObjectSink sink)
    : impl_(std::make_unique<Impl>(kind, std::move(sink))) {}
ListDecoder::~ListDecoder() = default;
Status ListDecoder::Feed(std::string_view chunk) { return impl_->Feed(chunk); }
Result<ListMeta> ListDecoder::Finish() { return impl_->Finish(); }

// A frame is a big-endian length and an event: 1 its type, 2 a wrapper around an enveloped object.
class WatchDecoder::Impl : public Reassembler {
 public:
  Impl(Kind kind, WatchSink sink) : kind_(kind), sink_(std::move(sink)) {}

  Status Finish() const { return End(true); }

 private:
  static constexpr size_t kLengthSize = 4;

  Result<size_t> Measure(std::string_view start) override {
    if (start.size() < kLengthSize) return start.size() + 1;
    size_t length = 0;
    for (size_t i = 0; i < kLengthSize; ++i) length = length << 8 | static_cast<uint8_t>(start[i]);
    return kLengthSize + length;
  }

  Status Consume(std::string_view frame) override {
    frame.remove_prefix(kLengthSize);
    ASSIGN_OR_RETURN(const std::string_view type, FindProtobufBytes(frame, 1));
    ASSIGN_OR_RETURN(const std::string_view wrapper, FindProtobufBytes(frame, 2));
    ASSIGN_OR_RETURN(const std::string_view body, FindProtobufBytes(wrapper, 1));
    if (type == "ERROR") {
      ASSIGN_OR_RETURN(ServerStatus status, DecodeServerStatus(body));
      sink_(std::move(status));
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(Object object, DecodeObject(kind_, body));
    if (type == "BOOKMARK") {
      sink_(Bookmark{MetadataOf(object).resource_version});
    } else if (type == "ADDED") {
      sink_(ObjectChange{ObjectChange::Type::kAdded, std::move(object)});
    } else if (type == "MODIFIED") {
      sink_(ObjectChange{ObjectChange::Type::kModified, std::move(object)});
    } else if (type == "DELETED") {
      sink_(ObjectChange{ObjectChange::Type::kDeleted, std::move(object)});
    } else {
      return absl::DataLossError(fmt::format("unknown watch event {:?}", type));
    }
    return absl::OkStatus();
  }

  Kind kind_;
  WatchSink sink_;
};

WatchDecoder::WatchDecoder(Kind kind, WatchSink sink)
    : impl_(std::make_unique<Impl>(kind, std::move(sink))) {}
WatchDecoder::~WatchDecoder() = default;
Status WatchDecoder::Feed(std::string_view chunk) { return impl_->Feed(chunk); }
Status WatchDecoder::Finish() { return impl_->Finish(); }

Result<Object> DecodeObject(Kind kind, std::string_view body) {
  Object object = BlankObject(kind);
  RETURN_IF_ERROR(ReadEnveloped(body, InfoOf(kind).name, TableOf(kind), StructOf(object)));
  return object;
}

Result<ServerStatus> DecodeServerStatus(std::string_view body) {
  ServerStatus status;
  RETURN_IF_ERROR(ReadEnveloped(body, "Status", ServerStatusTable(), &status));
  return status;
}

}  // namespace rebalancer::api

#include "rebalancer/api/snapshot_writer.h"

#include <array>
#include <ostream>

#include "field.h"
#include "rebalancer/api/emitter.h"

namespace rebalancer::api {
namespace {

template <typename T>
const T& ValueAs(const void* value) {
  return *static_cast<const T*>(value);
}

// Whether reading gives this member back when a snapshot leaves it out.
bool CanLeaveOut(const Field& field, const void* member) {
  if (!field.written) return true;
  if (field.holder != nullptr) return field.holder->size(member) == 0;
  switch (field.shape) {
    case Shape::kString:
      return ValueAs<std::string>(member).empty();
    case Shape::kBool:
    case Shape::kOwnsNodeName:
      return field.zero_is_default && !ValueAs<bool>(member);
    case Shape::kInt32:
      return field.zero_is_default && ValueAs<int32_t>(member) == 0;
    case Shape::kInt64:
      return field.zero_is_default && ValueAs<int64_t>(member) == 0;
    case Shape::kEnum:
      return field.EnumName(member).empty();
    case Shape::kStringMap:
    case Shape::kAnnotations:
      return ValueAs<StringMap>(member).empty();
    case Shape::kResourceList:
      return ValueAs<ResourceList>(member).empty();
    case Shape::kMessage:
      return std::ranges::all_of(field.children, [&](const Field& child) {
        return CanLeaveOut(child, child.MemberOf(member));
      });
    case Shape::kTime:
    case Shape::kCountOrPercent:
      break;
  }
  return false;
}

}  // namespace

class SnapshotWriter::Impl {
 public:
  Impl(std::ostream& out, SnapshotFormat format)
      : out_(out),
        emitter_(format == SnapshotFormat::kJson ? MakeJsonEmitter(out) : MakeYamlEmitter(out)) {
    emitter_->OpenMap();
    WriteEntry("apiVersion", "v1");
    emitter_->String("items");
    emitter_->OpenList();
  }

  void WriteItem(std::string_view api_version, std::string_view kind, const Field& table,
                 const void* item) {
    emitter_->OpenMap();
    WriteEntry("apiVersion", api_version);
    WriteEntry("kind", kind);
    WriteFields(table, item);
    emitter_->CloseMap();
  }

  Status Finish() {
    emitter_->CloseList();
    // Last, so that YAML that is cut anywhere lacks it.
    WriteEntry("kind", "List");
    emitter_->CloseMap();
    RETURN_IF_ERROR(emitter_->Finish());
    return out_.flush() ? absl::OkStatus() : absl::DataLossError("could not write the snapshot");
  }

 private:
  void WriteEntry(std::string_view key, std::string_view text) {
    emitter_->String(key);
    emitter_->String(text);
  }

  void WriteFields(const Field& message, const void* source) {
    for (const Field& field : message.children) {
      const void* member = field.MemberOf(source);
      if (field.name.empty()) {
        WriteFields(field, member);
      } else if (!CanLeaveOut(field, member)) {
        emitter_->String(field.name);
        WriteMember(field, member);
      }
    }
  }

  void WriteMember(const Field& field, const void* member) {
    const Holder* holder = field.holder;
    if (holder == nullptr) return WriteValue(field, member);
    if (holder->repeated) emitter_->OpenList();
    for (size_t i = 0; i < holder->size(member); ++i) WriteValue(field, holder->at(member, i));
    if (holder->repeated) emitter_->CloseList();
  }

  void WriteValue(const Field& field, const void* value) {
    switch (field.shape) {
      case Shape::kString:
        return emitter_->String(ValueAs<std::string>(value));
      case Shape::kBool:
        return emitter_->Literal(ValueAs<bool>(value) ? "true" : "false");
      case Shape::kInt32:
        return emitter_->Literal(std::to_string(ValueAs<int32_t>(value)));
      case Shape::kInt64:
        return emitter_->Literal(std::to_string(ValueAs<int64_t>(value)));
      case Shape::kEnum:
        return emitter_->String(field.EnumName(value));
      case Shape::kTime:
        return emitter_->String(FormatTime(ValueAs<Time>(value)));
      case Shape::kCountOrPercent: {
        const auto& [number, unit] = ValueAs<CountOrPercent>(value);
        if (unit == CountOrPercent::Unit::kCount) return emitter_->Literal(std::to_string(number));
        return emitter_->String(std::to_string(number) + '%');
      }
      case Shape::kStringMap:
      case Shape::kAnnotations:
        emitter_->OpenMap();
        for (const auto& [key, text] : ValueAs<StringMap>(value)) {
          if (field.shape == Shape::kStringMap || IsKeptAnnotation(key)) WriteEntry(key, text);
        }
        return emitter_->CloseMap();
      case Shape::kResourceList:
        emitter_->OpenMap();
        for (const auto& [name, amount] : ValueAs<ResourceList>(value)) {
          WriteEntry(name, FormatQuantity(amount));
        }
        return emitter_->CloseMap();
      case Shape::kOwnsNodeName:
        return WriteNodeNameOwner();
      case Shape::kMessage:
        emitter_->OpenMap();
        WriteFields(field, value);
        return emitter_->CloseMap();
    }
  }

  void WriteNodeNameOwner() {
    constexpr std::array kPath = {"fieldsV1", "f:spec", "f:nodeName"};
    emitter_->OpenList();
    emitter_->OpenMap();
    for (const char* key : kPath) {
      emitter_->String(key);
      emitter_->OpenMap();
    }
    for (size_t i = 0; i <= kPath.size(); ++i) emitter_->CloseMap();
    emitter_->CloseList();
  }

  std::ostream& out_;
  std::unique_ptr<Emitter> emitter_;
};

SnapshotWriter::SnapshotWriter(std::ostream& out, SnapshotFormat format)
    : impl_(std::make_unique<Impl>(out, format)) {}

SnapshotWriter::~SnapshotWriter() = default;

void SnapshotWriter::Write(const Object& object) {
  const KindInfo& info = InfoOf(KindOf(object));
  impl_->WriteItem(info.api_version, info.name, TableOf(info.kind), StructOf(object));
}

Status SnapshotWriter::Finish(const Origin& origin) {
  SnapshotInfo info{.format_version = SnapshotInfo::kFormatVersion,
                    .cluster_name = origin.cluster_name,
                    .time = origin.time,
                    .server_version = origin.server_version,
                    .memory = origin.memory,
                    .paused = origin.paused};
  for (const KindInfo& kind : AllKinds()) {
    if (std::ranges::count(origin.forbidden, kind.kind) == 0) info.listed.emplace_back(kind.name);
  }
  for (const Kind kind : origin.forbidden) info.forbidden.emplace_back(InfoOf(kind).name);
  impl_->WriteItem(SnapshotInfo::kApiVersion, SnapshotInfo::kKind, SnapshotInfoTable(), &info);
  return impl_->Finish();
}

}  // namespace rebalancer::api

#include "document_reader.h"

#include <fmt/format.h>

#include "input_limits.h"
#include "tape_binder.h"

namespace rebalancer::api {
namespace {

constexpr std::string_view kListSuffix = "List";

std::string_view GroupOf(std::string_view api_version) {
  const size_t slash = api_version.find('/');
  return api_version.substr(0, slash == std::string_view::npos ? 0 : slash);
}

const KindInfo* KindNamed(std::string_view name) {
  const auto found = std::ranges::find(AllKinds(), name, &KindInfo::name);
  return found == AllKinds().end() ? nullptr : &*found;
}

std::string_view ItemKindOf(std::string_view list_kind) {
  if (!list_kind.ends_with(kListSuffix)) return {};
  return list_kind.substr(0, list_kind.size() - kListSuffix.size());
}

}  // namespace

bool DocumentReader::Open(TokenType type, uint32_t line) {
  open_.push_back({tape_.Append(type, "", line)});
  if (open_.size() <= kMaxNesting) return true;
  return Stop(open_.back().at, fmt::format("nested more than {} levels deep", kMaxNesting));
}

bool DocumentReader::Close() {
  const auto [at, merges] = open_.back();
  open_.pop_back();
  tape_.Close(at);
  if (merges && tape_.TypeOf(at) == TokenType::kMap && !tape_.ResolveMerges(at)) {
    return Stop(at, "`<<` must name a map or a list of maps");
  }
  return open_.size() > 2 || EndValue(at);
}

bool DocumentReader::EndValue(Tape::Index at) {
  if (open_.size() == 1) return tape_.TypeOf(0) != TokenType::kMap || EndRootEntry(at);
  if (open_.size() == 2) {
    const bool is_item = root_.key == "items" && tape_.TypeOf(open_[1].at) == TokenType::kList;
    return !is_item || EndItem(at);
  }
  // Null is an empty YAML document, as after a final `---`.
  if (tape_.TypeOf(at) != TokenType::kNull) {
    ++documents_;
    if (!ReadValue(at, {})) return false;
  }
  root_ = {};
  tape_.Truncate(at);
  input_.MarkObjectBoundary();
  return field_status_.ok();
}

bool DocumentReader::EndRootEntry(Tape::Index at) {
  if (!root_.key) {
    root_.key = tape_.TextOf(at);
    return true;
  }
  if (root_.key == "kind" || root_.key == "apiVersion") {
    std::optional<std::string>& value = root_.key == "kind" ? root_.kind : root_.api_version;
    if (value) {
      return Stop(at, *root_.key + " is given twice; put a line of --- between YAML documents");
    }
    value = tape_.TextOf(at);
  }
  root_.key.reset();
  return true;
}

bool DocumentReader::EndItem(Tape::Index at) {
  input_.MarkObjectBoundary();
  const bool list_known = root_.kind && root_.api_version;
  if (!list_known && (tape_.TextAt(at, "kind").empty() || tape_.TextAt(at, "apiVersion").empty())) {
    return tape_.bytes() <= kMaxWaitingBytes ||
           Stop(at, "too many items come before the kind of their list; dump it as JSON");
  }
  if (!ReadValue(at, list_known ? TypeName{*root_.api_version, *root_.kind} : TypeName{})) {
    return false;
  }
  tape_.Truncate(at);
  return true;
}

bool DocumentReader::ReadValue(Tape::Index at, TypeName list) {
  if (tape_.TypeOf(at) != TokenType::kMap) {
    return Stop(at, "expected a Kubernetes object or list, as `kubectl get -o json` writes them");
  }
  TypeName type = {tape_.TextAt(at, "apiVersion"), tape_.TextAt(at, "kind")};
  if (type.kind.empty()) type.kind = ItemKindOf(list.kind);
  if (type.api_version.empty() && type.kind == ItemKindOf(list.kind)) {
    type.api_version = list.api_version;
  }
  if (tape_.Find(at, "items") && (at == 0 || type.kind.ends_with(kListSuffix))) {
    return ReadList(at, type);
  }
  if (type.kind.empty()) {
    return Stop(at, "an object has no kind; the file is cut off, or is not a Kubernetes dump");
  }
  if (type.kind == SnapshotInfo::kKind &&
      GroupOf(type.api_version) == GroupOf(SnapshotInfo::kApiVersion)) {
    return ReadInfo(at);
  }
  if (const KindInfo* info = KindNamed(ItemKindOf(type.kind)); info || type.kind == kListSuffix) {
    return Stop(at, "a list has no items; the file may be cut off");
  }
  const KindInfo* info = KindNamed(type.kind);
  if (info == nullptr) return true;
  if (type.api_version.empty()) return Stop(at, fmt::format("a {} has no apiVersion", info->name));
  if (GroupOf(type.api_version) == GroupOf(info->api_version)) ReadObject(at, info->kind);
  return true;
}

bool DocumentReader::ReadList(Tape::Index at, TypeName type) {
  // kubectl and we both write the kind after the items, so it proves that they are all there.
  if (!type.kind.ends_with(kListSuffix)) {
    return Stop(at, "the list does not end in `kind: List`; the file is cut off");
  }
  const KindInfo* info = KindNamed(ItemKindOf(type.kind));
  if (info != nullptr && GroupOf(type.api_version) == GroupOf(info->api_version)) {
    summary_.seen.set(static_cast<size_t>(info->kind));
  }
  const Tape::Index items = *tape_.Find(at, "items");
  if (tape_.TypeOf(items) == TokenType::kNull) return true;
  if (tape_.TypeOf(items) != TokenType::kList) return Stop(items, "items: expected a list");
  for (Tape::Index item = items + 1; item < tape_.After(items); item = tape_.After(item)) {
    if (!ReadValue(item, type)) return false;
  }
  return true;
}

void DocumentReader::ReadObject(Tape::Index at, Kind kind) {
  if (!field_status_.ok()) return;
  Object object = BlankObject(kind);
  Status status = BindTape(TableOf(kind), tape_, at, StructOf(object));
  if (status.ok() && MetadataOf(object).name.empty()) {
    status = absl::InvalidArgumentError(
        fmt::format("line {}: metadata.name: missing", tape_.LineOf(at)));
  }
  if (status.ok()) {
    summary_.seen.set(static_cast<size_t>(kind));
    sink_(std::move(object));
    return;
  }
  const std::optional<Tape::Index> metadata = tape_.Find(at, "metadata");
  const std::string_view ns = tape_.TextAt(metadata, "namespace");
  const std::string name =
      fmt::format("{}{}{}", ns, ns.empty() ? "" : "/", tape_.TextAt(metadata, "name"));
  field_status_ = absl::InvalidArgumentError(
      fmt::format("{} (in {} {:?})", MessageOf(status), InfoOf(kind).name, name));
}

bool DocumentReader::ReadInfo(Tape::Index at) {
  SnapshotInfo info;
  const Status status = BindTape(SnapshotInfoTable(), tape_, at, &info);
  if (info.format_version > SnapshotInfo::kFormatVersion) {
    return Stop(at, fmt::format("the snapshot has format version {}, and this rebalancer reads up "
                                "to {}; use a newer rebalancer",
                                info.format_version, SnapshotInfo::kFormatVersion));
  }
  field_status_.Update(status);
  if (info.format_version < 1) {
    field_status_.Update(absl::InvalidArgumentError(
        fmt::format("line {}: SnapshotInfo has no formatVersion", tape_.LineOf(at))));
  }
  summary_.own_snapshot = true;
  summary_.origin = {info.cluster_name, info.time,  info.server_version, {},
                     info.memory,       info.paused};
  for (const std::string& name : info.forbidden) {
    if (const KindInfo* kind = KindNamed(name)) summary_.origin.forbidden.push_back(kind->kind);
  }
  for (const KindInfo& kind : AllKinds()) {
    if (info.listed.empty() ? kind.kind <= Kind::kResourceQuota
                            : std::ranges::count(info.listed, kind.name) > 0)
      summary_.seen.set(static_cast<size_t>(kind.kind));
  }
  return true;
}

bool DocumentReader::Stop(Tape::Index at, std::string_view problem) {
  status_ = absl::InvalidArgumentError(fmt::format("line {}: {}", tape_.LineOf(at), problem));
  return false;
}

}  // namespace rebalancer::api

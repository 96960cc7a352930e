#pragma once

#include "enum_names.h"
#include "field_builder.h"

// The one description of every field that we read: {JSON name, protobuf number, member}. A row with
// rows in place of a member is a nested message whose fields go into the same struct.
namespace rebalancer::api {

// Nested in protobuf, but inline in JSON.
inline constexpr std::string_view kInline;

inline Message<DiskSource> Disk(std::string_view id_name, uint32_t id_number,
                                uint32_t read_only_number) {
  return {{id_name, id_number, &DiskSource::id},
          {"readOnly", read_only_number, &DiskSource::read_only}};
}

// In field_table_container.cc.
template <>
Message<Container> MessageFor();
template <>
Message<ResourceRequirements> MessageFor();
template <>
Message<SecurityContext> MessageFor();
template <>
Message<Volume> MessageFor();

// In field_table_pod.cc, and used by other kinds too.
template <>
Message<ObjectMeta> MessageFor();
template <>
Message<Condition> MessageFor();
template <>
Message<LabelSelector> MessageFor();
template <>
Message<NodeSelector> MessageFor();
template <>
Message<Taint> MessageFor();
template <>
Message<Toleration> MessageFor();
template <>
Message<Present> MessageFor();
template <>
Message<Named> MessageFor();
template <>
Message<PodSpec> MessageFor();
template <>
Message<Pod> MessageFor();

}  // namespace rebalancer::api

#pragma once

#include <cstddef>

// Input past these is refused. docs/snapshots.md states them.
namespace rebalancer::api {

inline constexpr size_t kMebibyte = size_t{1} << 20;

// Ten times what etcd stores by default.
inline constexpr size_t kMaxObjectBytes = 16 * kMebibyte;
inline constexpr size_t kMaxNesting = 200;
// Items that wait in memory because their kind is only given after them, on their list.
inline constexpr size_t kMaxWaitingBytes = 2048 * kMebibyte;
// YAML aliases may add kMaxObjectBytes at once, and in the long run this many times the text.
inline constexpr size_t kMaxAliasGrowth = 20;

}  // namespace rebalancer::api

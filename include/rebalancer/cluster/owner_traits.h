#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "rebalancer/api/kind.h"
#include "rebalancer/cluster/store.h"

namespace rebalancer::cluster {

// When an owner makes the replacement of an evicted pod.
enum class Replaces : uint8_t {
  kNever,
  kAtOnce,  // While the victim is still terminating.
  kOnceItHasGone,
  kInItsOwnTime,  // Or not at all: a Job backs off for minutes, and an operator does as it sees
                  // fit.
};

// How it names that replacement.
enum class Naming : uint8_t {
  kUnknown,
  kAsVictim,
  kGenerated,  // Its own name, a dash and five random characters.
};

// All that we assume about a kind of owner. Nothing else tests an owner's kind.
struct OwnerTraits {
  std::string_view group;  // What its apiVersion starts with.
  std::string_view kind;
  Replaces replaces;
  // Set where we read the owners themselves, and so know their replica counts and templates.
  std::optional<api::Kind> read_as;
  Table<ControllerRecord> Store::Tables::*table = nullptr;
  Naming naming = Naming::kUnknown;
  bool one_on_each_node = false;
  bool pods_have_roles = false;  // The pods differ, and a replacement takes the victim's role.
  bool runs_to_completion = false;
  bool is_operator = false;  // Its pods need not be alike, and one may be a primary.

  bool replaces_promptly() const {
    return replaces == Replaces::kAtOnce || replaces == Replaces::kOnceItHasGone;
  }
};

// `owner` is null for a bare pod.
const OwnerTraits& TraitsOf(const api::OwnerReference* owner);

}  // namespace rebalancer::cluster

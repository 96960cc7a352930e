#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "rebalancer/cluster/pod_groups.h"

namespace rebalancer::cluster {

using Identities = std::vector<Identity*>;
using Postings = absl::flat_hash_map<std::string_view, Identities>;

// The identities that have one label. They are sorted by its value only when a query asks for that,
// since some labels differ in every pod and no selector reads them.
class LabelIndex {
 public:
  void Add(Identity& identity) { unsorted_.push_back(&identity); }

  const Postings& ByValueOf(std::string_view key) {
    for (Identity* identity : std::exchange(unsorted_, {}))
      by_value_[*api::Find(identity->labels->labels, key)].push_back(identity);
    return by_value_;
  }

 private:
  Identities unsorted_;
  Postings by_value_;
};

}  // namespace rebalancer::cluster

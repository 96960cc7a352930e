#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "rebalancer/api/meta.h"

namespace rebalancer::cluster {

// Names a workload across rebuilds of the Cluster, and across runs.
class WorkloadId {
 public:
  WorkloadId() = default;
  // As text() gave it.
  explicit WorkloadId(std::string text) : text_(std::move(text)) {}
  WorkloadId(const std::string& ns, const std::string& kind, const std::string& name)
      : text_(ns + "/" + kind + "/" + name) {}

  // For an owner that was deleted and made again, while its old pods are still there.
  WorkloadId WithUid(const std::string& uid) const { return WorkloadId(text_ + "/" + uid); }

  // "shop/ReplicaSet/web-5d4f".
  const std::string& text() const { return text_; }

  std::string_view ns() const { return std::string_view(text_).substr(0, text_.find('/')); }

  // Its namespace and its owner's kind and name. Unset if it has a uid too.
  std::optional<std::pair<std::string, api::OwnerReference>> Owner() const;

  auto operator<=>(const WorkloadId&) const = default;

 private:
  std::string text_;
};

}  // namespace rebalancer::cluster

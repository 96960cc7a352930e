#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rebalancer::scheduler {

// The Kubernetes minor release whose scheduler we model, and what differs between releases.
struct KubernetesVersion {
  static constexpr int kOldest = 30;
  static constexpr int kNewest = 36;

  int minor = 34;

  bool counts_volume_attachments() const { return minor >= 32; }
  bool scores_resident_sidecars() const { return minor >= 32; }
  bool balance_skips_empty_requests() const { return minor >= 33; }
  bool counts_sidecar_ports() const { return minor >= 34; }
  bool tests_namespace_selector_on_no_labels() const { return minor >= 34; }
  bool balance_scores_the_change() const { return minor >= 36; }
  bool counts_image_volumes() const { return minor >= 36; }
};

struct VersionChoice {
  KubernetesVersion version;
  std::optional<std::string> warning;  // Set when the server is outside the range that we model.
};

// From a version such as "v1.33.4-gke.12". An empty one gives the default, without a warning.
VersionChoice ChooseVersion(std::string_view server_version);

}  // namespace rebalancer::scheduler

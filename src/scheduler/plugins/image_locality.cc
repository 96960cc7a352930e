#include <algorithm>

#include "../plugins.h"

namespace rebalancer::scheduler {
namespace {

constexpr int64_t kIgnoredBytes = int64_t{23} << 20;
constexpr int64_t kMostBytesPerContainer = int64_t{1000} << 20;

std::string WithTag(const std::string& image) {
  const size_t last = image.find_last_of(":/");
  return last != std::string::npos && image[last] == ':' ? image : image + ":latest";
}

}  // namespace

std::vector<int64_t> ScoreImageLocality(const Cycle& cycle) {
  std::vector<int64_t> by_node;
  const auto add = [&](const std::string& name) {
    const cluster::ImageSpread* image = cycle.nodes.FindImage(WithTag(name));
    if (image == nullptr) return;
    const double spread = static_cast<double>(image->nodes.size()) / cycle.nodes.size();
    const auto bytes = static_cast<int64_t>(static_cast<double>(image->size_bytes) * spread);
    by_node.resize(cycle.nodes.size());
    for (const cluster::NodeId node : image->nodes) by_node[node] += bytes;
  };
  std::ranges::for_each(*cycle.spec.images, add);
  for (const api::Volume& volume : *cycle.pod.record->volumes) {
    if (volume.image && cycle.release.counts_image_volumes()) add(volume.image->reference);
  }
  const int64_t most =
      kMostBytesPerContainer * std::max<int64_t>(std::ssize(*cycle.spec.images), 1);
  for (int64_t& bytes : by_node) {
    bytes = bytes <= kIgnoredBytes
                ? 0
                : kMaxScore * (std::min(bytes, most) - kIgnoredBytes) / (most - kIgnoredBytes);
  }
  return by_node;
}

}  // namespace rebalancer::scheduler

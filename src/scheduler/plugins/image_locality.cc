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

// An image counts for less, the fewer nodes have it.
int64_t WeighedBytes(const cluster::ImageSpread& image, cluster::NodeId nodes) {
  const double spread = static_cast<double>(image.nodes.size()) / nodes;
  return static_cast<int64_t>(static_cast<double>(image.size_bytes) * spread);
}

ScoreByNode ScoreImages(std::span<const cluster::ImageSpread* const> images, int64_t most,
                        cluster::NodeId nodes) {
  std::vector<int64_t> by_node(nodes);
  for (const cluster::ImageSpread* image : images) {
    const int64_t bytes = WeighedBytes(*image, nodes);
    for (const cluster::NodeId node : image->nodes) by_node[node] += bytes;
  }
  ScoreByNode scores(nodes);
  std::ranges::transform(by_node, scores.begin(), [most](int64_t bytes) {
    return kMaxScore * (std::clamp(bytes, kIgnoredBytes, most) - kIgnoredBytes) /
           (most - kIgnoredBytes);
  });
  return scores;
}

}  // namespace

const ScoreByNode& ImageScores::For(const Cycle& cycle) {
  constexpr size_t kMostKept = 256;
  std::vector<const cluster::ImageSpread*> images;
  int64_t most_on_a_node = 0;
  const auto add = [&](const std::string& name) {
    const cluster::ImageSpread* image = cycle.nodes.FindImage(WithTag(name));
    if (image == nullptr) return;
    images.push_back(image);
    most_on_a_node += std::max<int64_t>(WeighedBytes(*image, cycle.nodes.size()), 0);
  };
  std::ranges::for_each(*cycle.spec.images, add);
  for (const api::Volume& volume : *cycle.pod.record->volumes) {
    if (volume.image && cycle.version.counts_image_volumes()) add(volume.image->reference);
  }
  if (most_on_a_node <= kIgnoredBytes) images.clear();
  const int64_t most =
      kMostBytesPerContainer * std::max<int64_t>(std::ssize(*cycle.spec.images), 1);
  if (known_.size() > kMostKept) known_.clear();
  const auto [place, added] = known_.try_emplace({most, images});
  if (added) place->second = ScoreImages(images, most, cycle.nodes.size());
  return place->second;
}

}  // namespace rebalancer::scheduler

#include <algorithm>

#include <fmt/format.h>

#include "eligibility/start_hazards.h"

namespace rebalancer::planner {
namespace {

// A node lists only its 50 largest images, so the pods that run there are evidence too.
bool HasImage(const cluster::Cluster& cluster, cluster::NodeId node, const std::string& image) {
  const std::string_view last_part = std::string_view(image).substr(image.rfind('/') + 1);
  const std::string_view name = last_part.substr(0, last_part.find_first_of(":@"));
  const auto is_it = [&](const std::string& other) {
    return other.find(name) != std::string::npos && CanonicalImage(other) == image;
  };
  return std::ranges::any_of(
             cluster.nodes()[node].images,
             [&](const auto& cached) { return std::ranges::any_of(cached->names, is_it); }) ||
         std::ranges::any_of(cluster.load(node).pods, [&](const cluster::Pod* pod) {
           return IsSeenServing(*pod) && std::ranges::any_of(*pod->spec().images, is_it);
         });
}

// The pods that could not pull the image, in name order.
std::vector<const cluster::Pod*> FailuresToPull(const cluster::Cluster& cluster,
                                                const std::string& image) {
  std::vector<const cluster::Pod*> pods;
  for (const cluster::Pod* pod : cluster.failing_pulls()) {
    if (std::ranges::count(pod->record->health->unpullable_images, image, CanonicalImage) > 0)
      pods.push_back(pod);
  }
  std::ranges::sort(pods, cluster::PodOrder(), &cluster::Pod::record);
  return pods;
}

void AddHazardsOfImage(const cluster::Cluster& cluster, const std::string& named,
                       api::PullPolicy policy, std::vector<StartHazard>& hazards) {
  const bool never_pulled = policy == api::PullPolicy::kNever ||
                            (named.starts_with("localhost/") && policy != api::PullPolicy::kAlways);
  if (!never_pulled && cluster.failing_pulls().empty()) return;
  const std::string image = CanonicalImage(named);
  const auto lacking = [&] {
    return NodesWhere(cluster.nodes(), [&](cluster::NodeId node) {
      return policy == api::PullPolicy::kAlways || !HasImage(cluster, node, image);
    });
  };
  if (never_pulled) {
    hazards.push_back(
        {lacking(), fmt::format("is not seen to have its image {}, and would not pull it", named),
         "load the image there, or serve it from a registry", StartHazard::Certainty::kDoubt});
    return;
  }
  // A tag that has been deleted, or credentials that have lapsed, fail on every node alike.
  const std::vector<const cluster::Pod*> failures = FailuresToPull(cluster, image);
  if (failures.empty()) return;
  const std::string example = failures.front()->record->FullName();
  hazards.push_back({lacking(),
                     fmt::format("would have to pull its image {}, as {} cannot", named, example),
                     "mend or delete " + example, StartHazard::Certainty::kDoubt});
}

}  // namespace

std::string CanonicalImage(std::string_view image) {
  for (const std::string_view implied : {"index.docker.io/", "docker.io/", "library/"}) {
    if (image.starts_with(implied)) image.remove_prefix(implied.size());
  }
  const size_t tag = std::min(image.find_first_of(":@", image.rfind('/') + 1), image.size());
  // Beside a digest the tag means nothing.
  if (const size_t digest = image.find('@', tag); digest != std::string_view::npos)
    return fmt::format("{}{}", image.substr(0, tag), image.substr(digest));
  return fmt::format("{}{}", image, tag == image.size() ? ":latest" : "");
}

void AddImageHazards(const cluster::Cluster& cluster, const cluster::Pod& pod,
                     const cluster::PodSpec& spec, std::vector<StartHazard>& hazards) {
  for (size_t i = 0; i < spec.containers.size(); ++i)
    AddHazardsOfImage(cluster, (*spec.images)[i], spec.containers[i].pull_policy, hazards);
  for (const api::Volume& volume : *pod.record->volumes) {
    if (volume.image)
      AddHazardsOfImage(cluster, volume.image->reference, api::PullPolicy::kUnset, hazards);
  }
}

}  // namespace rebalancer::planner

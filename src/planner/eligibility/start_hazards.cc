#include "eligibility/start_hazards.h"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "rebalancer/api/annotations.h"

namespace rebalancer::planner {
namespace {

using cluster::NodeId;
using cluster::NodeSet;
constexpr auto kDoubt = StartHazard::Certainty::kDoubt;

// Whether the pod's author has asked for nodes with that label, or made way for them.
bool AsksFor(const cluster::NodeRules& rules, std::string_view key, std::string_view value) {
  const auto is_key = [&](const std::string& other) {
    return other.ends_with(key);
  };  // Or its beta form.
  const auto names_it = [&](const api::NodeSelectorTerm& term) {
    return std::ranges::any_of(term.match_expressions, [&](const api::Requirement& rule) {
      return is_key(rule.key) && rule.op == api::SelectorOperator::kIn &&
             std::ranges::count(rule.values, value) > 0;
    });
  };
  return std::ranges::any_of(
             rules.node_selector,
             [&](const auto& label) { return is_key(label.first) && label.second == value; }) ||
         (rules.affinity.required &&
          std::ranges::any_of(rules.affinity.required->terms, names_it)) ||
         std::ranges::any_of(rules.affinity.preferred, names_it,
                             &api::PreferredNodeTerm::preference) ||
         std::ranges::any_of(rules.tolerations, [&](const api::Toleration& toleration) {
           return is_key(toleration.key) && toleration.value == value;
         });
}

void AddSharedDisks(const cluster::Cluster& cluster, const cluster::Pod& pod,
                    std::vector<StartHazard>& hazards) {
  const cluster::Store& store = cluster.store();
  for (const api::Volume& volume : *pod.record->volumes) {
    if (cluster::IsShareable(store, volume, *pod.record)) continue;
    const api::PersistentVolumeClaim* claim = cluster::ClaimOf(store, volume, *pod.record);
    const auto* behind =
        claim != nullptr ? Lookup(store.tables().volumes, "", claim->volume_name) : nullptr;
    // Nothing attaches an NFS share, so nothing enforces its access mode.
    if (behind != nullptr && behind->nfs) continue;
    if (volume.gce_persistent_disk && volume.gce_persistent_disk->read_only) continue;

    std::map<NodeId, int32_t> others = cluster.volume_use().UsersOf(volume, *pod.record);
    if (--others[pod.node] <= 0) others.erase(pod.node);
    const bool awaited =
        claim != nullptr &&
        std::ranges::any_of(cluster.waiting_pods(), [&](const cluster::Pod* other) {
          return std::ranges::any_of(*other->record->volumes, [&](const api::Volume& used) {
            return cluster::ClaimOf(store, used, *other->record) == claim;
          });
        });
    if (others.empty() && !awaited) continue;
    StartHazard hazard = {
        cluster.nodes().all(),
        fmt::format(
            "cannot attach its volume {} while another pod uses it, since that is ReadWriteOnce",
            volume.name),
        "give each pod a volume of its own, or use ReadWriteMany"};
    if (others.size() == 1 && !awaited) hazard.nodes.Remove(others.begin()->first);
    hazards.push_back(std::move(hazard));
  }
}

void AddRuntimeFeatures(const cluster::Cluster& cluster, const cluster::PodNeeds& needs,
                        std::vector<StartHazard>& hazards) {
  const cluster::NodeIndex& nodes = cluster.nodes();
  const auto add = [&](std::string_view feature, auto lacks) {
    hazards.push_back({NodesWhere(nodes, [&](NodeId node) { return lacks(nodes[node]); }),
                       fmt::format("has a container runtime without {}", feature),
                       "select the nodes that have it"});
  };
  if (needs.strict_supplemental_groups) {
    add("supplementalGroupsPolicy",
        [](const cluster::NodeRecord& node) { return node.supplemental_groups_policy == false; });
  }

  const auto* runtime = Lookup(cluster.store().tables().runtime_classes, "", needs.runtime_class);
  if (runtime == nullptr && !needs.runtime_class.empty()) return;
  const std::string handler = runtime != nullptr ? runtime->handler : "";
  // A node that reports no handlers tells us nothing.
  const auto no_handler = [&](auto suits) {
    return [&, suits](const cluster::NodeRecord& node) {
      return !node.runtime_handlers.empty() &&
             std::ranges::none_of(node.runtime_handlers, [&](const api::RuntimeHandler& one) {
               return one.name == handler && std::invoke(suits, one);
             });
    };
  };
  if (runtime != nullptr)
    add("the handler " + handler, no_handler([](const api::RuntimeHandler&) { return true; }));
  if (needs.user_namespace)
    add("user namespaces", no_handler(&api::RuntimeHandler::user_namespaces));
  if (needs.recursive_read_only_mounts)
    add("recursive read-only mounts", no_handler(&api::RuntimeHandler::recursive_read_only_mounts));
}

void AddUnsafeSysctls(const cluster::Cluster& cluster, const cluster::PodNeeds& needs,
                      std::vector<StartHazard>& hazards) {
  for (const std::string& sysctl : needs.unsafe_sysctls) {
    const auto proves_it = [&](const cluster::Pod* other) {
      return IsSeenServing(*other) &&
             std::ranges::count(other->spec().needs->unsafe_sysctls, sysctl) > 0;
    };
    hazards.push_back({NodesWhere(cluster.nodes(),
                                  [&](NodeId node) {
                                    return std::ranges::none_of(cluster.load(node).pods, proves_it);
                                  }),
                       "is not seen to allow the unsafe sysctl " + sysctl,
                       "start its replacement first, or move it by hand", kDoubt});
  }
}

}  // namespace

StartHazards::StartHazards(const cluster::Cluster& cluster)
    : cluster_(cluster), unready_(NodeSet::None(cluster.nodes().size())) {
  const cluster::NodeIndex& nodes = cluster.nodes();
  const NodeSet none = unready_;
  for (NodeId node = 0; node < nodes.size(); ++node) {
    const cluster::NodeRecord& record = nodes[node];
    if (!record.ready) unready_.Add(node);
    for (const cluster::NodeProblem& problem : record.problems)
      problems_.try_emplace(problem, none).first->second.Add(node);
    platforms_.try_emplace({record.os, record.architecture}, none).first->second.Add(node);
  }
}

std::vector<StartHazard> StartHazards::For(const cluster::Pod& pod,
                                           const cluster::PodSpec& spec) const {
  std::vector<StartHazard> hazards;
  AddSharedDisks(cluster_, pod, hazards);
  if (!freed_.empty())
    hazards.push_back({.nodes = freed_,
                       .what = "has just been freed",
                       .remedy = "run again",
                       .reason = HoldReason::kUnsettledNode});
  AddDrivers(pod, hazards);
  AddNodeProblems(pod, hazards);
  AddPlatforms(pod, spec, hazards);
  AddImageHazards(cluster_, pod, spec, hazards);
  AddRuntimeFeatures(cluster_, *spec.needs, hazards);
  AddUnsafeSysctls(cluster_, *spec.needs, hazards);
  return hazards;
}

void StartHazards::AddNodeProblems(const cluster::Pod& pod,
                                   std::vector<StartHazard>& hazards) const {
  const auto add = [&](const NodeSet& nodes, std::string what, StartHazard::Certainty certainty) {
    hazards.push_back(
        {nodes, std::move(what), "mend or cordon the node", certainty, HoldReason::kUnsettledNode});
  };
  if (!unready_.empty()) add(unready_, "is not Ready", StartHazard::Certainty::kKnown);
  for (const auto& [problem, nodes] : problems_) {
    // The pod runs under that condition now, so it is no harm.
    if (!problem.certain && nodes.Contains(pod.node)) continue;
    add(nodes, "reports " + problem.condition,
        problem.certain ? StartHazard::Certainty::kKnown : kDoubt);
  }
}

bool StartHazards::IsSeenToRun(const cluster::PodSpec& spec, const Platform& platform) const {
  // That a node has an image proves nothing: one for another architecture can be pulled.
  const auto [place, added] = images_by_platform_.try_emplace(platform);
  std::set<std::string>& running = place->second;
  if (added) {
    std::set<const std::vector<std::string>*> lists;
    platforms_.at(platform).ForEach([&](NodeId node) {
      for (const cluster::Pod* pod : cluster_.load(node).pods) {
        if (!IsSeenServing(*pod) || !lists.insert(pod->spec().images.get()).second) continue;
        for (const std::string& image : *pod->spec().images) running.insert(CanonicalImage(image));
      }
    });
  }
  return std::ranges::all_of(*spec.images, [&](const std::string& image) {
    return running.contains(CanonicalImage(image));
  });
}

void StartHazards::AddPlatforms(const cluster::Pod& pod, const cluster::PodSpec& spec,
                                std::vector<StartHazard>& hazards) const {
  const cluster::NodeRecord& home = cluster_.nodes()[pod.node];
  const auto differs = [](std::string_view a, std::string_view b) {
    return !a.empty() && !b.empty() && a != b;
  };
  for (const auto& [platform, nodes] : platforms_) {
    if (differs(spec.needs->os, platform.os)) {
      hazards.push_back(
          {nodes, fmt::format("runs {}, and so refuses a pod for {}", platform.os, spec.needs->os),
           fmt::format("give it a nodeSelector on {}", cluster::kOsKey)});
      continue;
    }
    const bool other_os = differs(home.os, platform.os) && spec.needs->os.empty() &&
                          !AsksFor(*spec.node_rules, cluster::kOsKey, platform.os);
    const bool other_architecture =
        differs(home.architecture, platform.architecture) &&
        !AsksFor(*spec.node_rules, cluster::kArchitectureKey, platform.architecture);
    if ((!other_os && !other_architecture) || IsSeenToRun(spec, platform)) continue;
    hazards.push_back(
        {nodes,
         fmt::format("is {}, where its images are not seen to run",
                     other_os ? platform.os : platform.architecture),
         fmt::format("give it a node affinity that lists the values of {} on which it runs",
                     other_os ? cluster::kOsKey : cluster::kArchitectureKey),
         kDoubt});
  }
}

void StartHazards::AddDrivers(const cluster::Pod& pod, std::vector<StartHazard>& hazards) const {
  const auto add = [&](const std::string& driver) {
    const auto [place, added] = nodes_by_driver_.try_emplace(driver);
    NodeSet& with_driver = place->second;
    if (added) {
      with_driver = NodesWhere(cluster_.nodes(), [&](NodeId node) {
        const auto* listed =
            Lookup(cluster_.store().tables().csi_nodes, "", cluster_.nodes().NameOf(node));
        return listed != nullptr &&
               std::ranges::count(listed->drivers, driver, &api::CsiNodeDriver::name) > 0;
      });
    }
    // If not even the pod's own node lists it, we have not been shown the CSINodes.
    if (!with_driver.Contains(pod.node)) return;
    NodeSet without = cluster_.nodes().all();
    without -= with_driver;
    hazards.push_back({std::move(without), "does not run the CSI driver " + driver,
                       "run the driver there, or select the nodes that have it"});
  };
  for (const cluster::CsiVolume& volume : cluster_.volume_use().CsiVolumesOf(*pod.record))
    add(volume.driver);
  for (const api::Volume& volume : *pod.record->volumes) {
    if (!volume.csi_driver.empty()) add(volume.csi_driver);
  }
}

Hold StartHazard::HoldForLandingOn(const std::string& node) const {
  return {.reason = reason,
          .detail = fmt::format("it could land on {}, which {}", node, what),
          .remedy = remedy,
          .wrong_landing = node};
}

std::optional<Hold> CheckLandings(std::span<const StartHazard> hazards,
                                  const scheduler::Prediction& prediction, Method method,
                                  const cluster::NodeIndex& nodes) {
  for (const StartHazard& hazard : hazards) {
    if (hazard.certainty == kDoubt && StartsReplacementFirst(method)) continue;
    for (const scheduler::Landing& landing : prediction.landings) {
      if (hazard.nodes.Contains(landing.node))
        return hazard.HoldForLandingOn(nodes.NameOf(landing.node));
    }
  }
  return std::nullopt;
}

std::optional<Hold> CheckClaimedData(const cluster::Cluster& cluster, const cluster::Pod& pod) {
  const cluster::Store& store = cluster.store();
  for (const api::Volume& volume : *pod.record->volumes) {
    const api::PersistentVolumeClaim* claim = cluster::ClaimOf(store, volume, *pod.record);
    const auto* behind = claim != nullptr && !volume.ephemeral
                             ? Lookup(store.tables().volumes, "", claim->volume_name)
                             : nullptr;
    if (behind == nullptr) continue;
    if (behind->metadata.deletion_timestamp) {
      return Hold{HoldReason::kWouldNotStart,
                  fmt::format("its volume {} is being deleted, so it would not be attached again",
                              volume.name),
                  "none; move its data by hand"};
    }
    if ((!behind->host_path && !behind->local) || ConsentsToEviction(*pod.record)) continue;
    // The scheduler keeps the pod with a volume that names one node.
    if (behind->required_node_affinity &&
        cluster.nodes().Matching(*behind->required_node_affinity).Count() <= 1)
      continue;
    return Hold{
        HoldReason::kProtected,
        fmt::format("keeps data on its node (volume {}, behind a claim)", volume.name),
        fmt::format("if every node has that data, annotate it {}", api::annotation::kEvict)};
  }
  return std::nullopt;
}

}  // namespace rebalancer::planner

#include "features.h"

#include <algorithm>

#include "harness/objects.h"
#include "scenario.h"

namespace rebalancer::e2e {
namespace {

using Removal = std::function<void(Situation&)>;
using Features = std::vector<Feature>;

template <typename T>
Removal InEach(std::function<void(T&)> change) {
  return [change = std::move(change)](Situation& situation) {
    for (api::Object& object : situation.others) {
      if (T* typed = std::get_if<T>(&object)) change(*typed);
    }
  };
}

Removal InSpec(std::function<void(api::PodSpec&)> change) {
  return [change = std::move(change)](Situation& situation) { change(situation.incoming.spec); };
}

Removal InResidents(std::function<void(api::PodSpec&)> change) {
  return InEach<api::Pod>([change = std::move(change)](api::Pod& pod) { change(pod.spec); });
}

Removal InAllPods(const std::function<void(api::PodSpec&)>& change) {
  return [incoming = InSpec(change), residents = InResidents(change)](Situation& situation) {
    incoming(situation);
    residents(situation);
  };
}

Removal InContainers(std::function<void(api::Container&)> change) {
  return InSpec([change = std::move(change)](api::PodSpec& spec) {
    std::ranges::for_each(spec.containers, change);
    std::ranges::for_each(spec.init_containers, change);
  });
}

Removal InPodTerms(std::function<void(api::PodAffinityTerm&)> change) {
  return InAllPods([change = std::move(change)](api::PodSpec& spec) {
    for (auto* terms : {&spec.affinity.pod_affinity, &spec.affinity.pod_anti_affinity}) {
      std::ranges::for_each(terms->required, change);
      std::ranges::for_each(terms->preferred, change, &api::WeightedPodAffinityTerm::term);
    }
  });
}

Removal InSpread(std::function<void(api::TopologySpreadConstraint&)> change) {
  return InSpec([change = std::move(change)](api::PodSpec& spec) {
    std::ranges::for_each(spec.topology_spread_constraints, change);
  });
}

Removal Without(api::Kind kind) {
  return [kind](Situation& situation) {
    std::erase_if(situation.others, [&](const api::Object& o) { return api::KindOf(o) == kind; });
  };
}

void EraseKey(auto& map, std::string_view key) {
  std::erase_if(map, [&](const auto& entry) { return entry.first == key; });
}

// The API server merges matchLabelKeys into the selector, where no other rule names this label.
void ForgetRevision(std::optional<api::LabelSelector>& selector) {
  if (!selector) return;
  std::erase_if(selector->match_expressions, [](const auto& e) { return e.key == "revision"; });
}

Features NodeFeatures() {
  const auto taints = [](api::TaintEffect effect) {
    return InEach<api::Node>([effect](api::Node& node) {
      std::erase_if(node.taints, [&](const api::Taint& taint) { return taint.effect == effect; });
    });
  };
  const auto node_terms = [](const std::function<void(api::NodeSelectorTerm&)>& change) {
    return InSpec([change](api::PodSpec& spec) {
      api::NodeAffinity& affinity = spec.affinity.node_affinity;
      if (affinity.required) std::ranges::for_each(affinity.required->terms, change);
      std::ranges::for_each(affinity.preferred, change, &api::PreferredNodeTerm::preference);
    });
  };
  return {
      {"cordon", InEach<api::Node>([](auto& node) { node.unschedulable = false; })},
      {"NoSchedule taint", taints(api::TaintEffect::kNoSchedule)},
      {"NoExecute taint", taints(api::TaintEffect::kNoExecute)},
      {"PreferNoSchedule taint", taints(api::TaintEffect::kPreferNoSchedule)},
      {"toleration", InSpec([](auto& spec) { spec.tolerations.clear(); })},
      {"nodeSelector", InSpec([](auto& spec) { spec.node_selector.clear(); })},
      {"required node affinity", InSpec([](auto& s) { s.affinity.node_affinity.required = {}; })},
      {"preferred node affinity", InSpec([](auto& s) { s.affinity.node_affinity.preferred = {}; })},
      {"matchFields", node_terms([](auto& term) { term.match_fields.clear(); })},
      {"Gt and Lt", node_terms([](auto& term) {
         for (api::Requirement& e : term.match_expressions) {
           if (e.key == "generation") e = {e.key, api::SelectorOperator::kExists};
         }
       })},
      {"node images", InEach<api::Node>([](auto& node) { node.images.clear(); })},
      {"node without a zone", InEach<api::Node>([](api::Node& node) {
         api::StringMap& labels = node.metadata.labels;
         if (api::Find(labels, kZoneKey) == nullptr) labels.emplace_back(kZoneKey, "a");
       })},
  };
}

Features ResourceFeatures() {
  const auto init_containers = [](api::ContainerRestartPolicy policy, auto change) {
    return InSpec([=](api::PodSpec& spec) {
      for (api::Container& container : spec.init_containers) {
        if (container.restart_policy == policy) change(container);
      }
    });
  };
  const auto no_requests = [](api::Container& container) { container.resources = {}; };
  const auto no_ports = [](api::Container& container) { container.ports.clear(); };
  using enum api::ContainerRestartPolicy;
  return {
      {"host port", InContainers(no_ports)},
      {"sidecar's host port", init_containers(kAlways, no_ports), 34},
      {"init container's requests", init_containers(kUnset, no_requests)},
      {"sidecar's requests", init_containers(kAlways, no_requests)},
      {"overhead", InSpec([](auto& spec) { spec.overhead.clear(); })},
      {"pod-level requests", InSpec([](auto& spec) { spec.resources = {}; }), 34},
      {"resident's pod-level requests", InResidents([](auto& spec) { spec.resources = {}; }), 34},
      {"extended resource", InContainers([](auto& c) { EraseKey(c.resources.requests, kWidget); })},
      {"ephemeral storage",
       InContainers([](auto& c) { EraseKey(c.resources.requests, "ephemeral-storage"); })},
      {"absent request", InContainers([](api::Container& container) {
         for (const char* name : {"cpu", "memory"}) {
           if (api::Find(container.resources.requests, name) == nullptr)
             container.resources.requests.emplace_back(name, api::Quantity{0});
         }
       })},
      {"pod count", InEach<api::Node>([](api::Node& node) {
         EraseKey(node.allocatable, "pods");
         node.allocatable.emplace_back("pods", api::Quantity{1'000'000});
       })},
      {"resize in place", InEach<api::Pod>([](auto& pod) { pod.status.container_statuses = {}; }),
       33},
  };
}

Features VolumeFeatures() {
  return {
      {"volume's node affinity",
       InEach<api::PersistentVolume>([](auto& volume) { volume.required_node_affinity = {}; })},
      {"volume's zone label",
       InEach<api::PersistentVolume>([](auto& volume) { volume.metadata.labels.clear(); })},
      {"ReadWriteOncePod",
       InEach<api::PersistentVolumeClaim>([](auto& claim) { claim.access_modes.clear(); })},
      {"CSI attach limit", Without(api::Kind::kCsiNode)},
      {"VolumeAttachment", Without(api::Kind::kVolumeAttachment), 32},
      {"inline disk", InSpec([](api::PodSpec& spec) {
         std::erase_if(spec.volumes, [](const auto& volume) { return volume.name == "inline"; });
       })},
  };
}

Features PeerFeatures() {
  using enum api::NodeInclusionPolicy;
  const auto spread = [](api::WhenUnsatisfiable when) {
    return InSpread([when](api::TopologySpreadConstraint& constraint) {
      if (constraint.when_unsatisfiable == when) constraint.label_selector.reset();
    });
  };
  Features features = {
      {"DoNotSchedule spread", spread(api::WhenUnsatisfiable::kDoNotSchedule)},
      {"ScheduleAnyway spread", spread(api::WhenUnsatisfiable::kScheduleAnyway)},
      {"minDomains", InSpread([](auto& rule) { rule.min_domains = 1; })},
      {"nodeAffinityPolicy", InSpread([](auto& rule) {
         rule.node_affinity_policy = rule.node_affinity_policy == kHonor ? kIgnore : kHonor;
       })},
      {"nodeTaintsPolicy", InSpread([](auto& rule) {
         rule.node_taints_policy = rule.node_taints_policy == kHonor ? kIgnore : kHonor;
       })},
      {"spread's matchLabelKeys", InSpread([](auto& rule) {
         rule.match_label_keys.clear();
         ForgetRevision(rule.label_selector);
       })},
      {"default spread by Service", Without(api::Kind::kService)},
      {"default spread by owner", [](auto& s) { s.incoming.metadata.owner_references.clear(); }},
      {"affinity's namespaces", InPodTerms([](auto& term) { term.namespaces.clear(); })},
      {"affinity's namespaceSelector",
       InPodTerms([](auto& term) { term.namespace_selector = {}; })},
      {"affinity's matchLabelKeys", InPodTerms([](auto& t) { ForgetRevision(t.label_selector); }),
       31},
      {"terminating victim",
       [](Situation& situation) {
         std::erase_if(situation.others, [](const api::Object& object) {
           return api::MetadataOf(object).deletion_timestamp.has_value();
         });
       }},
      {"finished pod", InEach<api::Pod>([](auto& pod) { pod.status.phase = {}; })},
  };
  for (const auto& [name, field] : {std::pair("affinity", &api::Affinity::pod_affinity),
                                    {"anti-affinity", &api::Affinity::pod_anti_affinity}}) {
    for (const auto& [whose, in] : {std::pair("own", &InSpec), {"resident's", &InResidents}}) {
      features.push_back({std::string(whose) + " required pod " + name,
                          in([f = field](auto& spec) { (spec.affinity.*f).required.clear(); })});
      features.push_back({std::string(whose) + " preferred pod " + name,
                          in([f = field](auto& spec) { (spec.affinity.*f).preferred.clear(); })});
    }
  }
  return features;
}

Features ProfileFeatures() {
  using scheduler::Profile;
  const auto by_default = [](auto field) -> Removal {
    return [field](Situation& situation) { situation.profile.*field = Profile().*field; };
  };
  const auto strategy = [](scheduler::FitStrategy removed) -> Removal {
    return [removed](Situation& situation) {
      if (situation.profile.fit_strategy == removed) situation.profile.fit_strategy = {};
    };
  };
  return {
      {"profile: weights and disabled plugins", by_default(&Profile::plugins)},
      {"profile: MostAllocated", strategy(scheduler::FitStrategy::kMostAllocated)},
      {"profile: RequestedToCapacityRatio",
       strategy(scheduler::FitStrategy::kRequestedToCapacityRatio)},
      {"profile: scored resources", by_default(&Profile::fit_resources)},
      {"profile: balanced resources", by_default(&Profile::balanced_resources)},
      {"profile: default constraints", by_default(&Profile::default_constraints)},
      {"profile: addedAffinity", by_default(&Profile::added_affinity)},
      {"profile: hardPodAffinityWeight", by_default(&Profile::hard_pod_affinity_weight)},
      {"profile: ignorePreferredTermsOfExistingPods",
       by_default(&Profile::ignore_preferred_terms_of_existing_pods)},
  };
}

}  // namespace

std::vector<Feature> AllFeatures() {
  Features all;
  for (const Features& some :
       {NodeFeatures(), ResourceFeatures(), VolumeFeatures(), PeerFeatures(), ProfileFeatures()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

}  // namespace rebalancer::e2e

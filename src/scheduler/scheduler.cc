#include "rebalancer/scheduler/scheduler.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "caches.h"
#include "sampling.h"

namespace rebalancer::scheduler {

namespace {

struct PluginRow {
  Plugin plugin;
  void (*filter)(const Cycle&, Feasibility&);
  std::unique_ptr<RelativeScore> (*relative_score)(const Cycle&);
};

// NodeResourcesFit filters through the ResourceCache.
constexpr std::array<PluginRow, 11> kPluginRows = {{
    {Plugin::kNodeUnschedulable, FilterNodeUnschedulable},
    {Plugin::kTaintToleration, FilterTaintToleration, ScoreTaintToleration},
    {Plugin::kNodeAffinity, FilterNodeAffinity, ScoreNodeAffinity},
    {Plugin::kNodePorts, FilterNodePorts},
    {Plugin::kNodeResourcesFit},
    {Plugin::kVolumeRestrictions, FilterVolumeRestrictions},
    {Plugin::kNodeVolumeLimits, FilterNodeVolumeLimits},
    {Plugin::kVolumeBinding, FilterVolumeBinding},
    {Plugin::kVolumeZone, FilterVolumeZone},
    {Plugin::kPodTopologySpread, FilterPodTopologySpread, ScorePodTopologySpread},
    {Plugin::kInterPodAffinity, FilterInterPodAffinity, ScoreInterPodAffinity},
}};

Feasibility RunFilters(const Cycle& cycle, const ResourceVerdicts& resources,
                       Waiver waiver = Waiver::kNone) {
  Feasibility feasibility(cycle.nodes.all());
  for (const PluginRow& row : kPluginRows) {
    if (!cycle.profile[row.plugin].filters) continue;
    if (row.plugin == Plugin::kTaintToleration && waiver == Waiver::kTransientTaints) {
      feasibility.KeepOnly(cycle.nodes.ToleratedInTheEndBy(*cycle.spec.node_rules),
                           Rejection::kTaint);
    } else if (row.filter != nullptr) {
      row.filter(cycle, feasibility);
    } else if (waiver != Waiver::kRoom) {
      feasibility.KeepOnly(resources.fitting, Rejection::kResources);
    }
  }
  // Whatever the profile says, since the kubelet checks it too.
  FilterNodeDeclaredFeatures(cycle, feasibility);
  return feasibility;
}

std::vector<WeightedScore> RelativeScores(const Cycle& cycle) {
  std::vector<WeightedScore> scores;
  for (const PluginRow& row : kPluginRows) {
    const int64_t weight = cycle.profile[row.plugin].weight;
    if (weight == 0 || row.relative_score == nullptr) continue;
    if (auto score = row.relative_score(cycle))
      scores.push_back({row.plugin, weight, std::move(score)});
  }
  return scores;
}

void AddUpOwnScores(const Profile& profile, const ResourceVerdicts& resources,
                    const ScoreByNode& images, std::span<int64_t> totals) {
  // Weights fit 32 bits, which lets the loop use vector instructions.
  const auto weight = [&](Plugin plugin) { return static_cast<uint32_t>(profile[plugin].weight); };
  const uint64_t of_fit = weight(Plugin::kNodeResourcesFit);
  const uint64_t of_balance = weight(Plugin::kBalancedAllocation);
  const uint64_t of_images = weight(Plugin::kImageLocality);
  for (size_t node = 0; node < totals.size(); ++node) {
    totals[node] =
        static_cast<int64_t>(of_fit * resources.fit[node] + of_balance * resources.balance[node] +
                             of_images * images[node]);
  }
}

bool UsesUnknownRule(const cluster::PodSpec& spec) {
  return std::ranges::count(spec.node_rules->tolerations, api::TolerationOperator::kUnknown,
                            &api::Toleration::op) > 0 ||
         std::ranges::any_of(
             spec.peer_rules->spread, [](const api::TopologySpreadConstraint& constraint) {
               return constraint.when_unsatisfiable == api::WhenUnsatisfiable::kUnknown ||
                      constraint.node_affinity_policy == api::NodeInclusionPolicy::kUnknown ||
                      constraint.node_taints_policy == api::NodeInclusionPolicy::kUnknown;
             });
}

}  // namespace

cluster::NodeId Prediction::Likeliest() const {
  return std::ranges::max_element(landings, {}, &Landing::chance)->node;
}

Scheduler::Scheduler(cluster::Cluster& cluster, const Config& config, KubernetesVersion version)
    : cluster_(cluster), config_(config), version_(version), caches_(std::make_unique<Caches>()) {
  caches_->orders = PlausibleScanOrders(cluster.nodes());
  caches_->lowest_priorities.resize(cluster.nodes().size());
  caches_->own_scores.resize(cluster.nodes().size());
}

Scheduler::~Scheduler() = default;

Cycle Scheduler::CycleOf(const Incoming& incoming) const {
  return {cluster_,          cluster_.nodes(), *config_.Find(*incoming.spec->scheduler_name),
          version_,          *incoming.pod,    *incoming.spec,
          *incoming.identity};
}

std::optional<Unknown> Scheduler::WhyUnpredictable(const Incoming& incoming, Phases phases) const {
  const cluster::PodSpec& spec = *incoming.spec;
  const Profile* profile = config_.Find(*spec.scheduler_name);
  if (profile == nullptr)
    return Unknown{
        fmt::format("we have no configuration for its scheduler, {}", *spec.scheduler_name),
        "describe it with --scheduler-config"};
  const bool scores = phases == Phases::kFilterAndScore;
  if (profile->unmodelled && (scores || !profile->filters_are_known))
    return Unknown{
        fmt::format("its scheduler uses {}, which we do not model", *profile->unmodelled),
        "if that does not affect this pod, leave it out of our configuration"};
  if (spec.has_resource_claims)
    return Unknown{"it has resource claims, whose allocation we do not model", kMoveByHand};
  if (UsesUnknownRule(spec))
    return Unknown{"it has a toleration or spread constraint of a form that we do not know",
                   kMoveByHand};
  if (cluster_.rule_book().guessed_namespaces()) {
    return Unknown{"pods select namespaces by label, and we could not read the namespaces",
                   "grant list and watch on namespaces, or add them to the snapshot"};
  }
  // Only a StatefulSet's pods differ in labels, so only there can a Service narrow the selector.
  if ((scores || profile->default_constraints) && spec.peer_rules->spread.empty() &&
      incoming.pod->workload->traits->pods_have_roles &&
      cluster_.store().coverage(api::Kind::kService) == cluster::Coverage::kForbidden) {
    return Unknown{"Services decide how it is spread, and we lack the permission to list services",
                   "grant list and watch on services"};
  }
  return WhyVolumesAreUnpredictable(cluster_, *incoming.pod->record);
}

Feasibility Scheduler::Filter(const Incoming& incoming, Waiver waiver) const {
  const Cycle cycle = CycleOf(incoming);
  return RunFilters(cycle, caches_->resources.For(cycle), waiver);
}

Prediction Scheduler::Predict(const Incoming& incoming) const {
  const Cycle cycle = CycleOf(incoming);
  const ResourceVerdicts& resources = caches_->resources.For(cycle);
  Prediction prediction = {.feasibility = RunFilters(cycle, resources)};
  const size_t feasible = prediction.feasibility.nodes().Count();
  if (feasible == 0) return prediction;

  AddUpOwnScores(cycle.profile, resources, caches_->images.For(cycle), caches_->own_scores);
  cluster::NodeSet infeasible = cycle.nodes.all();
  (infeasible -= prediction.feasibility.nodes()).ForEach([&](cluster::NodeId node) {
    caches_->own_scores[node] = kInfeasible;
  });
  const size_t sample_size =
      SampleSize(cycle.nodes.size(), cycle.profile.percentage_of_nodes_to_score);
  prediction.sampled = feasible > sample_size;
  prediction.landings = SampleLandings({
      .feasible = feasible,
      .own_scores = caches_->own_scores,
      .relative_scores = RelativeScores(cycle),
      .orders = caches_->orders,
      .sample_size = sample_size,
  });
  return prediction;
}

std::vector<NodeScores> Scheduler::Score(const Incoming& incoming,
                                         const cluster::NodeSet& nodes) const {
  const Cycle cycle = CycleOf(incoming);
  const auto note = [&](NodeScores& scores, Plugin plugin, int64_t score) {
    const int64_t weight = cycle.profile[plugin].weight;
    if (weight == 0) return;
    scores.weighted[static_cast<size_t>(plugin)] = weight * score;
    scores.total += weight * score;
  };
  const ResourceVerdicts& resources = caches_->resources.For(cycle);
  const ScoreByNode& images = caches_->images.For(cycle);
  std::vector<NodeScores> all;
  std::vector<NodeClass> sample;
  nodes.ForEach([&](cluster::NodeId node) {
    NodeScores& scores = all.emplace_back(NodeScores{node});
    note(scores, Plugin::kNodeResourcesFit, resources.fit[node]);
    if (resources.balances) note(scores, Plugin::kBalancedAllocation, resources.balance[node]);
    note(scores, Plugin::kImageLocality, images[node]);
    sample.push_back({node, 1});
  });
  if (all.empty()) return all;
  std::vector<int64_t> scores(all.size());
  for (const WeightedScore& relative : RelativeScores(cycle)) {
    relative.score->Score(sample, scores);
    for (size_t i = 0; i < all.size(); ++i) note(all[i], relative.plugin, scores[i]);
  }
  return all;
}

std::vector<std::string> Scheduler::Shortfalls(const Incoming& incoming,
                                               cluster::NodeId node) const {
  std::vector<std::string> shortfalls;
  FitsResources(CycleOf(incoming), node, &shortfalls);
  return shortfalls;
}

bool Scheduler::SamplesNodesFor(const cluster::PodSpec& spec) const {
  const Profile* profile = config_.Find(*spec.scheduler_name);
  const size_t count = cluster_.nodes().size();
  return profile != nullptr && SampleSize(count, profile->percentage_of_nodes_to_score) < count;
}

bool Scheduler::HasRoom(const Incoming& incoming, cluster::NodeId node) const {
  return FitsResources(CycleOf(incoming), node);
}

}  // namespace rebalancer::scheduler

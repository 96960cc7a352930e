#include <fmt/format.h>

#include "features.h"
#include "verdict.h"

namespace rebalancer::e2e {
namespace {

// Each look builds the model anew, so a feature that has proved itself is left alone.
constexpr int kEnoughCases = 10;

Verdict Judge(Situation situation, scheduler::KubernetesVersion version) {
  const api::ObjectMeta name = situation.incoming.metadata;
  cluster::Store store;
  store.Put(std::move(situation.incoming));
  for (api::Object& object : situation.others) store.Put(std::move(object));
  cluster::Cluster cluster(store);
  const scheduler::Config config = {.profiles = {std::move(situation.profile)}};
  const scheduler::Scheduler model(cluster, config, version);
  const auto incoming =
      scheduler::Incoming::Like(*cluster.FindPod(*store.FindPod(name.ns, name.name)));
  return VerdictOf(model, incoming, model.Filter(incoming).nodes());
}

}  // namespace

FeatureTally::FeatureTally(scheduler::KubernetesVersion version) : version_(version) {
  for (Feature& feature : AllFeatures()) {
    if (feature.since_minor <= version.minor) rows_.push_back({std::move(feature)});
  }
}

void FeatureTally::Examine(const Situation& situation) {
  const Verdict with_all = Judge(situation, version_);
  for (Row& row : rows_) {
    if (row.decided == kEnoughCases) continue;
    Situation without = situation;
    row.feature.remove(without);
    ++row.examined;
    if (Judge(std::move(without), version_) != with_all) ++row.decided;
  }
}

std::string FeatureTally::Table() const {
  std::string table = fmt::format("{:<50}DECIDED\n", "FEATURE");
  for (const auto& [feature, examined, decided] : rows_)
    table += fmt::format("{:<50}{} of the first {}\n", feature.name, decided, examined);
  return table;
}

std::vector<std::string> FeatureTally::Idle() const {
  std::vector<std::string> idle;
  for (const Row& row : rows_) {
    if (row.decided == 0) idle.push_back(row.feature.name);
  }
  return idle;
}

}  // namespace rebalancer::e2e

#include "rebalancer/policy/presets.h"

#include <algorithm>
#include <string>
#include <vector>

#include "readers.h"

namespace rebalancer::policy {
namespace {

scheduler::Profile PackingProfile(std::string scheduler_name) {
  return {.scheduler_name = std::move(scheduler_name),
          .fit_strategy = scheduler::FitStrategy::kMostAllocated};
}

Preset MakePreset(std::string_view name, std::string_view description,
                  std::vector<scheduler::Profile> profiles) {
  return {name, description, {std::string(name) + " preset", std::move(profiles)}};
}

}  // namespace

std::span<const Preset> Presets() {
  static const std::vector<Preset> kPresets = {
      MakePreset("default", "kube-scheduler as it comes", {scheduler::Profile()}),
      MakePreset("most-allocated", "default-scheduler prefers the fullest node",
                 {PackingProfile("default-scheduler")}),
      MakePreset("gke-optimize-utilization",
                 "an approximation of GKE's packing scheduler, beside the default one",
                 {scheduler::Profile(), PackingProfile("gke.io/optimize-utilization-scheduler")}),
  };
  return kPresets;
}

const Preset* FindPreset(std::string_view name) {
  const std::span<const Preset> presets = Presets();
  const auto found = std::ranges::find(presets, name, &Preset::name);
  return found == presets.end() ? nullptr : &*found;
}

Names PresetNames() {
  Names names;
  for (const Preset& preset : Presets()) names.push_back(preset.name);
  return names;
}

}  // namespace rebalancer::policy

#include "rebalancer/cluster/demand.h"

#include <algorithm>

namespace rebalancer::cluster {
namespace {

constexpr ScoredRequests kWhenAbsent = {.cpu = 100, .memory = int64_t{200} << 20};

// Sums stay in thousandths, since the scheduler rounds only the pod's total.
using Amounts = api::ResourceList;

template <typename Combine>
void Merge(Amounts& into, const Amounts& other, Combine combine) {
  for (const auto& [name, quantity] : other) {
    const auto place = std::ranges::find(into, name, &Amounts::value_type::first);
    if (place == into.end()) {
      into.emplace_back(name, quantity);
    } else {
      place->second.milli = combine(place->second.milli, quantity.milli);
    }
  }
}

void AddTo(Amounts& into, const Amounts& other) {
  Merge(into, other, [](int64_t a, int64_t b) {
    return std::clamp<int64_t>(a + b, 0, api::Quantity::kMaxMilli);
  });
}

void RaiseTo(Amounts& into, const Amounts& other) {
  Merge(into, other, [](int64_t a, int64_t b) { return std::max(a, b); });
}

void FillGaps(Amounts& into, const Amounts& other) {
  Merge(into, other, [](int64_t present, int64_t) { return present; });
}

bool IsSidecar(const api::Container& container) {
  return container.restart_policy == api::ContainerRestartPolicy::kAlways;
}

// `amounts_of` gives one container's part.
template <typename AmountsOf>
Amounts OverContainers(const api::PodSpec& spec, AmountsOf amounts_of) {
  Amounts total;
  Amounts start_up;
  for (const api::Container& container : spec.init_containers) {
    if (IsSidecar(container)) {
      AddTo(total, amounts_of(container));
      continue;
    }
    Amounts beside_sidecars = total;
    AddTo(beside_sidecars, amounts_of(container));
    RaiseTo(start_up, beside_sidecars);
  }
  for (const api::Container& container : spec.containers) AddTo(total, amounts_of(container));
  RaiseTo(total, start_up);
  return total;
}

Amounts Total(Amounts containers, const Amounts& pod_level, const Amounts& overhead) {
  Merge(containers, pod_level, [](int64_t, int64_t own) { return own; });
  AddTo(containers, overhead);
  return containers;
}

const Amounts& SpecRequests(const api::Container& container) {
  return container.resources.requests;
}

// A resize in place leaves the spec and the kubelet's report apart; the node holds the larger.
Amounts HeldRequests(const api::Container& container, const api::PodSpec& spec,
                     const api::PodStatus& status) {
  const bool is_init = std::ranges::any_of(
      spec.init_containers, [&](const api::Container& init) { return &init == &container; });
  if (is_init && !IsSidecar(container)) return container.resources.requests;
  const auto& reports = is_init ? status.init_container_statuses : status.container_statuses;
  const auto report = std::ranges::find(reports, container.name, &api::ContainerStatus::name);
  if (report == reports.end() || !report->resources) return container.resources.requests;

  Amounts held = report->resources->requests;
  RaiseTo(held, report->allocated_resources);
  const bool infeasible = std::ranges::any_of(status.conditions, [](const api::Condition& c) {
    return c.type == "PodResizePending" && c.reason == "Infeasible";
  });
  if (!infeasible) RaiseTo(held, container.resources.requests);
  return held;
}

Amounts DefaultsExcept(const Amounts& requested) {
  Amounts defaults;
  if (api::Find(requested, "cpu") == nullptr)
    defaults.emplace_back("cpu", api::Quantity{kWhenAbsent.cpu});
  if (api::Find(requested, "memory") == nullptr) {
    defaults.emplace_back("memory", api::Quantity{kWhenAbsent.memory * 1000});
  }
  return defaults;
}

template <typename AmountsOf>
ScoredRequests Scored(const api::PodSpec& spec, AmountsOf amounts_of, const Amounts& defaults,
                      const Amounts& pod_level) {
  const auto with_defaults = [&](const api::Container& container) {
    Amounts amounts = amounts_of(container);
    FillGaps(amounts, defaults);
    return amounts;
  };
  const Resources total =
      Resources::From(Total(OverContainers(spec, with_defaults), pod_level, spec.overhead));
  return {.cpu = total.cpu, .memory = total.memory};
}

// Sidecars count only towards the start-up peak here, and each container is rounded on its own.
ScoredRequests ScoredWithoutSidecars(const api::PodSpec& spec) {
  const auto rounded = [](const Amounts& amounts, const ScoredRequests& when_absent) {
    const api::Quantity* cpu = api::Find(amounts, "cpu");
    const api::Quantity* memory = api::Find(amounts, "memory");
    return ScoredRequests{cpu != nullptr ? cpu->milli : when_absent.cpu,
                          memory != nullptr ? (memory->milli + 999) / 1000 : when_absent.memory};
  };
  ScoredRequests total;
  for (const api::Container& container : spec.containers)
    total.Add(rounded(container.resources.requests, kWhenAbsent), 1);
  Amounts sidecars;
  for (const api::Container& container : spec.init_containers) {
    Amounts running = sidecars;
    AddTo(running, container.resources.requests);
    const ScoredRequests peak = rounded(running, kWhenAbsent);
    total = {std::max(total.cpu, peak.cpu), std::max(total.memory, peak.memory)};
    if (IsSidecar(container)) sidecars = std::move(running);
  }
  total.Add(rounded(spec.overhead, {}), 1);
  return total;
}

QosClass QosOf(const api::PodSpec& spec) {
  bool any = false;
  bool guaranteed = true;
  const auto look_at = [&](const api::ResourceRequirements& resources) {
    for (const std::string_view name : {"cpu", "memory"}) {
      const api::Quantity* request = api::Find(resources.requests, name);
      const api::Quantity* limit = api::Find(resources.limits, name);
      any = any || request != nullptr || limit != nullptr;
      guaranteed = guaranteed && limit != nullptr && (request == nullptr || *request == *limit);
    }
  };
  if (spec.resources != api::ResourceRequirements{}) {
    look_at(spec.resources);
  } else {
    for (const api::Container& container : spec.containers) look_at(container.resources);
    for (const api::Container& container : spec.init_containers) look_at(container.resources);
  }
  if (!any) return QosClass::kBestEffort;
  return guaranteed ? QosClass::kGuaranteed : QosClass::kBurstable;
}

}  // namespace

PodResources ResourcesOf(const api::PodSpec& spec, const api::PodStatus& status) {
  static const Amounts kDefaults = DefaultsExcept({});
  const Amounts& pod_level = spec.resources.requests;
  const auto held_requests = [&](const api::Container& c) { return HeldRequests(c, spec, status); };
  const auto limits = [](const api::Container& c) -> const Amounts& { return c.resources.limits; };
  const Amounts held = Total(OverContainers(spec, held_requests), pod_level, spec.overhead);

  PodResources resources;
  resources.demand.requests =
      Resources::From(Total(OverContainers(spec, SpecRequests), pod_level, spec.overhead));
  resources.demand.scored = Scored(spec, SpecRequests, kDefaults, {});
  resources.footprint.requests = Resources::From(held);
  resources.footprint.scored = pod_level.empty()
                                   ? Scored(spec, held_requests, kDefaults, {})
                                   : Scored(spec, held_requests, DefaultsExcept(held), pod_level);
  resources.footprint.scored_without_sidecars = ScoredWithoutSidecars(spec);
  resources.limits =
      Resources::From(Total(OverContainers(spec, limits), spec.resources.limits, {}));
  resources.qos = QosOf(spec);
  return resources;
}

}  // namespace rebalancer::cluster

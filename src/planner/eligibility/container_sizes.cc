#include <algorithm>

#include <fmt/format.h>

#include "eligibility/admission.h"

namespace rebalancer::planner {
namespace {

using api::LimitRangeItem;
using api::ResourceList;

struct NamedLimit {
  std::string_view range;
  const LimitRangeItem* item;
};

void FillGaps(ResourceList& into, const ResourceList& from) {
  for (const auto& entry : from) {
    if (api::Find(into, entry.first) == nullptr)
      into.insert(std::ranges::lower_bound(into, entry), entry);
  }
}

// The API server turns a limit into a request where there is none, but only in pods.
api::ResourceRequirements AsInAPod(api::ResourceRequirements asked) {
  FillGaps(asked.requests, asked.limits);
  return asked;
}

std::optional<std::string> Violation(const LimitRangeItem& item,
                                     const api::ResourceRequirements& size) {
  for (const auto& [name, least] : item.min) {
    const api::Quantity* request = api::Find(size.requests, name);
    if (request == nullptr || *request < least)
      return fmt::format("a {} request of at least {}", name, api::FormatQuantity(least));
  }
  for (const auto& [name, most] : item.max) {
    const api::Quantity* limit = api::Find(size.limits, name);
    const api::Quantity* request = api::Find(size.requests, name);
    if (limit == nullptr || *limit > most || (request != nullptr && *request > most))
      return fmt::format("a {} request and limit of at most {}", name, api::FormatQuantity(most));
  }
  for (const auto& [name, ratio] : item.max_limit_request_ratio) {
    const api::Quantity* limit = api::Find(size.limits, name);
    const api::Quantity* request = api::Find(size.requests, name);
    if (limit == nullptr || request == nullptr ||
        1000.0 * limit->milli > 1.0 * ratio.milli * request->milli)
      return fmt::format("a {} limit of at most {} times the request", name, ratio.milli / 1000.0);
  }
  return std::nullopt;
}

std::optional<std::string> ApplyDefaults(const NamedLimit& limit, const std::string& container,
                                         api::ResourceRequirements& size) {
  for (const auto& [name, amount] : limit.item->default_limits) {
    const api::Quantity* request = api::Find(size.requests, name);
    if (api::Find(size.limits, name) == nullptr && request != nullptr && *request > amount) {
      return fmt::format("the LimitRange {} would give container {} a {} limit below its request",
                         limit.range, container, name);
    }
  }
  FillGaps(size.limits, limit.item->default_limits);
  FillGaps(size.requests, limit.item->default_requests);
  return std::nullopt;
}

std::optional<std::string> SizeContainer(const cluster::PodSpec* from,
                                         std::span<const NamedLimit> limits,
                                         cluster::ContainerRecord& container) {
  // One that the template lacks was injected, and will be again.
  const cluster::ContainerRecord* asked = &container;
  if (from != nullptr) {
    const auto found =
        std::ranges::find(from->containers, container.name, &cluster::ContainerRecord::name);
    if (found != from->containers.end()) asked = &*found;
  }
  if (limits.empty() && asked->requests == container.requests && asked->limits == container.limits)
    return std::nullopt;

  api::ResourceRequirements size = AsInAPod({*asked->requests, *asked->limits});
  for (const NamedLimit& limit : limits) {
    if (auto why = ApplyDefaults(limit, *container.name, size)) return why;
  }
  // What is still missing came from a webhook.
  FillGaps(size.requests, *container.requests);
  FillGaps(size.limits, *container.limits);
  for (const auto& [range, item] : limits) {
    if (const auto wanted = Violation(*item, size))
      return fmt::format("the LimitRange {} wants {} for container {}", range, *wanted,
                         *container.name);
  }
  // Specs compare by address, so a list is shared wherever an equal one exists.
  const auto assign = [](auto& own, const auto& of_template, ResourceList list) {
    if (list != *own) own = list == *of_template ? of_template : cluster::Shared(std::move(list));
  };
  assign(container.requests, asked->requests, std::move(size.requests));
  assign(container.limits, asked->limits, std::move(size.limits));
  return std::nullopt;
}

std::vector<NamedLimit> LimitsIn(const cluster::Store& store, const std::string& ns,
                                 api::LimitType type) {
  std::vector<NamedLimit> limits;
  for (const auto& [key, range] : InNamespace(store.tables().limit_ranges, ns)) {
    for (const LimitRangeItem& item : range.limits) {
      if (item.type == type) limits.push_back({key.name, &item});
    }
  }
  return limits;
}

ResourceList AsList(const cluster::Resources& resources) {
  ResourceList list;
  const auto add = [&](const std::string& name, int64_t milli) {
    if (milli > 0) list.emplace_back(name, api::Quantity{milli});
  };
  add("cpu", resources.cpu);
  add("memory", resources.memory * 1000);
  add("ephemeral-storage", resources.ephemeral_storage * 1000);
  for (const auto& [name, amount] : resources.extended) add(name, amount * 1000);
  return list;
}

}  // namespace

std::optional<std::string> ApplySizes(const cluster::Store& store, const std::string& ns,
                                      const cluster::PodSpec* from, cluster::PodSpec& spec) {
  const std::vector<NamedLimit> for_containers = LimitsIn(store, ns, api::LimitType::kContainer);
  bool resized = false;
  for (cluster::ContainerRecord& container : spec.containers) {
    const cluster::ContainerRecord before = container;
    if (auto why = SizeContainer(from, for_containers, container)) return why;
    resized = resized || container != before;
  }
  if (from != nullptr && from->needs->pod_level_resources != spec.needs->pod_level_resources) {
    cluster::PodNeeds needs = *spec.needs;
    needs.pod_level_resources = from->needs->pod_level_resources;
    FillGaps(needs.pod_level_resources.requests, spec.needs->pod_level_resources.requests);
    FillGaps(needs.pod_level_resources.limits, spec.needs->pod_level_resources.limits);
    if (needs != *spec.needs) {
      spec.needs = cluster::Shared(std::move(needs));
      resized = true;
    }
  }
  if (resized) spec.resources = cluster::ResourcesOf(spec);

  for (const auto& [range, item] : LimitsIn(store, ns, api::LimitType::kPod)) {
    if (const auto wanted = Violation(
            *item, {AsList(spec.resources.demand.requests), AsList(spec.resources.limits)}))
      return fmt::format("the LimitRange {} wants {} for the pod", range, *wanted);
  }
  return std::nullopt;
}

}  // namespace rebalancer::planner

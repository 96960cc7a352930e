#include "rebalancer/cluster/resources.h"

#include <algorithm>

#include <fmt/format.h>

#include "rebalancer/api/meta.h"

namespace rebalancer::cluster {
namespace {

int64_t& Slot(Resources& resources, std::string_view name) {
  if (name == "cpu") return resources.cpu;
  if (name == "memory") return resources.memory;
  if (name == "ephemeral-storage") return resources.ephemeral_storage;
  auto& extended = resources.extended;
  auto place =
      std::ranges::find_if(extended, [&](const auto& entry) { return entry.first >= name; });
  if (place == extended.end() || place->first != name) place = extended.emplace(place, name, 0);
  return place->second;
}

}  // namespace

Resources Resources::From(const api::ResourceList& list) {
  // Keeps percentages of sums over a node's pods inside 64 bits.
  constexpr int64_t kMostMillicores = int64_t{1} << 46;
  Resources resources;
  for (const auto& [name, quantity] : list) {
    if (name == "pods") continue;
    const int64_t milli = std::max<int64_t>(quantity.milli, 0);
    Slot(resources, name) = name == "cpu" ? std::min(milli, kMostMillicores) : (milli + 999) / 1000;
  }
  return resources;
}

int64_t Resources::Of(std::string_view name) const {
  if (name == "cpu") return cpu;
  if (name == "memory") return memory;
  if (name == "ephemeral-storage") return ephemeral_storage;
  const int64_t* amount = api::Find(extended, name);
  return amount != nullptr ? *amount : 0;
}

void Resources::Add(const Resources& other, int sign) {
  cpu += sign * other.cpu;
  memory += sign * other.memory;
  ephemeral_storage += sign * other.ephemeral_storage;
  for (const auto& [name, amount] : other.extended) Slot(*this, name) += sign * amount;
}

std::string DescribeAmount(std::string_view resource, int64_t amount) {
  if (resource == "cpu") return api::FormatQuantity({amount}) + " CPU";
  return fmt::format("{} {}", api::FormatQuantity({amount * 1000}), resource);
}

}  // namespace rebalancer::cluster

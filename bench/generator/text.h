#pragma once

#include <string>
#include <string_view>

#include "generator/objects.h"

// Pieces of JSON. They are put together as text because a tree would take minutes for a gigabyte;
// every value is the generator's own, so none needs escaping.
namespace rebalancer::bench {

// Before a fixed day in the past.
std::string MinutesBefore(int minutes, int plus_seconds = 0);
std::string UidOf(std::string_view kind, std::string_view name);
std::string ZoneName(int zone);
std::string ImageName(int image);
std::string ImageDigest(int image);

// `metadata` and `body` are members of objects, without braces. `metadata` may be empty.
Manifest MakeManifest(api::Kind kind, const std::string& ns, const std::string& name,
                      std::string_view metadata, std::string_view body, int age_minutes = 2'000);
std::string OwnedBy(std::string_view kind, std::string_view name);

std::string TemplateOf(const Workload& workload, std::string_view revision);
Manifest PodOf(const Layout& layout, const Workload& workload, const Replica& replica);

}  // namespace rebalancer::bench

#include "generator/text.h"

#include <chrono>

#include <fmt/format.h>

#include "rebalancer/base/time.h"

namespace rebalancer::bench {
namespace {

// FNV-1a, which unlike std::hash is the same everywhere.
uint64_t Fingerprint(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : text) hash = (hash ^ static_cast<uint8_t>(letter)) * 0x100000001b3;
  return hash;
}

}  // namespace

std::string MinutesBefore(int minutes, int plus_seconds) {
  using namespace std::chrono_literals;
  return FormatTime(std::chrono::sys_days(2025y / 6 / 1) - std::chrono::minutes(minutes) +
                    std::chrono::seconds(plus_seconds));
}

std::string UidOf(std::string_view kind, std::string_view name) {
  const uint64_t hash = Fingerprint(fmt::format("{}/{}", kind, name));
  return fmt::format("{:08x}-{:04x}-4000-8000-{:012x}", hash >> 32, hash >> 16 & 0xffff,
                     hash & 0xffffffffffff);
}

std::string ZoneName(int zone) { return fmt::format("eu-west-1{:c}", 'a' + zone); }

std::string ImageName(int image) {
  return fmt::format("registry.example.com/apps/image-{}:1.{}.0", image, image % 40);
}

std::string ImageDigest(int image) {
  const auto part = [&](int number) { return Fingerprint(fmt::format("{}/{}", number, image)); };
  return fmt::format("registry.example.com/apps/image-{}@sha256:{:016x}{:016x}{:016x}{:016x}",
                     image, part(0), part(1), part(2), part(3));
}

Manifest MakeManifest(api::Kind kind, const std::string& ns, const std::string& name,
                      std::string_view metadata, std::string_view body, int age_minutes) {
  const api::KindInfo& info = api::InfoOf(kind);
  return {
      kind, ns, name,
      fmt::format(R"({{"apiVersion":"{}","kind":"{}","metadata":{{"name":"{}",{}"uid":"{}",)"
                  R"("creationTimestamp":"{}"{}{}}},{}}})",
                  info.api_version, info.name, name,
                  ns.empty() ? "" : fmt::format(R"("namespace":"{}",)", ns), UidOf(info.name, name),
                  MinutesBefore(age_minutes), metadata.empty() ? "" : ",", metadata, body)};
}

std::string OwnedBy(std::string_view kind, std::string_view name) {
  return fmt::format(R"("ownerReferences":[{{"apiVersion":"apps/v1","kind":"{}","name":"{}",)"
                     R"("uid":"{}","controller":true,"blockOwnerDeletion":true}}])",
                     kind, name, UidOf(kind, name));
}

}  // namespace rebalancer::bench

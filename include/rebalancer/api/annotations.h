#pragma once

#include <array>
#include <string_view>

// The annotations that we read. The readers drop all others, so none can reach a snapshot.
namespace rebalancer::api::annotation {

inline constexpr std::string_view kEvict = "descheduler.alpha.kubernetes.io/evict";
inline constexpr std::string_view kPreferNoEviction =
    "descheduler.alpha.kubernetes.io/prefer-no-eviction";
inline constexpr std::string_view kRequestEvictOnly =
    "descheduler.alpha.kubernetes.io/request-evict-only";
inline constexpr std::string_view kEvictionInProgress =
    "descheduler.alpha.kubernetes.io/eviction-in-progress";
inline constexpr std::string_view kMirror = "kubernetes.io/config.mirror";
inline constexpr std::string_view kConfigSource = "kubernetes.io/config.source";
inline constexpr std::string_view kDeletionCost = "controller.kubernetes.io/pod-deletion-cost";
inline constexpr std::string_view kSafeToEvict = "cluster-autoscaler.kubernetes.io/safe-to-evict";
inline constexpr std::string_view kSafeLocalVolumes =
    "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes";
inline constexpr std::string_view kDoNotDisrupt = "karpenter.sh/do-not-disrupt";
inline constexpr std::string_view kScaleDownDisabled =
    "cluster-autoscaler.kubernetes.io/scale-down-disabled";
inline constexpr std::string_view kDoNotConsolidate = "karpenter.sh/do-not-consolidate";
inline constexpr std::string_view kBindCompleted = "pv.kubernetes.io/bind-completed";
inline constexpr std::string_view kStartFirst = "rebalancer.io/start-first";
inline constexpr std::string_view kReleased = "rebalancer.io/released";
inline constexpr std::string_view kPaused = "rebalancer.io/paused";

inline constexpr std::array kAll = {kEvict,
                                    kPreferNoEviction,
                                    kRequestEvictOnly,
                                    kEvictionInProgress,
                                    kMirror,
                                    kConfigSource,
                                    kDeletionCost,
                                    kSafeToEvict,
                                    kSafeLocalVolumes,
                                    kDoNotDisrupt,
                                    kScaleDownDisabled,
                                    kDoNotConsolidate,
                                    kBindCompleted,
                                    kStartFirst,
                                    kReleased,
                                    kPaused};

}  // namespace rebalancer::api::annotation

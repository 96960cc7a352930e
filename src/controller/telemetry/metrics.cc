#include "telemetry/metrics.h"

#include <array>
#include <map>

#include <fmt/format.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "rebalancer/kube/environment.h"
#include "rebalancer/kube/http.h"

namespace rebalancer::controller {
namespace {

using prometheus::Counter;
using prometheus::Gauge;
using prometheus::Histogram;

template <typename Metric>
prometheus::Family<Metric>& Register(prometheus::Registry& registry, const std::string& name,
                                     const std::string& help) {
  return prometheus::detail::Builder<Metric>().Name(name).Help(help).Register(registry);
}

// Upstream still serves some of its metrics under an earlier name too.
template <typename Metric>
std::array<prometheus::Family<Metric>*, 2> RegisterTwins(prometheus::Registry& registry,
                                                         const std::string& name,
                                                         const std::string& earlier_name,
                                                         const std::string& help) {
  return {&Register<Metric>(registry, name, help),
          &Register<Metric>(registry, earlier_name, "Earlier name of " + name + ".")};
}

Histogram::BucketBoundaries BucketsUpTo(double longest) {
  Histogram::BucketBoundaries buckets = {0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1,  2.5,
                                         5,    10,    25,   50,  100,  250, 500};
  std::erase_if(buckets, [&](double bound) { return bound > longest; });
  return buckets;
}

std::string LimitResult(planner::Limit limit) {
  using enum planner::Limit;
  const std::string_view scope = limit == kPerNode        ? "node"
                                 : limit == kPerNamespace ? "namespace"
                                                          : "a descheduling cycle";
  return fmt::format("maximum number of evicted pods per {} reached", scope);
}

}  // namespace

struct Metrics::Families {
  void CountEviction(const prometheus::Labels& labels) const {
    for (auto* family : evicted) family->Add(labels).Increment();
  }

  prometheus::Registry registry;
  std::array<prometheus::Family<Counter>*, 2> evicted =
      RegisterTwins<Counter>(registry, "descheduler_pods_evicted_total", "descheduler_pods_evicted",
                             "Evictions, by result.");
  std::array<prometheus::Family<Histogram>*, 2> loop_seconds =
      RegisterTwins<Histogram>(registry, "descheduler_loop_duration_seconds",
                               "descheduler_descheduler_loop_duration_seconds", "Time of a cycle.");
  std::array<prometheus::Family<Histogram>*, 2> strategy_seconds = RegisterTwins<Histogram>(
      registry, "descheduler_strategy_duration_seconds",
      "descheduler_descheduler_strategy_duration_seconds",
      "Time of the cycles in which a strategy took part; all strategies run together.");
  prometheus::Family<Gauge>& build =
      Register<Gauge>(registry, "descheduler_build_info", "The version, in labels.");
  prometheus::Family<Counter>& moves =
      Register<Counter>(registry, "rebalancer_moves_total", "Moves, by what they came to.");
  prometheus::Family<Counter>& predictions =
      Register<Counter>(registry, "rebalancer_predictions_total",
                        "Predicted gains that were one (hit) or were not (miss).");
  prometheus::Family<Counter>& steered =
      Register<Counter>(registry, "rebalancer_steered_landings_total",
                        "Steered pods that landed as planned (hit) or did not (miss).");
  prometheus::Family<Counter>& cycles =
      Register<Counter>(registry, "rebalancer_cycles_total", "Cycles, by result.");
  prometheus::Family<Gauge>& held = Register<Gauge>(
      registry, "rebalancer_pods_held", "Pods that the last cycle left alone, by reason.");
  prometheus::Family<Gauge>& excess = Register<Gauge>(
      registry, "rebalancer_excess_replicas", "Replicas above an even share after the last cycle.");
  Gauge& last_cycle = Register<Gauge>(registry, "rebalancer_last_cycle_timestamp_seconds",
                                      "When a cycle last ended well.")
                          .Add({});
  Gauge& policy_valid = Register<Gauge>(registry, "rebalancer_policy_valid",
                                        "0 while a changed policy is refused and the old one runs.")
                            .Add({});
  Gauge& leading =
      Register<Gauge>(registry, "rebalancer_leading", "1 while this copy may evict.").Add({});
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {
  families_->build.Add({{"AppVersion", REBALANCER_VERSION},
                        {"DeschedulerVersion", REBALANCER_VERSION},
                        {"GoVersion", ""},
                        {"GitBranch", ""},
                        {"GitSha1", ""}});
  // At 0 from the start, so that increase() sees the first one.
  for (const char* result : {"hit", "miss"}) {
    families_->predictions.Add({{"result", result}});
    families_->steered.Add({{"result", result}});
  }
  for (const char* result : {"success", "error"}) families_->cycles.Add({{"result", result}});
  for (int outcome = 0; outcome <= static_cast<int>(analysis::Outcome::kUndone); ++outcome) {
    families_->moves.Add(
        {{"outcome", std::string(NameOf(static_cast<analysis::Outcome>(outcome)))}});
  }
  SetPolicyValid(true);
}

Metrics::~Metrics() = default;

void Metrics::CountEviction(const planner::Move& move, const std::string& result) {
  families_->CountEviction({{"result", result},
                            {"strategy", move.strategy},
                            {"profile", move.profile},
                            {"namespace", move.pod->ns()},
                            {"node", *move.from}});
}

void Metrics::CountOutcome(analysis::Outcome outcome) {
  families_->moves.Add({{"outcome", std::string(NameOf(outcome))}}).Increment();
}

void Metrics::CountPrediction(bool hit) {
  families_->predictions.Add({{"result", hit ? "hit" : "miss"}}).Increment();
}

void Metrics::CountSteeredLanding(bool hit) {
  families_->steered.Add({{"result", hit ? "hit" : "miss"}}).Increment();
}

void Metrics::CountCycle(const analysis::CycleReport& report, const policy::Policy& policy,
                         std::chrono::duration<double> took) {
  Families& families = *families_;
  std::map<planner::HoldReason, double> held;
  std::map<std::string, const planner::HeldPod*> first_at_limit;
  for (const planner::HeldPod& pod : report.plan.held) {
    ++held[pod.hold->reason];
    if (pod.hold->limit) first_at_limit.emplace(LimitResult(*pod.hold->limit), &pod);
  }
  for (int i = 0; i <= static_cast<int>(planner::HoldReason::kOutOfTime); ++i) {
    const auto reason = static_cast<planner::HoldReason>(i);
    families.held.Add({{"reason", std::string(NameOf(reason))}}).Set(held[reason]);
  }
  for (const auto& [result, pod] : first_at_limit) {
    families.CountEviction({{"result", result},
                            {"strategy", pod->strategy},
                            {"profile", ""},
                            {"namespace", pod->pod->ns()},
                            {"node", *pod->pod->node_name}});
  }
  // A dry run changes nothing.
  const analysis::Balance& balance = report.results ? report.after : report.before;
  families.excess.Add({{"domain", "zone"}}).Set(static_cast<double>(balance.zone_excess));
  families.excess.Add({{"domain", "node"}}).Set(static_cast<double>(balance.node_excess));
  for (auto* family : families.loop_seconds)
    family->Add({}, BucketsUpTo(500)).Observe(took.count());
  for (const planner::Profile& profile : policy.settings.profiles) {
    for (const strategies::StrategyConfig& strategy : profile.strategies) {
      for (auto* family : families.strategy_seconds) {
        family->Add({{"strategy", strategy.name}, {"profile", profile.name}}, BucketsUpTo(100))
            .Observe(took.count());
      }
    }
  }
}

void Metrics::CountCycleResult(const Status& result) {
  families_->cycles.Add({{"result", result.ok() ? "success" : "error"}}).Increment();
  if (result.ok()) families_->last_cycle.SetToCurrentTime();
}

void Metrics::SetPolicyValid(bool valid) { families_->policy_valid.Set(valid ? 1 : 0); }

void Metrics::SetLeading(bool leading) { families_->leading.Set(leading ? 1 : 0); }

std::string Metrics::Text() const {
  return prometheus::TextSerializer().Serialize(families_->registry.Collect());
}

Status Metrics::Push(const kube::Url& pushgateway) const {
  kube::Endpoint endpoint = {.url = pushgateway};
  ASSIGN_OR_RETURN(endpoint.proxy, kube::ProxyFor(pushgateway, kube::ProcessEnvironment()));
  kube::HttpRequest request = {.method = kube::Method::kPut,
                               .path = "/metrics/job/rebalancer",
                               .body = Text(),
                               .content_type = "text/plain; version=0.0.4",
                               .timeout = std::chrono::seconds(5)};
  if (const std::string basic = pushgateway.BasicCredentials(); !basic.empty())
    request.headers.emplace_back("Authorization", "Basic " + basic);
  ASSIGN_OR_RETURN(const kube::HttpResponse reply, kube::HttpClient(endpoint).Send(request));
  return reply.Succeeded() ? absl::OkStatus()
                           : absl::UnknownError(fmt::format("it answered {}", reply.status));
}

}  // namespace rebalancer::controller

#include "rebalancer/controller/run.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <glog/logging.h>
#include <sys/stat.h>

#include "session.h"
#include "telemetry/health.h"

namespace rebalancer::controller {
namespace {

Result<std::unique_ptr<kube::HttpServer>> Serve(const RunOptions& options, const Health& health,
                                                const Metrics& metrics) {
  if (!options.server) return nullptr;
  return kube::HttpServer::Start(*options.server, [&](std::string_view path) -> kube::Page {
    if (path == "/metrics" && options.serve_metrics)
      return {200, metrics.Text(), "text/plain; version=0.0.4; charset=utf-8"};
    if (path != "/healthz") return {404, "not found\n"};
    const Status status = health.Check();
    return status.ok() ? kube::Page{200, "ok"} : kube::Page{500, MessageOf(status) + "\n"};
  });
}

void LogSummary(const analysis::CycleReport& report, std::chrono::duration<double> took) {
  const auto gains = report.results ? std::ranges::count(*report.results, analysis::Outcome::kGain,
                                                         &analysis::MoveResult::outcome)
                                    : 0;
  LOG(INFO) << fmt::format(
      R"("Cycle ended" moves={} gains={} held={} zoneExcess={} nodeExcess={} seconds={:.3f})",
      report.plan.moves.size(), gains, report.plan.held.size(), report.after.zone_excess,
      report.after.node_excess, took.count());
}

// Differs once either file has been written or replaced.
auto StampOf(const policy::PolicySource& source) {
  const auto stamp = [](const std::string& path) {
    struct stat status = {};
    stat(path.c_str(), &status);
    return std::tuple(status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  };
  return std::pair(stamp(source.policy_file), stamp(source.scheduler_config));
}

class Runner {
 public:
  Runner(Session& session, Health& health, const Reporter& on_cycle)
      : session_(session), health_(health), on_cycle_(on_cycle) {}

  Status Once() {
    const Result<bool> leading = Lead();
    if (leading.ok() && !*leading) {
      LOG_IF(INFO, !session_.cancellation.IsCancelled())
          << "Another copy is running, so this one does nothing";
      // An empty report, so that whoever reads our output finds one.
      if (!session_.options.interval)
        on_cycle_({.results = std::vector<analysis::MoveResult>(),
                   .notices = {"Another copy holds the Lease, so nothing was done."}});
      return absl::OkStatus();
    }
    began_ = Clock::now();
    health_.ExpectWithin(session_.options.timeout);
    const auto report = [this](const analysis::CycleReport& report) {
      session_.metrics.CountCycle(report, session_.policy, Clock::now() - began_);
      on_cycle_(report);
      LogSummary(report, Clock::now() - began_);
    };
    Status status = leading.status();
    if (status.ok()) status = session_.RunOneCycle(report);
    if (absl::IsCancelled(status)) return absl::OkStatus();
    session_.metrics.CountCycleResult(status);
    health_.NoteCycle(status);
    return status;
  }

  Status Repeatedly(Duration interval) {
    // A controller that never got a view of the cluster is set up wrongly, and should say so by
    // ending.
    Status status = Once();
    if (session_.mirror == nullptr) return status;
    while (true) {
      LOG_IF(ERROR, !status.ok()) << "The cycle failed: " << MessageOf(status);
      health_.ExpectWithin(interval);
      Idle(status.ok() ? interval : std::max<Duration>(interval, std::chrono::seconds(1)));
      if (session_.cancellation.IsCancelled()) return absl::OkStatus();
      ReloadPolicy();
      status = Once();
    }
  }

 private:
  Result<bool> Lead() {
    if (session_.options.dry_run) return true;
    const auto stand_by = [this] {
      // A standby needs no view, and nobody would drain its watches.
      session_.mirror.reset();
      session_.metrics.SetLeading(false);
      health_.ExpectNothing();
    };
    Result<bool> leading = session_.lease.Acquire(session_.options.interval
                                                      ? Leadership::Patience::kWaitForEver
                                                      : Leadership::Patience::kGiveUpOnLiveHolder,
                                                  stand_by);
    session_.metrics.SetLeading(leading.value_or(false));
    return leading;
  }

  // Drops the model, with any moves of a dry run, and keeps taking in changes lest they pile up.
  void Idle(Duration interval) const {
    constexpr Duration kLongestNap = std::chrono::milliseconds(200);
    if (session_.mirror != nullptr) session_.mirror->Reset();
    while (Clock::now() < began_ + interval) {
      if (!session_.cancellation.SleepFor(
              std::min(kLongestNap, std::chrono::ceil<Duration>(began_ + interval - Clock::now()))))
        return;
      if (session_.mirror != nullptr) session_.mirror->Sync(Duration::zero());
    }
  }

  void ReloadPolicy() {
    const auto stamp = StampOf(session_.options.policy);
    if (std::exchange(policy_stamp_, stamp) != stamp) session_.last_plan.reset();
    Result<policy::Policy> loaded = policy::LoadPolicy(session_.options.policy);
    session_.metrics.SetPolicyValid(loaded.ok());
    const bool same_trouble = std::exchange(policy_trouble_, loaded.status()) == loaded.status();
    LOG_IF(ERROR, !loaded.ok() && !same_trouble)
        << "Keeping the old policy: " << MessageOf(loaded.status());
    if (!loaded.ok()) return;
    if (loaded->warnings != session_.policy.warnings) {
      for (const std::string& warning : loaded->warnings) LOG(WARNING) << warning;
    }
    session_.policy = *std::move(loaded);
  }

  Session& session_;
  Health& health_;
  const Reporter& on_cycle_;
  Clock::time_point began_;
  Status policy_trouble_;
  decltype(StampOf({})) policy_stamp_ = StampOf(session_.options.policy);
};

}  // namespace

Status Run(const std::shared_ptr<kube::Credentials>& credentials, policy::Policy policy,
           const RunOptions& options, const Cancellation& cancellation,
           const std::function<void(const analysis::CycleReport&)>& on_cycle) {
  std::optional<kube::Url> pushgateway;
  if (!options.pushgateway_url.empty()) {
    const Result<kube::Url> url = kube::ParseUrl(options.pushgateway_url);
    RETURN_IF_ERROR(WithContext("--pushgateway-url", url.status()));
    pushgateway = *url;
  }
  Health health;
  Metrics metrics;
  ASSIGN_OR_RETURN(const auto server, Serve(options, health, metrics));
  Session session(options, cancellation, credentials, std::move(policy), metrics);
  Runner runner(session, health, on_cycle);
  Status status = options.interval ? runner.Repeatedly(*options.interval) : runner.Once();
  if (pushgateway) {
    const Status pushed = metrics.Push(*pushgateway);
    LOG_IF(WARNING, !pushed.ok()) << "Could not push the metrics: " << MessageOf(pushed);
  }
  return status;
}

}  // namespace rebalancer::controller

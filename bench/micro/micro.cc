#include <map>
#include <memory>
#include <sstream>

#include <benchmark/benchmark.h>
#include <glog/logging.h>

#include "generator/objects.h"
#include "rebalancer/api/protobuf.h"
#include "rebalancer/api/snapshot_reader.h"
#include "rebalancer/base/file.h"
#include "rebalancer/cluster/cluster.h"
#include "rebalancer/planner/planner.h"
#include "rebalancer/policy/policy.h"
#include "rebalancer/scheduler/forecast.h"

namespace rebalancer::bench {
namespace {

using api::SnapshotFormat;

const cluster::Store& StoreOf(Shape shape, int64_t nodes) {
  static std::map<std::pair<Shape, int64_t>, cluster::Store> stores;
  const auto [place, added] = stores.try_emplace({shape, nodes});
  cluster::Store& store = place->second;
  if (!added) return store;
  ForEachManifest(DrawLayout({shape, static_cast<int>(nodes)}), [&](const Manifest& manifest) {
    const auto put = [&](api::Object&& object) { store.Put(std::move(object)); };
    CHECK(api::ReadSnapshotText(manifest.json, put).ok());
  });
  return store;
}

// A recorded reply of a real API server.
void DecodeProtobuf(benchmark::State& state) {
  const std::string reply =
      ReadFile(REBALANCER_SOURCE_DIR "/test/api/data/replies/pods.pb", size_t{1} << 20).value();
  for ([[maybe_unused]] auto _ : state) {
    api::ListDecoder decoder(api::Kind::kPod, [](api::Object&&) {});
    CHECK(decoder.Feed(reply).ok() && decoder.Finish().ok());
  }
  state.SetBytesProcessed(state.iterations() * std::ssize(reply));
}
BENCHMARK(DecodeProtobuf);

void DecodeIntoStore(benchmark::State& state, SnapshotFormat format) {
  std::ostringstream out;
  WriteDump(DrawLayout({.nodes = 100}), format, out);
  const std::string dump = std::move(out).str();
  for ([[maybe_unused]] auto _ : state) {
    cluster::Store store;
    const auto put = [&](api::Object&& object) { store.Put(std::move(object)); };
    CHECK(api::ReadSnapshotText(dump, put).ok());
  }
  state.SetBytesProcessed(state.iterations() * std::ssize(dump));
}
BENCHMARK_CAPTURE(DecodeIntoStore, json, SnapshotFormat::kJson)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(DecodeIntoStore, yaml, SnapshotFormat::kYaml)->Unit(benchmark::kMillisecond);

void IndexCluster(benchmark::State& state) {
  const cluster::Store& store = StoreOf(Shape::kTypical, state.range());
  for ([[maybe_unused]] auto _ : state) cluster::Cluster cluster(store);
}
BENCHMARK(IndexCluster)->Arg(500)->Arg(5000)->Unit(benchmark::kMillisecond);

// One replica of each workload in turn.
void PredictReplacement(benchmark::State& state) {
  cluster::Cluster cluster(StoreOf(Shape::kTypical, state.range()));
  const scheduler::Config config;
  const scheduler::Scheduler scheduler(cluster, config, {});
  std::vector<const cluster::Pod*> pods;
  for (const cluster::Workload& workload : cluster.workloads()) {
    if (workload.IsReplicated() && !workload.pods.empty()) pods.push_back(workload.pods.front());
  }
  size_t next = 0;
  for ([[maybe_unused]] auto _ : state) {
    const cluster::Pod& pod = *pods[next++ % pods.size()];
    benchmark::DoNotOptimize(ForecastReplacement(scheduler, scheduler::Incoming::Like(pod),
                                                 scheduler::TimingOfEviction(pod, std::nullopt)));
  }
}
BENCHMARK(PredictReplacement)->Arg(100)->Arg(500)->Arg(5000)->Unit(benchmark::kMicrosecond);

void Plan(benchmark::State& state, Shape shape) {
  const cluster::Store& store = StoreOf(shape, state.range());
  const policy::Policy policy = policy::LoadPolicy({}).value();
  for ([[maybe_unused]] auto _ : state) {
    cluster::Cluster cluster(store);
    const planner::Plan plan = planner::MakePlan(cluster, policy.settings, {.now = Now()});
    state.counters["moves"] = static_cast<double>(plan.moves.size());
    state.counters["held"] = static_cast<double>(plan.held.size());
  }
}
void PlanSizes(benchmark::internal::Benchmark* cases) {
  cases->Arg(500)->Arg(5000)->Unit(benchmark::kMillisecond);
}
BENCHMARK_CAPTURE(Plan, typical, Shape::kTypical)->Apply(PlanSizes);
BENCHMARK_CAPTURE(Plan, zone_back, Shape::kZoneBack)->Apply(PlanSizes);
BENCHMARK_CAPTURE(Plan, giant, Shape::kGiant)->Apply(PlanSizes);
BENCHMARK_CAPTURE(Plan, unique_specs, Shape::kUniqueSpecs)->Apply(PlanSizes);
BENCHMARK_CAPTURE(Plan, one_namespace, Shape::kOneNamespace)->Apply(PlanSizes);

}  // namespace
}  // namespace rebalancer::bench

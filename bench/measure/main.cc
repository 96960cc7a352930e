#include <filesystem>
#include <iostream>
#include <map>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "generator/objects.h"
#include "measure/trials.h"

namespace rebalancer::bench {
namespace {

const std::map<std::string, Shape> kShapes = {
    {"typical", Shape::kTypical},
    {"zone-back", Shape::kZoneBack},
    {"giant", Shape::kGiant},
    {"unique-specs", Shape::kUniqueSpecs},
    {"one-namespace", Shape::kOneNamespace},
    {"stateless", Shape::kStateless},
};

struct Options {
  std::vector<std::string> clusters = {"typical:5000",      "typical:1000",      "typical:500",
                                       "stateless:90",      "zone-back:5000",    "giant:5000",
                                       "unique-specs:5000", "one-namespace:5000"};
  uint32_t seed = 1;
  int repeats = 3;
  std::string upstream;
  bool commands = false;
  std::string dump;
  bool serve = false;
  bool run = false;
  bool steer = false;
};

Recipe RecipeOf(const std::string& cluster, uint32_t seed) {
  const size_t colon = cluster.find(':');
  const auto shape = kShapes.find(cluster.substr(0, colon));
  int nodes = 0;
  if (shape == kShapes.end() || !CLI::detail::lexical_cast(cluster.substr(colon + 1), nodes))
    throw std::invalid_argument(fmt::format("{:?} is not SHAPE:NODES; see --help", cluster));
  return {shape->second, nodes, seed};
}

void Measure(const Options& options, const std::string& cluster) {
  const Recipe recipe = RecipeOf(cluster, options.seed);
  const bool runs = options.run || recipe.shape == Shape::kStateless;
  Stage stage(recipe, runs ? Controllers::kRun : Controllers::kOff);
  const Bench bench = {stage, cluster, options.repeats};
  if (options.serve) {
    std::cout << stage.kubeconfig_flag() << std::endl;
    std::cin.get();
    return;
  }
  if (runs) return TryRun(bench, options.steer ? kSteered : kAtFullSpeed);
  const Cost plan = TryPlan(bench, "");
  TryPlan(bench, kSteered);
  if (recipe.shape != Shape::kTypical) return;
  TryPlan(bench, "all-strategies");
  TryPlan(bench, "even-load");
  TryCycles(bench);
  TryGzip(bench);
  if (!options.upstream.empty())
    TryUpstream(bench, std::filesystem::absolute(options.upstream), plan);
  if (options.commands) TryCommands(bench);
}

int Main(int argc, char** argv) {
  Options options;
  CLI::App app("Builds clusters on a real API server and times rebalancer on them.");
  app.add_option("clusters", options.clusters,
                 "SHAPE:NODES. Shapes: typical, zone-back, giant, unique-specs, one-namespace, and "
                 "stateless, which times real evictions")
      ->capture_default_str();
  app.add_option("--seed", options.seed)->capture_default_str();
  app.add_option("--repeats", options.repeats, "Of each plan and download")
      ->check(CLI::PositiveNumber);
  app.add_option("--upstream", options.upstream, "A descheduler binary to compare with")
      ->check(CLI::ExistingFile);
  app.add_flag("--commands", options.commands, "Also time every command, input and format");
  app.add_option("--dump", options.dump, "Only print the first cluster, as kubectl would")
      ->check(CLI::IsMember({"json", "yaml"}));
  app.add_flag("--run", options.run, "Time real evictions on any shape");
  app.add_flag("--steer", options.steer, "Steer those evictions");
  app.add_flag("--serve", options.serve, "Only serve each cluster, until a line is typed");
  CLI11_PARSE(app, argc, argv);

  if (!options.dump.empty()) {
    std::ios::sync_with_stdio(false);
    WriteDump(DrawLayout(RecipeOf(options.clusters.front(), options.seed)),
              options.dump == "json" ? api::SnapshotFormat::kJson : api::SnapshotFormat::kYaml,
              std::cout);
    return 0;
  }
  for (const std::string& cluster : options.clusters) RecipeOf(cluster, options.seed);
  if (!options.serve) PrintHeading();
  for (const std::string& cluster : options.clusters) Measure(options, cluster);
  return 0;
}

}  // namespace
}  // namespace rebalancer::bench

int main(int argc, char** argv) {
  try {
    return rebalancer::bench::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

#include <algorithm>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include "generator/objects.h"
#include "harness/files.h"
#include "measure/trials.h"

namespace rebalancer::bench {
namespace {

using Words = std::vector<std::string>;

struct Input {
  std::string name;
  std::string flag;
};

Input FileInput(const std::string& name, const std::string& path) {
  return {fmt::format("{} of {:.0f} MB", name, std::filesystem::file_size(path) / 1e6),
          "--snapshot=" + path};
}

std::string TryCommand(const Bench& bench, Words words, const std::string& format,
                       const Input& input) {
  const std::string name = words[0] == "explain" ? "explain " + words[1] : words[0];
  words.insert(words.begin(), OurBinary());
  words.insert(words.end(), {"-o", format, input.flag});
  bench.stage.AwaitRest();
  Timed timed = TimeProgram(words);
  bench.PrintRow(fmt::format("{} -o {}, {}", name, format, input.name), timed.cost,
                 fmt::format("{:.1f} MB of output", timed.out.size() / 1e6));
  return std::move(timed.out);
}

}  // namespace

// Input and output are separate steps of each command, so each is varied with the other fixed.
void TryCommands(const Bench& bench) {
  const Layout& layout = bench.stage.layout();
  const Workload& example = *std::ranges::find_if(layout.workloads, [](const Workload& workload) {
    return workload.owner == Owner::kDeployment && workload.replicas.size() > 3;
  });
  const Words pod = {"explain", "pod", example.ns + "/" + example.replicas[0].name};
  const Words deployment = {"explain", "deployment", example.ns + "/" + example.name};

  const Input live = {"live", bench.stage.kubeconfig_flag()};
  std::vector<Input> files;
  for (const char* format : {"json", "yaml"}) {
    const std::string text = TryCommand(bench, {"snapshot"}, format, live);
    files.push_back(FileInput(fmt::format("{} snapshot", format), e2e::ScratchFile("own", text)));
  }
  TryCommand(bench, pod, "table", live);
  for (const char* format : {"table", "json", "yaml", "html"})
    TryCommand(bench, {"plan"}, format, files[0]);
  for (const char* format : {"table", "json", "yaml"}) TryCommand(bench, pod, format, files[0]);
  TryCommand(bench, deployment, "table", files[0]);
  TryCommand(bench, {"plan"}, "table", files[1]);

  for (const auto format : {api::SnapshotFormat::kJson, api::SnapshotFormat::kYaml}) {
    const std::string path = e2e::ScratchPath("dump");
    std::ofstream file(path);
    WriteDump(layout, format, file);
    TryCommand(bench, {"plan"}, "table",
               FileInput(format == api::SnapshotFormat::kJson ? "json dump" : "yaml dump", path));
    std::filesystem::remove(path);
  }
}

}  // namespace rebalancer::bench

#include <filesystem>

#include <fmt/format.h>

#include "cases/basic_test.h"
#include "harness/files.h"
#include "harness/upstream_access.h"

// What an operator gets who only changes the image of kubernetes-sigs/descheduler.
namespace rebalancer::e2e {
namespace {

using testing::HasSubstr;

// Turns `run` and `plan` into upstream's command line, which has no command.
std::string UpstreamLauncher(const std::string& binary) {
  std::string script = ScratchFile("descheduler", fmt::format(R"(#!/bin/sh
if [ "$1" = plan ]; then dry_run=--dry-run; fi
shift
exec '{}' "$@" $dry_run --v=3 --bind-address=127.0.0.1 --secure-port={}
)",
                                                              binary, FreePort()));
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  return script;
}

INSTANTIATE_TEST_SUITE_P(Upstream, Basic,
                         testing::Values(Identity{.name = "descheduler",
                                                  .access = UpstreamAccess,
                                                  .reads_volumes = false,
                                                  .launcher = UpstreamLauncher}));

using UpstreamRights = ClusterTest;

TEST_F(UpstreamRights, HeldPodsNameThePermissionThatWouldHelp) {
  cluster().AddNodes(2);
  cluster().Place(StatefulSet("db"), {2, 0});
  cluster().AddVolume("shared", "a");
  cluster().Place(Deployment("web").Mount("shared"), {2, 0});
  ASSERT_FALSE(product().Plan().at("moves").empty());
  product().access = UpstreamAccess(cluster());

  ExpectHeld("web", {"CannotTell"});
  const Json report = product().Run();
  EXPECT_EQ(HeldReasons(report, "db"), std::set<std::string>{"CannotTell"});
  EXPECT_THAT(report.at("held").dump(), HasSubstr("grant list and watch on statefulsets"));
  EXPECT_THAT(report.at("held").dump(), HasSubstr("grant list and watch on persistentvolumes"));
}

}  // namespace
}  // namespace rebalancer::e2e

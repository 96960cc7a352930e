#include <filesystem>

#include <gmock/gmock.h>

#include "harness/files.h"
#include "harness/product.h"

namespace rebalancer::e2e {
namespace {

using testing::HasSubstr;

// Runs a bash script in a new directory outside the checkout, and returns its output.
std::string InEmptyDirectory(const std::string& script) {
  const std::string directory = ScratchPath("elsewhere");
  std::filesystem::create_directory(directory);
  const Outcome outcome =
      Process({.argv = {"bash", "-euc", "cd \"$0\"\n" + script, directory},
               .environment = {{"BUILD", std::filesystem::path(REBALANCER_BINARY).parent_path()}}})
          .Wait(5min);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  return outcome.out;
}

// `install` puts the files under ./prefix.
void ExpectItWorksAfter(const std::string& install) {
  const std::string out = InEmptyDirectory("{ " + install + R"(; } >&2
PATH=$PWD/prefix/bin:$PATH
cd prefix/share
rebalancer plan --snapshot rebalancer/examples/outage.json \
  --policy-config-file rebalancer/policies/default.yaml
kubectl rebalance plan --snapshot rebalancer/examples/outage.json
kubectl kustomize rebalancer/manifests >/dev/null
ls doc/rebalancer/copyright doc/rebalancer/docs/install.md zsh/*/_rebalancer >&2
source bash-completion/completions/rebalancer
COMP_WORDS=(rebalancer sna) COMP_CWORD=1
_rebalancer
echo "${COMPREPLY[@]}"
)");
  const std::string plan =
      Product().Call({"plan", "--snapshot", SourcePath("examples/outage.json")}).out;
  ASSERT_THAT(plan, HasSubstr("MOVE"));
  EXPECT_EQ(out, plan + plan + "snapshot\n");
}

TEST(Package, CmakeInstallWorks) {
  ExpectItWorksAfter(R"(cmake --install "$BUILD" --prefix prefix)");
}

TEST(Package, TheTarballWorks) {
  ExpectItWorksAfter(R"(cpack --config "$BUILD/CPackConfig.cmake" -G TGZ -B "$PWD"
mkdir prefix
tar -xf rebalancer-*.tar.gz -C prefix --strip-components=1)");
}

TEST(Package, TheDebWorksAndDependsOnEveryLibraryThatItLinks) {
  ExpectItWorksAfter(R"sh(cpack --config "$BUILD/CPackConfig.cmake" -G DEB -B "$PWD"
dpkg-deb --extract rebalancer_*.deb root
mv root/usr prefix
linked=$(objdump -p prefix/bin/rebalancer | awk '$1 == "NEEDED" { print "*/" $2 }')
depends=$(dpkg-deb --field rebalancer_*.deb Depends | tr , '\n' | awk '{ print $1 }')
set -f
for library in $linked */zoneinfo/UTC */update-ca-certificates; do
  dpkg-query --search "$library" | cut -d: -f1 | grep -Fx "$depends" ||
    { echo "no dependency provides $library"; exit 1; }
done
set +f)sh");
}

}  // namespace
}  // namespace rebalancer::e2e

#include <regex>
#include <sstream>

#include <fmt/format.h>

#include "errors/movable.h"
#include "harness/files.h"

namespace rebalancer::e2e {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

class Refusal : public MovableTest {
 protected:
  // One line on standard error, and only one, must name the cause.
  Outcome ExpectRefused(const std::vector<std::string>& arguments, int exit_code,
                        const std::string& cause) {
    Outcome outcome = product().Call(arguments);
    SCOPED_TRACE(arguments[0] + " printed:\n" + outcome.err);
    EXPECT_EQ(outcome.exit_code, exit_code);
    EXPECT_EQ(outcome.out, "");
    const std::regex pattern(cause, std::regex::icase);
    std::istringstream lines(outcome.err);
    int naming = 0;
    for (std::string line; std::getline(lines, line);) naming += std::regex_search(line, pattern);
    EXPECT_EQ(naming, 1) << "lines that match " << cause;
    EXPECT_EQ(cluster().Evictions(), 0);
    return outcome;
  }

  void ExpectPlanAndRunRefused(int exit_code, const std::string& cause) {
    for (const char* command : {"plan", "run"}) {
      const Outcome outcome = ExpectRefused({command}, exit_code, cause);
      EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr(product().access->token)));
    }
  }
};

TEST_F(Refusal, NamesAnUnreachableServer) {
  const int port = FreePort();
  product().access->server = fmt::format("https://127.0.0.1:{}", port);

  ExpectPlanAndRunRefused(kFailed, fmt::format("{0}.*refused|refused.*{0}", port));
}

TEST_F(Refusal, NamesABadToken) {
  product().access->token = "a-token-that-nobody-issued";

  ExpectPlanAndRunRefused(kFailed, "unauthorized|credentials");
}

TEST_F(Refusal, NamesAnUntrustedCertificate) {
  product().access->authority = NewAuthority("somebody-else").certificate;

  ExpectPlanAndRunRefused(kFailed, "certificate");
  EXPECT_THAT(cluster().audit().Requests(), testing::IsEmpty());
}

TEST_F(Refusal, NamesAnUnknownStrategy) {
  product().policy = Policy({{"RemoveDuplicates"}, {"RemoveEverything"}});

  // The name stands twice in the file, so it may be reported twice.
  for (const char* command : {"plan", "run"}) {
    const Outcome outcome = product().Call({command});
    EXPECT_EQ(outcome.exit_code, kBadUsage);
    EXPECT_THAT(outcome.err, testing::HasSubstr("RemoveEverything"));
  }
  EXPECT_EQ(cluster().Evictions(), 0);
}

TEST_F(Refusal, NamesAMisspeltArgument) {
  product().policy = Policy({{"RemoveDuplicates", "{excludeOwnerKind: [ReplicaSet]}"}});

  ExpectPlanAndRunRefused(kBadUsage, "policy.yaml.*excludeOwnerKind");
}

TEST_F(Refusal, NamesAPolicyThatIsNotYaml) {
  product().policy = CorePolicy({}, "nodeSelector: [unclosed");

  ExpectPlanAndRunRefused(kBadUsage, "policy.yaml");
}

TEST_F(Refusal, NamesASnapshotThatWasCutOff) {
  const Outcome whole = Product{.access = product().access}.Call({"snapshot"});
  ASSERT_EQ(whole.exit_code, 0) << whole.err;

  for (const size_t kept : {size_t{0}, whole.out.size() / 2, whole.out.rfind(']')}) {
    const std::string path = ScratchFile("cut-off.json", whole.out.substr(0, kept));
    ExpectRefused({"plan", "--snapshot", path}, kFailed, "cut-off.json");
  }
}

TEST_F(Refusal, DoesNotRunFromASnapshot) {
  const Outcome whole = Product{.access = product().access}.Call({"snapshot"});

  ExpectRefused({"run", "--snapshot", ScratchFile("whole.json", whole.out)}, kBadUsage,
                "--snapshot");
}

}  // namespace
}  // namespace rebalancer::e2e

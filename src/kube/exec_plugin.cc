#include "exec_plugin.h"

#include <array>
#include <cerrno>
#include <csignal>

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rebalancer/document/document.h"

namespace rebalancer::kube {
namespace {

// Long enough for somebody to log in through a browser.
constexpr std::chrono::minutes kPluginTimeout{5};
constexpr size_t kMaxPluginOutputBytes = size_t{1} << 20;

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> PluginVariables(const ExecPlugin& plugin, bool interactive) {
  Environment environment = plugin.environment;
  environment["KUBERNETES_EXEC_INFO"] =
      fmt::format(R"({{"kind":"ExecCredential","apiVersion":"{}","spec":{{"interactive":{}{}}}}})",
                  plugin.api_version, interactive,
                  plugin.cluster_json.empty() ? "" : ",\"cluster\":" + plugin.cluster_json);
  std::vector<std::string> variables;
  for (const auto& [name, value] : environment) {
    variables.push_back(fmt::format("{}={}", name, value));
  }
  return variables;
}

Result<pid_t> SpawnPlugin(const ExecPlugin& plugin, int output) {
  const bool interactive =
      plugin.interaction != ExecPlugin::Interaction::kNever && isatty(STDIN_FILENO) == 1;
  if (!interactive && plugin.interaction == ExecPlugin::Interaction::kAlways) {
    return absl::UnauthenticatedError("it needs a terminal, and standard input is not one");
  }
  std::vector<std::string> args = plugin.args;
  args.insert(args.begin(), plugin.command);
  std::vector<std::string> variables = PluginVariables(plugin, interactive);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  if (!interactive)
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  // Our threads may block signals that the plugin should get.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t pid = 0;
  const int error = posix_spawnp(&pid, plugin.command.c_str(), &files, &attributes,
                                 NullTerminated(args).data(), NullTerminated(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error == 0) return pid;
  return absl::UnauthenticatedError(
      fmt::format("cannot run it: {}{}{}", std::generic_category().message(error),
                  plugin.install_hint.empty() ? "" : "\n", plugin.install_hint));
}

// Waits for the exit, not for the end of the output: a browser that the plugin opened keeps the
// pipe open.
Result<std::string> AwaitPlugin(pid_t pid, int output, const Cancellation& cancellation) {
  absl::Cleanup stop = [pid] {
    kill(pid, SIGKILL);
    waitpid(pid, nullptr, 0);
  };
  const auto deadline = std::chrono::steady_clock::now() + kPluginTimeout;
  std::string printed;
  int exit_status = 0;
  for (bool exited = false; !exited;) {
    if (!cancellation.SleepFor(Duration(10))) return absl::CancelledError("cancelled");
    if (std::chrono::steady_clock::now() > deadline) {
      return absl::UnauthenticatedError("it did not finish in " + FormatDuration(kPluginTimeout));
    }
    exited = waitpid(pid, &exit_status, WNOHANG) != 0;
    std::array<char, 4096> block;
    for (ssize_t size = 0; printed.size() <= kMaxPluginOutputBytes &&
                           (size = read(output, block.data(), block.size())) > 0;) {
      printed.append(block.data(), size);
    }
    if (!exited && printed.size() > kMaxPluginOutputBytes) {
      return absl::UnauthenticatedError("it printed more than the limit of 1 MiB");
    }
  }
  std::move(stop).Cancel();
  if (!WIFEXITED(exit_status)) return absl::UnauthenticatedError("a signal ended it");
  if (WEXITSTATUS(exit_status) == 0) return printed;
  return absl::UnauthenticatedError(fmt::format("it exited with {}", WEXITSTATUS(exit_status)));
}

Result<ExecCredential> ParseExecCredential(const std::string& printed, const ExecPlugin& plugin) {
  ASSIGN_OR_RETURN(const auto reply, document::Document::ParseReply(printed, "its output",
                                                                    document::Secrecy::kSecret));
  reply.Root()["apiVersion"].Required().OneOf({plugin.api_version});
  const document::Value status = reply.Root()["status"];
  ExecCredential credential{
      .token = status["token"].String().value_or(""),
      .certificate_pem = status["clientCertificateData"].String().value_or(""),
      .key_pem = status["clientKeyData"].String().value_or(""),
      .expiry = status["expirationTimestamp"].Timestamp()};
  if (credential.certificate_pem.empty() != credential.key_pem.empty() ||
      (credential.token.empty() && credential.key_pem.empty())) {
    status.Error("expected a token, or a certificate with its key");
  }
  RETURN_IF_ERROR(reply.status());
  return credential;
}

Result<ExecCredential> AskPlugin(const ExecPlugin& plugin, const Cancellation& cancellation) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot run it");
  const absl::Cleanup close_pipe = [&ends] {
    for (const int end : ends) close(end);
  };
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  ASSIGN_OR_RETURN(const pid_t pid, SpawnPlugin(plugin, ends[1]));
  ASSIGN_OR_RETURN(const std::string printed, AwaitPlugin(pid, ends[0], cancellation));
  return ParseExecCredential(printed, plugin);
}

}  // namespace

Result<ExecCredential> RunExecPlugin(const ExecPlugin& plugin, const Cancellation& cancellation) {
  Result<ExecCredential> credential = AskPlugin(plugin, cancellation);
  if (credential.ok() || absl::IsCancelled(credential.status())) return credential;
  return absl::UnauthenticatedError(fmt::format("{}: the credential plugin failed: {}",
                                                plugin.where, MessageOf(credential.status())));
}

}  // namespace rebalancer::kube

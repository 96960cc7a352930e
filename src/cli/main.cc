#include "rebalancer/cli/main.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

#include <fmt/core.h>

#include "commands.h"
#include "logging.h"
#include "parser.h"
#include "rebalancer/document/nearest_name.h"
#include "terminal.h"

namespace rebalancer::cli {
namespace {

// A second SIGINT or SIGTERM always ends the program at once.
void CancelOnSignal(const Cancellation& cancellation, Interruption interruption) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // Under nohup it stays ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {
    std::signal(SIGHUP, SIG_DFL);
    sigaddset(&signals, SIGHUP);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([=]() mutable {
    int signal = 0;
    sigwait(&signals, &signal);
    cancellation.Cancel();
    if (interruption == Interruption::kFinish) {
      // A terminal that closes sends SIGHUP twice.
      sigdelset(&signals, SIGHUP);
      sigwait(&signals, &signal);
    } else {
      // Long enough to stop a credential plugin.
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      ReportProblem(Problem::kError, "interrupted");
    }
    std::_Exit(static_cast<int>(Exit::kFailed));
  }).detach();
}

void PrintHelp(const std::string& program, const Command* command) {
  if (command != nullptr) {
    std::cout << fmt::format("{}.\n\nUsage: {} {} {}{}[flags]\n{}", command->summary, program,
                             command->name, command->words, command->words.empty() ? "" : " ",
                             DescribeFlags(command->flags));
    return;
  }
  std::cout << fmt::format(
      "Moves Kubernetes pods to better places, and evicts only when it knows where they will land."
      "\n\nUsage: {} COMMAND [flags]\n\nCommands:\n",
      program);
  for (const Command& one : AllCommands())
    std::cout << fmt::format("  {:<12}{}\n", one.name, one.summary);
  std::cout << fmt::format(
      "\nOnly `run`, `pause` and `resume` change the cluster.\n`{} COMMAND --help` lists a "
      "command's flags.\n"
      "With --policy-config-file and no command it acts as `run`, as descheduler does.\n",
      program);
}

Result<const Command*> FindCommand(const std::string& name) {
  std::vector<std::string_view> names;
  for (const Command& command : AllCommands()) {
    if (command.name == name) return &command;
    names.push_back(command.name);
  }
  const auto nearest = document::NearestName(name, names);
  return BadUsage(fmt::format("unknown command {}; {}", document::Quote(name),
                              nearest ? fmt::format("did you mean {}?", *nearest) : "see --help"));
}

Status ApplyFlags(const CommandLine& line, const Command& command, Options& options) {
  for (const auto& [flag, value] : line.uses) {
    if ((command.flags & flag->group) == 0)
      return BadUsage(fmt::format("{} does not take --{}", command.name, flag->name));
    if (!flag->set) {
      options.ignored_flags.emplace_back(flag->name);
    } else if (const Status status = flag->set(options, value); !status.ok()) {
      return BadUsage(WithContext(fmt::format("--{}", flag->name), status));
    }
  }
  if (command.words.empty() && !options.words.empty())
    return BadUsage(
        fmt::format("{} does not take {}", command.name, document::Quote(options.words[0])));
  return absl::OkStatus();
}

Result<Exit> Dispatch(std::span<const std::string> argv) {
  Options options = {.program = argv[0].ends_with("kubectl-rebalance") ? "kubectl rebalance"
                                                                       : "rebalancer"};
  Result<CommandLine> line = SplitCommandLine(argv.subspan(1));
  if (!line.ok()) return BadUsage(line.status());
  std::vector<std::string>& words = line->words;
  if (!words.empty() && words[0] == "help") {
    words.erase(words.begin());
    line->wants_help = true;
  }
  options.upstream_form = words.empty();
  ASSIGN_OR_RETURN(const Command* command, FindCommand(words.empty() ? "run" : words[0]));
  if (line->wants_help || argv.size() == 1) {
    PrintHelp(options.program, words.empty() ? nullptr : command);
    return Exit::kDone;
  }
  if (!words.empty()) options.words.assign(words.begin() + 1, words.end());
  RETURN_IF_ERROR(ApplyFlags(*line, *command, options));
  StartLogging(options.log);
  if (options.upstream_form && options.run.policy.policy_file.empty())
    return BadUsage("name a command, such as plan, or give --policy-config-file; see --help");
  for (const std::string& name : options.ignored_flags)
    ReportProblem(Problem::kWarning, fmt::format("--{} is accepted but has no effect", name));

  const Cancellation cancellation;
  CancelOnSignal(cancellation, command->interruption);
  return command->action(options, cancellation);
}

}  // namespace

int Main(std::span<const std::string> argv) {
  std::signal(SIGPIPE, SIG_IGN);
  const Result<Exit> exit = Dispatch(argv);
  const Status status = exit.ok() ? FlushOutput() : exit.status();
  if (status.ok()) return static_cast<int>(*exit);
  ReportProblem(Problem::kError, absl::IsCancelled(status) ? "interrupted" : MessageOf(status));
  return static_cast<int>(IsBadUsage(status) ? Exit::kBadUsage : Exit::kFailed);
}

}  // namespace rebalancer::cli

#include <algorithm>
#include <iostream>

#include <fmt/core.h>

#include "commands.h"
#include "flags.h"

namespace rebalancer::cli {
namespace {

// "a|b REST" as "a b".
std::string ChoicesIn(std::string_view usage) {
  std::string choices(usage.substr(0, usage.find(' ')));
  std::ranges::replace(choices, '|', ' ');
  return choices;
}

constexpr const char* kBashScript = R"(_rebalancer() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD-1]}}
  local word words='{commands}help'
  if [[ $current == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=${{COMP_WORDS[COMP_CWORD-2]}}
  fi
  for word in "${{COMP_WORDS[@]:1:$((COMP_CWORD-1))}}"; do
    case $word in
{flags}    esac
  done
  case $previous in
{values}  esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _rebalancer rebalancer kubectl-rebalance
)";

std::string BashScript() {
  std::string commands;
  std::string flags;
  std::string values;
  for (const Command& command : AllCommands()) {
    commands += fmt::format("{} ", command.name);
    flags += fmt::format("      {}) words='{}", command.name, ChoicesIn(command.words));
    for (const Flag& flag : AllFlags()) {
      if (flag.set && (command.flags & flag.group) != 0) flags += fmt::format(" --{}", flag.name);
    }
    flags += " --help'; break ;;\n";
  }
  for (const Flag& flag : AllFlags()) {
    if (!flag.set || flag.value.empty()) continue;
    // With no words, the shell offers files.
    values += fmt::format("    --{}{}) words='{}' ;;\n", flag.name,
                          flag.letter != 0 ? fmt::format("|-{}", flag.letter) : "",
                          flag.value[0] >= 'a' ? ChoicesIn(flag.value) : "");
  }
  return fmt::format(kBashScript, fmt::arg("commands", commands), fmt::arg("flags", flags),
                     fmt::arg("values", values));
}

}  // namespace

Result<Exit> CompletionCommand(const Options& options, const Cancellation& /*cancellation*/) {
  const std::string shell = options.words.size() == 1 ? options.words[0] : "";
  if (shell != "bash" && shell != "zsh") return BadUsage("completion needs bash or zsh");
  if (shell == "zsh") std::cout << "autoload -U +X bashcompinit && bashcompinit\n";
  std::cout << BashScript();
  return Exit::kDone;
}

}  // namespace rebalancer::cli

#include "parser.h"

#include <algorithm>
#include <map>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include "rebalancer/document/nearest_name.h"

namespace rebalancer::cli {
namespace {

CLI::Option* Declare(CLI::App& app, const Flag& flag) {
  std::string names = fmt::format("--{}", flag.name);
  if (flag.letter != 0) names += fmt::format(",-{}", flag.letter);
  CLI::Option* option = flag.value.empty() ? app.add_flag(names) : app.add_option(names);
  return option->description(std::string(flag.help))
      ->type_name(std::string(flag.value))
      ->group(std::string(TitleOf(flag.group)))
      ->take_all();
}

// Go's flags differ from CLI11's twice: `-v=3` means 3, and `--flag=` does not take the next word.
std::vector<std::string> AsCli11Reads(std::span<const std::string> arguments) {
  std::vector<std::string> spelled;
  for (const std::string& argument : arguments) {
    const size_t equals = argument.find('=');
    const bool splits = argument.starts_with('-') && equals != std::string::npos &&
                        (equals == 2 || equals + 1 == argument.size());
    spelled.push_back(splits ? argument.substr(0, equals) : argument);
    if (splits) spelled.push_back(argument.substr(equals + 1));
  }
  std::ranges::reverse(spelled);
  return spelled;
}

// Only the name is repeated: the value may be a secret.
Status UnknownFlag(const std::string& argument) {
  const std::string name = argument.substr(0, argument.find('='));
  std::vector<std::string_view> names;
  for (const Flag& flag : AllFlags()) names.push_back(flag.name);
  const auto nearest = document::NearestName(name, names);
  return absl::InvalidArgumentError(
      fmt::format("unknown flag {}{}", document::Quote(name),
                  nearest ? fmt::format("; did you mean --{}?", *nearest) : ""));
}

}  // namespace

Result<CommandLine> SplitCommandLine(std::span<const std::string> arguments) {
  CLI::App app;
  app.allow_extras();
  app.set_help_flag();
  const CLI::Option* help = app.add_flag("-h,--help");
  std::map<const CLI::Option*, const Flag*> flags;
  for (const Flag& flag : AllFlags()) flags[Declare(app, flag)] = &flag;
  try {
    app.parse(AsCli11Reads(arguments));
  } catch (const CLI::Error& error) {
    return absl::InvalidArgumentError(error.what());
  }

  CommandLine line = {.words = app.remaining(), .wants_help = help->count() > 0};
  for (const std::string& word : line.words) {
    if (word.starts_with('-')) return UnknownFlag(word);
  }
  for (const CLI::Option* option : app.get_options()) {
    if (option == help) continue;
    const Flag* flag = flags.at(option);
    for (std::string value : option->results()) {
      // CLI11 would take --dry-run for the value in `--namespace --dry-run`.
      if (value.starts_with("--"))
        return absl::InvalidArgumentError(fmt::format("--{} needs a value", flag->name));
      if (flag->value.empty()) {
        bool on = false;
        if (!absl::SimpleAtob(value, &on)) {
          return absl::InvalidArgumentError(
              fmt::format("--{}: {} is not true or false", flag->name, document::Quote(value)));
        }
        value = on ? "true" : "false";
      }
      line.uses.push_back({flag, std::move(value)});
    }
  }
  return line;
}

std::string DescribeFlags(unsigned groups) {
  CLI::App app;
  app.set_help_flag();
  for (const Flag& flag : AllFlags()) {
    if ((groups & flag.group) != 0) Declare(app, flag);
  }
  CLI::Formatter formatter;
  formatter.column_width(42);
  return formatter.make_groups(&app, CLI::AppFormatMode::Normal);
}

}  // namespace rebalancer::cli

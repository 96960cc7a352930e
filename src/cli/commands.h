#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "options.h"
#include "rebalancer/base/cancellation.h"

namespace rebalancer::cli {

enum class Exit : uint8_t { kDone, kFailed, kBadUsage, kHasMoves, kOnlyHeld };

// Marks an error as a mistake in the flags or the policy.
Status BadUsage(const Status& status);
Status BadUsage(const std::string& message);
bool IsBadUsage(const Status& status);

// What SIGTERM, SIGINT and SIGHUP do after they have cancelled.
enum class Interruption : uint8_t { kAbandon, kFinish };

struct Command {
  std::string_view name;
  std::string_view words;  // What follows it, as help shows it.
  std::string_view summary;
  unsigned flags;  // FlagGroups.
  Result<Exit> (*action)(const Options&, const Cancellation&);
  Interruption interruption = Interruption::kAbandon;
};

std::span<const Command> AllCommands();

Result<Exit> PlanCommand(const Options& options, const Cancellation& cancellation);
Result<Exit> RunCommand(const Options& options, const Cancellation& cancellation);
Result<Exit> ExplainCommand(const Options& options, const Cancellation& cancellation);
Result<Exit> VerifyCommand(const Options& options, const Cancellation& cancellation);
Result<Exit> CompletionCommand(const Options& options, const Cancellation& cancellation);

}  // namespace rebalancer::cli

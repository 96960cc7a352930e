#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "rebalancer/analysis/what_if.h"
#include "rebalancer/controller/run.h"
#include "rebalancer/controller/verify.h"
#include "rebalancer/kube/access.h"
#include "rebalancer/report/report.h"

namespace rebalancer::cli {

struct LogOptions {
  int verbosity = 0;
  std::vector<std::pair<std::string, int>> modules;
  bool json = false;
};

struct ServingOptions {
  std::optional<std::string> address;
  std::optional<uint16_t> port;  // 0 turns it off.
  std::string certificate_file;
  std::string key_file;
};

// All that the command line says.
struct Options {
  std::string program;             // "rebalancer" or "kubectl rebalance".
  std::vector<std::string> words;  // Those after the command.
  bool upstream_form = false;      // No command was named.

  kube::AccessOptions access;
  std::vector<std::string> snapshots;
  // Other commands than `run` use its policy, focus and state namespace too.
  controller::RunOptions run;
  // The fields that flags set. The others depend on whether it is required.
  std::vector<std::function<void(controller::LeaseOptions&)>> lease_settings;
  analysis::WhatIf what_if;
  ServingOptions serving;
  controller::VerifyOptions verify;

  std::optional<report::Format> format;
  bool every_row = false;
  bool detailed_exit_code = false;
  LogOptions log;
  std::vector<std::string> ignored_flags;
};

}  // namespace rebalancer::cli

#include "flags.h"

#include <array>
#include <bit>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <arpa/inet.h>
#include <fmt/core.h>

#include "rebalancer/api/selector_parser.h"
#include "rebalancer/document/nearest_name.h"

namespace rebalancer::cli {
namespace {

using Text = const std::string&;
using controller::LeaseOptions;

Status Wanted(std::string_view what, Text text) {
  return absl::InvalidArgumentError(fmt::format("{} is not {}", document::Quote(text), what));
}

Result<int> NumberIn(Text text, int least, int most) {
  int number = 0;
  if (absl::SimpleAtoi(text, &number) && number >= least && number <= most) return number;
  return Wanted(fmt::format("a whole number from {} to {}", least, most), text);
}

Result<Duration> DurationIn(Text text, Duration least) {
  const std::optional<Duration> duration = ParseDuration(text);
  if (duration && *duration >= least) return *duration;
  return Wanted("a positive duration, such as 90s or 5m", text);
}

std::vector<std::string> ItemsOf(Text text) {
  std::vector<std::string> items = absl::StrSplit(text, ',', absl::SkipWhitespace());
  for (std::string& item : items) absl::StripAsciiWhitespace(&item);
  return items;
}

std::pair<std::string, std::string> SidesOf(Text text) {
  return absl::StrSplit(text, absl::MaxSplits('=', 1));
}

Status Assign(auto& field, const auto& value) {
  field = value;
  return absl::OkStatus();
}

template <typename T>
Status Assign(auto& field, const Result<T>& value) {
  if (value.ok()) field = *value;
  return value.status();
}

// An empty value is mostly an unset shell variable. Taking it for "the default" or "all" would
// evict more than was meant.
Result<std::string> Filled(Text text) {
  if (text.empty()) return absl::InvalidArgumentError("the value is empty");
  return text;
}

Status Append(std::vector<std::string>& list, Text text) {
  return Assign(list.emplace_back(), Filled(text));
}

Status AppendItems(std::vector<std::string>& list, Text text) {
  const std::vector<std::string> items = ItemsOf(text);
  list.insert(list.end(), items.begin(), items.end());
  return Filled(items.empty() ? "" : text).status();
}

// It has two flags, and an empty one must not undo the other.
Status SetKubeconfig(Options& options, Text text) {
  return text.empty() ? absl::OkStatus() : Assign(options.access.kubeconfig, text);
}

Status SetFormat(Options& options, Text text) {
  constexpr std::array kNames = {"table", "json", "yaml", "html"};
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (text == kNames[i]) return Assign(options.format, static_cast<report::Format>(i));
  }
  return Wanted("table, json, yaml or html", text);
}

Status AddSelector(Options& options, Text text) {
  RETURN_IF_ERROR(Filled(text).status());
  ASSIGN_OR_RETURN(const api::LabelSelector selector, api::ParseSelector(text));
  for (const api::Requirement& requirement : selector.match_expressions)
    options.run.focus.selector.match_expressions.push_back(requirement);
  return absl::OkStatus();
}

Status AddNodes(Options& options, Text text) {
  const auto [like, count] = SidesOf(text);
  options.what_if.additions.push_back({like});
  if (like == text) return absl::OkStatus();
  return Assign(options.what_if.additions.back().count,
                NumberIn(count, 1, analysis::WhatIf::kMaxAddedNodes));
}

Status SetInterval(Options& options, Text text) {
  ASSIGN_OR_RETURN(const Duration interval, DurationIn(text, Duration(0)));
  return Assign(options.run.interval,
                interval.count() > 0 ? std::optional(interval) : std::nullopt);
}

Status SetFeatureGates(Options& options, Text text) {
  for (Text item : ItemsOf(text)) {
    const auto [gate, value] = SidesOf(item);
    bool on = false;
    if (!absl::SimpleAtob(value, &on)) return Wanted("GATE=true or GATE=false", item);
    if (gate == "EvictionsInBackground" || gate == "AllAlpha") {
      options.run.background_evictions = on;
    } else if (gate == "AllBeta") {
      options.ignored_flags.push_back("feature-gates=" + gate);
    } else {
      return Wanted("a feature gate; there is only EvictionsInBackground", gate);
    }
  }
  return absl::OkStatus();
}

Status SetAddress(Options& options, Text text) {
  in6_addr parsed;
  if (inet_pton(AF_INET, text.c_str(), &parsed) != 1 &&
      inet_pton(AF_INET6, text.c_str(), &parsed) != 1) {
    return Wanted("an IP address", text);
  }
  return Assign(options.serving.address, text);
}

Status SetModules(Options& options, Text text) {
  for (Text item : ItemsOf(text)) {
    const auto [pattern, level] = SidesOf(item);
    RETURN_IF_ERROR(
        Assign(options.log.modules.emplace_back(pattern, 0).second, NumberIn(level, 0, 100)));
  }
  return absl::OkStatus();
}

Status SetLogFormat(Options& options, Text text) {
  if (text != "text" && text != "json") return Wanted("text or json", text);
  return Assign(options.log.json, text == "json");
}

template <typename T>
Status SetLease(Options& options, T LeaseOptions::*field, const Result<T>& value) {
  if (value.ok())
    options.lease_settings.emplace_back([=](LeaseOptions& lease) { lease.*field = *value; });
  return value.status();
}

std::vector<Flag> MakeFlags() {
  using O = Options&;
  static constexpr Duration kInstant{1};
  // clang-format off
  std::vector<Flag> flags = {
    {kConnection, "kubeconfig", "FILE", "Default: KUBECONFIG, ~/.kube/config, the pod's account",
     SetKubeconfig},
    {kConnection, "client-connection-kubeconfig", "FILE", "The same as --kubeconfig",
     SetKubeconfig},
    {kConnection, "context", "NAME", "The kubeconfig context to use",
     [](O o, Text t) { return Assign(o.access.context, Filled(t)); }},
    {kConnection, "as", "USER", "Act as this user",
     [](O o, Text t) { return Assign(o.access.impersonation.user, Filled(t)); }},
    {kConnection, "as-group", "GROUP", "Act as a member of this group; may be repeated",
     [](O o, Text t) { return Append(o.access.impersonation.groups, t); }},
    {kConnection, "as-uid", "UID", "Act as the user with this uid",
     [](O o, Text t) { return Assign(o.access.impersonation.uid, t); }},
    {kConnection, "state-namespace", "NAME", "Where back-offs are kept. Default: where an install keeps them",
     [](O o, Text t) { return Assign(o.run.state_namespace, Filled(t)); }},
    {kSnapshots, "snapshot", "FILE", "Plan from this file (-: standard input); may be repeated",
     [](O o, Text t) { return Append(o.snapshots, t); }},

    {kPolicy, "policy-config-file", "FILE", "A DeschedulerPolicy. Default: the built-in policy",
     [](O o, Text t) { return Assign(o.run.policy.policy_file, Filled(t)); }},
    {kPolicy, "scheduler-config", "FILE", "A KubeSchedulerConfiguration, or a preset's name",
     [](O o, Text t) { return Assign(o.run.policy.scheduler_config, Filled(t)); }},

    {kFocus, "namespace", "NAME", "Move and show only these namespaces; may be repeated",
     [](O o, Text t) { return AppendItems(o.run.focus.included_namespaces, t); }, 'n'},
    {kFocus, "all-namespaces", "", "The default, for those used to kubectl",
     [](O, Text) { return absl::OkStatus(); }, 'A'},
    {kFocus, "selector", "SELECTOR", "Move and show only pods with these labels", AddSelector, 'l'},

    {kOutput, "output", "table|json|yaml|html", "The format of the result", SetFormat, 'o'},
    {kOutput, "all", "", "Show every row of each table",
     [](O o, Text t) { return Assign(o.every_row, t == "true"); }},
    {kExitCode, "detailed-exit-code", "", "Exit 3 if there are moves, 4 if pods are only held",
     [](O o, Text t) { return Assign(o.detailed_exit_code, t == "true"); }},

    {kWhatIf, "lose-zone", "ZONE", "Imagine that this zone's nodes are gone",
     [](O o, Text t) { return AppendItems(o.what_if.lost_zones, t); }},
    {kWhatIf, "lose-node", "NODE", "Imagine that this node is gone",
     [](O o, Text t) { return AppendItems(o.what_if.lost_nodes, t); }},
    {kWhatIf, "cordon", "NODE", "Imagine that this node is cordoned",
     [](O o, Text t) { return AppendItems(o.what_if.cordoned_nodes, t); }},
    {kWhatIf, "add-nodes", "NODE=COUNT", "Imagine that many more nodes like this one", AddNodes},

    {kRunning, "descheduling-interval", "DURATION", "Repeat this often. Default: run once", SetInterval},
    {kRunning, "timeout", "DURATION", "Leave the rest to the next run after this. Default: 10m",
     [](O o, Text t) { return Assign(o.run.timeout, DurationIn(t, kInstant)); }},
    {kRunning, "dry-run", "", "Only plan",
     [](O o, Text t) { return Assign(o.run.dry_run, t == "true"); }},
    {kRunning, "feature-gates", "GATE=BOOL", "EvictionsInBackground=true", SetFeatureGates},

    {kWatching, "duration", "DURATION", "Stop after this long. Default: when interrupted",
     [](O o, Text t) { return Assign(o.verify.duration, DurationIn(t, kInstant)); }},
    {kWatching, "pods", "COUNT", "Stop after this many pods have been scheduled",
     [](O o, Text t) { return Assign(o.verify.pods, NumberIn(t, 1, INT32_MAX)); }},

    {kServing, "bind-address", "IP", "Where to serve /healthz and /metrics. Default: 0.0.0.0", SetAddress},
    {kServing, "secure-port", "PORT", "0 serves nothing. Default: 10258",
     [](O o, Text t) { return Assign(o.serving.port, NumberIn(t, 0, UINT16_MAX)); }},
    {kServing, "tls-cert-file", "FILE", "Default: a self-signed certificate",
     [](O o, Text t) { return Assign(o.serving.certificate_file, t); }},
    {kServing, "tls-private-key-file", "FILE", "The key of --tls-cert-file",
     [](O o, Text t) { return Assign(o.serving.key_file, t); }},
    {kServing, "disable-metrics", "", "Serve only /healthz",
     [](O o, Text t) { return Assign(o.run.serve_metrics, t != "true"); }},
    {kServing, "pushgateway-url", "URL", "Push the metrics here after each run",
     [](O o, Text t) { return Assign(o.run.pushgateway_url, t); }},

    {kElection, "leader-elect", "", "Do nothing without the Lease",
     [](O o, Text t) { return Assign(o.run.lease.required, t == "true"); }},
    {kElection, "leader-elect-resource-name", "NAME", "Default with --leader-elect: descheduler",
     [](O o, Text t) { return SetLease(o, &LeaseOptions::name, Filled(t)); }},
    {kElection, "leader-elect-resource-namespace", "NAME", "Default: that of --state-namespace",
     [](O o, Text t) { return SetLease(o, &LeaseOptions::ns, Filled(t)); }},
    {kElection, "leader-elect-lease-duration", "DURATION", "Default with --leader-elect: 137s",
     [](O o, Text t) { return SetLease(o, &LeaseOptions::duration, DurationIn(t, kInstant)); }},
    {kElection, "leader-elect-renew-deadline", "DURATION", "Default with --leader-elect: 107s",
     [](O o, Text t) { return SetLease(o, &LeaseOptions::renew_deadline, DurationIn(t, kInstant)); }},
    {kElection, "leader-elect-retry-period", "DURATION", "Default with --leader-elect: 26s",
     [](O o, Text t) { return SetLease(o, &LeaseOptions::retry_period, DurationIn(t, kInstant)); }},
    {kElection, "leader-elect-resource-lock", "leases", "The only kind of lock",
     [](O, Text t) { return t == "leases" ? absl::OkStatus() : Wanted("leases", t); }},

    {kLogging, "v", "LEVEL", "How much to log. Default: 0",
     [](O o, Text t) { return Assign(o.log.verbosity, NumberIn(t, 0, 100)); }, 'v'},
    {kLogging, "vmodule", "PATTERN=LEVEL", "The same for single source files", SetModules},
    {kLogging, "logging-format", "text|json", "Logs go to standard error", SetLogFormat},
  };
  // clang-format on
  for (const char* name :
       {"cert-dir", "client-connection-burst", "client-connection-qps",
        "http2-max-streams-per-connection", "log-flush-frequency", "log-json-info-buffer-size",
        "log-text-info-buffer-size", "otel-collector-endpoint", "otel-sample-rate",
        "otel-service-name", "otel-trace-namespace", "otel-transport-ca-cert", "tls-cipher-suites",
        "tls-curve-preferences", "tls-min-version", "tls-sni-cert-key"}) {
    flags.push_back({kIgnored, name, "VALUE"});
  }
  for (const char* name :
       {"disable-http2-serving", "enable-http2", "log-json-split-stream", "log-text-split-stream",
        "otel-fallback-no-op-on-error", "permit-address-sharing", "permit-port-sharing"}) {
    flags.push_back({kIgnored, name});
  }
  return flags;
}

}  // namespace

std::span<const Flag> AllFlags() {
  static const std::vector<Flag> flags = MakeFlags();
  return flags;
}

std::string_view TitleOf(FlagGroup group) {
  constexpr std::array kTitles = {"Logging",         "Cluster",
                                  "Policy",          "Cluster",
                                  "Output",          "Focus",
                                  "What if",         "Output",
                                  "Running",         "Health and metrics",
                                  "Leader election", "Accepted from descheduler, with no effect",
                                  "Watching"};
  return kTitles[std::countr_zero(static_cast<unsigned>(group))];
}

}  // namespace rebalancer::cli

#include "kubeconfig.h"

#include <filesystem>
#include <set>

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include "rebalancer/base/json_writer.h"
#include "rebalancer/document/document.h"
#include "rebalancer/document/json_copy.h"
#include "rebalancer/document/nearest_name.h"

namespace rebalancer::kube {
namespace {

using document::Value;

constexpr std::string_view kExecVersionBeta = "client.authentication.k8s.io/v1beta1";
constexpr document::Choice<ExecPlugin::Interaction> kInteractions[] = {
    {"Never", ExecPlugin::Interaction::kNever},
    {"IfAvailable", ExecPlugin::Interaction::kIfAvailable},
    {"Always", ExecPlugin::Interaction::kAlways}};

std::string TextAt(const Value& value) { return value.ScalarText().value_or(""); }

// A cluster, user or context, and the directory that its relative paths start from.
struct KubeconfigEntry {
  Value body;
  std::filesystem::path directory;

  Secret SecretAt(const std::string& file_key, std::string value = "") const {
    const std::string file = TextAt(body[file_key]);
    return {.value = std::move(value),
            .file = file.empty() ? "" : (directory / file).string(),
            .where = body[file_key].Where()};
  }

  // KEY names a file, and KEY-data holds the same in base64.
  Secret PemAt(const std::string& key) const {
    const Value data = body[key + "-data"];
    Secret secret = SecretAt(key);
    if (!absl::Base64Unescape(TextAt(data), &secret.value)) data.Error("not valid base64");
    if (!secret.value.empty() && !secret.file.empty()) {
      data.Error(fmt::format("set either this or {}, not both", key));
    }
    return secret;
  }
};

using KubeconfigEntries = std::map<std::string, KubeconfigEntry>;

struct MergedKubeconfig {
  Status Add(const std::string& path) {
    ASSIGN_OR_RETURN(auto file, document::Document::Load(path, document::Secrecy::kSecret));
    const Value root = file.Root();
    std::error_code ignored;
    const auto directory = std::filesystem::absolute(path, ignored).parent_path();
    for (const auto& [kind, entries] :
         {std::pair<std::string, KubeconfigEntries*>{"cluster", &clusters},
          {"user", &users},
          {"context", &contexts}}) {
      std::set<std::string> in_this_file;
      for (const Value& item : root[kind + "s"].Items()) {
        const std::string name = TextAt(item["name"]);
        if (!in_this_file.insert(name).second) item["name"].Error("this name is used twice");
        entries->emplace(name, KubeconfigEntry{item[kind], directory});
      }
    }
    if (!current_context && !TextAt(root["current-context"]).empty()) {
      current_context = root["current-context"];
    }
    files.push_back(std::move(file));
    return status();
  }

  Status status() const {
    for (const document::Document& file : files) RETURN_IF_ERROR(file.status());
    return absl::OkStatus();
  }

  std::vector<document::Document> files;
  KubeconfigEntries clusters;
  KubeconfigEntries users;
  KubeconfigEntries contexts;
  std::optional<Value> current_context;
};

Result<KubeconfigEntry> FollowReference(const Value& name, const KubeconfigEntries& entries) {
  const auto found = entries.find(TextAt(name));
  if (found != entries.end()) return found->second;
  return absl::InvalidArgumentError(name.Where() + ": the kubeconfig defines nothing of this name");
}

Result<KubeconfigEntry> ChooseContext(const MergedKubeconfig& config, const std::string& asked) {
  if (asked.empty()) {
    if (config.current_context) return FollowReference(*config.current_context, config.contexts);
    return absl::InvalidArgumentError("the kubeconfig has no current-context; pass --context");
  }
  if (config.contexts.contains(asked)) return config.contexts.at(asked);
  return absl::InvalidArgumentError(
      fmt::format("the kubeconfig has no context {}; `kubectl config get-contexts` lists them",
                  document::Quote(asked)));
}

std::optional<Url> UrlAt(const Value& value, std::string_view default_scheme) {
  std::string text = TextAt(value);
  if (text.empty()) return std::nullopt;
  if (text.find("://") == std::string::npos) text.insert(0, default_scheme);
  Result<Url> url = ParseUrl(text);
  if (url.ok()) return *std::move(url);
  value.Error(MessageOf(url.status()));
  return std::nullopt;
}

Status ReadClusterEntry(const KubeconfigEntry& entry, Access& access) {
  const Value& cluster = entry.body;
  Endpoint& endpoint = access.endpoint;
  if (TextAt(cluster["server"]).empty()) cluster["server"].Error("a value is required");
  endpoint.url = UrlAt(cluster["server"], "https://").value_or(Url{});
  endpoint.proxy = UrlAt(cluster["proxy-url"], "http://");
  endpoint.tls.server_name = TextAt(cluster["tls-server-name"]);
  endpoint.tls.skip_verification = cluster["insecure-skip-tls-verify"].Bool().value_or(false);
  ASSIGN_OR_RETURN(endpoint.tls.ca_pem, entry.PemAt("certificate-authority").Read());
  if (endpoint.tls.skip_verification && !endpoint.tls.ca_pem.empty()) {
    cluster["insecure-skip-tls-verify"].Error("cannot be used with a certificate authority");
  }
  access.compress =
      !cluster["disable-compression"].Bool().value_or(false) && !IsLoopback(endpoint.url);
  return absl::OkStatus();
}

std::string ClusterInfoJson(const Value& cluster, const TlsOptions& tls) {
  JsonWriter json;
  json.BeginObject();
  for (const char* key : {"server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url"}) {
    if (cluster[key].IsPresent()) CopyAsJson(cluster[key], json.Key(key));
  }
  if (!tls.ca_pem.empty()) {
    // A file's last newline was stripped, and a plugin may append more certificates.
    json.Field("certificate-authority-data",
               absl::Base64Escape(tls.ca_pem.ends_with('\n') ? tls.ca_pem : tls.ca_pem + '\n'));
  }
  for (const Value& extension : cluster["extensions"].Items()) {
    if (TextAt(extension["name"]) == "client.authentication.k8s.io/exec") {
      CopyAsJson(extension["extension"], json.Key("config"));
    }
  }
  return json.End().Text();
}

ExecPlugin ReadExecPlugin(const KubeconfigEntry& user, const Environment& environment) {
  const Value exec = user.body["exec"];
  ExecPlugin plugin{.command = TextAt(exec["command"].Required()),
                    .environment = environment,
                    .api_version = TextAt(exec["apiVersion"].Required()),
                    .install_hint = TextAt(exec["installHint"]),
                    .where = exec["command"].Where()};
  if (plugin.command.find('/') != std::string::npos) {
    plugin.command = (user.directory / plugin.command).string();
  }
  exec["apiVersion"].OneOf({"client.authentication.k8s.io/v1", kExecVersionBeta});
  plugin.interaction = exec["interactiveMode"].Enum(kInteractions).value_or(plugin.interaction);
  for (const Value& arg : exec["args"].Items()) plugin.args.push_back(TextAt(arg));
  for (const Value& variable : exec["env"].Items()) {
    plugin.environment[TextAt(variable["name"].Required())] = TextAt(variable["value"]);
  }
  return plugin;
}

Impersonation ReadImpersonation(const Value& user) {
  Impersonation as{TextAt(user["as"]), TextAt(user["as-uid"]), user["as-groups"].Strings()};
  for (const auto& [key, values] : user["as-user-extra"].Entries()) {
    for (const std::string& value : values.Strings()) as.extra.emplace_back(key, value);
  }
  return as;
}

void ReadUserEntry(const KubeconfigEntry& entry, const Environment& environment, Access& access) {
  const Value& user = entry.body;
  access.token = entry.SecretAt("tokenFile", TextAt(user["token"]));
  access.certificate = entry.PemAt("client-certificate");
  if (access.certificate.IsSet()) {
    access.key = entry.PemAt("client-key");
    if (!access.key.IsSet()) user["client-key"].Error("a client certificate needs its key");
  }
  if (const std::string name = TextAt(user["username"]); !name.empty()) {
    access.basic_auth = name + ":" + TextAt(user["password"]);
  }
  if (const Value provider = user["auth-provider"]; provider.IsPresent() && !access.token.IsSet()) {
    // kubectl refreshes this token and saves it in the file, so it is usually valid.
    access.token.value = TextAt(provider["config"]["id-token"]);
    if (!access.token.IsSet()) provider.Error("not supported; use an exec credential plugin");
  }
  if (user["exec"].IsPresent() && !access.token.IsSet() && !access.certificate.IsSet() &&
      access.basic_auth.empty()) {
    access.exec = ReadExecPlugin(entry, environment);
  }
}

}  // namespace

Result<Access> ReadKubeconfigs(const std::vector<std::string>& paths,
                               const AccessOptions& options) {
  MergedKubeconfig config;
  for (const std::string& path : paths) RETURN_IF_ERROR(config.Add(path));
  const Result<KubeconfigEntry> chosen = ChooseContext(config, options.context);
  if (!chosen.ok())
    return config.clusters.empty() ? absl::NotFoundError(chosen.status().message())
                                   : chosen.status();
  const KubeconfigEntry& context = *chosen;
  Access access{.context =
                    options.context.empty() ? TextAt(*config.current_context) : options.context};
  if (std::string ns = TextAt(context.body["namespace"]); !ns.empty()) access.ns = std::move(ns);

  ASSIGN_OR_RETURN(const KubeconfigEntry cluster,
                   FollowReference(context.body["cluster"], config.clusters));
  RETURN_IF_ERROR(ReadClusterEntry(cluster, access));

  if (!TextAt(context.body["user"]).empty()) {
    ASSIGN_OR_RETURN(const KubeconfigEntry user,
                     FollowReference(context.body["user"], config.users));
    access.impersonation = ReadImpersonation(user.body);
    // Like kubectl, send no credentials over plain HTTP.
    if (access.endpoint.url.scheme == Scheme::kHttps) {
      ReadUserEntry(user, options.environment, access);
    }
    if (access.exec && user.body["exec"]["provideClusterInfo"].Bool().value_or(false)) {
      access.exec->cluster_json = ClusterInfoJson(cluster.body, access.endpoint.tls);
    }
  }
  RETURN_IF_ERROR(config.status());
  return access;
}

}  // namespace rebalancer::kube

#include "rebalancer/controller/usage_reader.h"

#include <chrono>
#include <map>
#include <set>
#include <string>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <glog/logging.h>

#include "sync/scale_ups.h"

namespace rebalancer::controller {
namespace {

constexpr auto kOldestSample = std::chrono::minutes(5);
constexpr auto kUsageTimeout = std::chrono::minutes(1);

// False if an amount is missing or cannot be read.
bool AddMeasured(const document::Value& usage, cluster::Resources& sum) {
  api::ResourceList list;
  for (const char* name : {"cpu", "memory"}) {
    const auto amount = api::ParseQuantity(usage[name].ScalarText().value_or(""));
    if (!amount || amount->milli < 0) return false;
    list.emplace_back(name, *amount);
  }
  sum.Add(cluster::Resources::From(list), 1);
  return true;
}

// `resource` is "nodes", or "pods", whose usage is that of their containers.
Result<std::map<std::string, cluster::Resources>> ReadMetricsApi(kube::ApiClient& client,
                                                                 std::string_view resource) {
  const auto reply =
      client.SendJson({.path = kube::ResourcePath("metrics.k8s.io/v1beta1", resource),
                       .max_body_bytes = size_t{256} << 20,
                       .timeout = kUsageTimeout});
  if (!reply.ok()) {
    return WithContext(fmt::format("reading the usage of {} from metrics.k8s.io", resource),
                       reply.status());
  }
  const Time oldest = Now() - kOldestSample;
  std::map<std::string, cluster::Resources> measured;
  size_t dropped = 0;
  for (const document::Value& item : reply->Root()["items"].Items()) {
    std::string name = item["metadata"]["name"].String().value_or("");
    cluster::Resources sum;
    bool usable = item["timestamp"].Timestamp() >= oldest;
    if (resource == "nodes") {
      usable = usable && AddMeasured(item["usage"], sum);
    } else {
      name = fmt::format("{}/{}", item["metadata"]["namespace"].String().value_or(""), name);
      for (const document::Value& container : item["containers"].Items())
        usable = usable && AddMeasured(container["usage"], sum);
    }
    if (usable) {
      measured.emplace(std::move(name), std::move(sum));
    } else {
      ++dropped;
    }
  }
  LOG_IF(WARNING, dropped > 0) << "metrics.k8s.io: skipping " << dropped << " of the " << resource
                               << ", whose samples are stale or incomplete";
  return measured;
}

Result<std::string> TokenInSecret(kube::ApiClient& client,
                                  const policy::PrometheusProvider::Secret& secret) {
  const std::string where = fmt::format("Secret {}/{}", secret.ns, secret.name);
  const auto reply =
      client.SendJson({.path = kube::ResourcePath("v1", "secrets", secret.ns, secret.name),
                       .timeout = kUsageTimeout});
  if (!reply.ok()) return WithContext("reading the Prometheus token from " + where, reply.status());
  std::string token;
  if (!absl::Base64Unescape(reply->Root()["data"]["prometheusAuthToken"].String().value_or(""),
                            &token) ||
      token.empty()) {
    return absl::FailedPreconditionError(where + " has no prometheusAuthToken");
  }
  return token;
}

// Empty when there is none to send. A kubeconfig's credentials are for the API server alone.
Result<std::string> PrometheusToken(kube::ApiClient& client,
                                    const policy::PrometheusProvider& provider,
                                    const kube::Url& url) {
  if (provider.token_secret) return TokenInSecret(client, *provider.token_secret);
  if (!url.BasicCredentials().empty()) return std::string();
  // This token can evict pods, so it does not cross the network in the clear.
  const bool private_link = url.scheme == kube::Scheme::kHttps || kube::IsLoopback(url);
  if (!client.access().in_cluster || !private_link) return std::string();
  return client.access().token.Read();
}

Result<kube::HttpResponse> AskPrometheus(const kube::Access& access, const kube::Url& url,
                                         const kube::HttpRequest& request) {
  kube::Endpoint endpoint = {.url = url};
  // A proxy would read the token of a plain request.
  if (url.scheme == kube::Scheme::kHttps) {
    ASSIGN_OR_RETURN(endpoint.proxy, kube::ProxyFor(url, kube::ProcessEnvironment()));
  }
  Result<kube::HttpResponse> response = kube::HttpClient(endpoint).Send(request);
  if (!absl::IsFailedPrecondition(response.status()) || access.endpoint.tls.ca_pem.empty())
    return response;
  // Inside a cluster, its own authority often signs for Prometheus.
  endpoint.tls.ca_pem = access.endpoint.tls.ca_pem;
  return kube::HttpClient(endpoint).Send(request);
}

Status PrometheusRefusal(const kube::HttpResponse& response,
                         const Result<document::Document>& reply, const kube::Url& url,
                         const std::string& token) {
  std::string why = reply.ok() ? reply->Root()["error"].String().value_or("") : "";
  const std::string basic = url.BasicCredentials();
  why = absl::StrReplaceAll(
      why, {{token, "[token]"}, {basic, "[password]"}, {url.password, "[password]"}});
  if (response.status / 100 == 3) why = "redirects are not followed; give the final URL";
  if (response.status == 401 || response.status == 403)
    why = !token.empty()  ? "it refused the token"
          : basic.empty() ? "it wants a token; name one in authToken"
                          : "it refused the URL's user and password";
  return absl::UnavailableError(fmt::format("it answered {}{}{}", response.status,
                                            why.empty() ? "" : ": ",
                                            absl::CHexEscape(why.substr(0, 300))));
}

std::map<std::string, double> UsableSamples(const document::Value& result) {
  const auto oldest = static_cast<double>((Now() - kOldestSample).time_since_epoch().count());
  const std::vector<document::Value> series = result.Items();
  std::map<std::string, double> samples;
  std::set<std::string> seen;
  for (const document::Value& one : series) {
    const std::optional<std::string> node = one["metric"]["instance"].String();
    const std::vector<document::Value> point = one["value"].Items();
    if (!node) continue;
    double value = 0;
    if (!seen.insert(*node).second) {
      samples.erase(*node);  // We cannot tell which of its series is meant.
    } else if (point.size() == 2 && point[0].Double() >= oldest &&
               absl::SimpleAtod(point[1].String().value_or(""), &value) && value >= 0 &&
               value <= 1) {
      samples.emplace(*node, value);
    }
  }
  LOG_IF(WARNING, series.empty()) << "Prometheus: the query matches nothing";
  LOG_IF(WARNING, samples.size() < series.size())
      << "Prometheus: skipping " << series.size() - samples.size()
      << " samples; each must be recent, from 0 to 1, and the only one with its `instance`";
  return samples;
}

Result<std::map<std::string, double>> QueryPrometheus(const kube::Access& access,
                                                      const kube::Url& url,
                                                      const std::string& token,
                                                      const std::string& query) {
  kube::HttpRequest request = {
      .path = "/api/v1/query", .query = {{"query", query}}, .timeout = kUsageTimeout};
  if (!token.empty()) {
    request.headers.emplace_back("Authorization", "Bearer " + token);
  } else if (const std::string basic = url.BasicCredentials(); !basic.empty()) {
    request.headers.emplace_back("Authorization", "Basic " + basic);
  }
  ASSIGN_OR_RETURN(const kube::HttpResponse response, AskPrometheus(access, url, request));
  const auto reply =
      document::Document::ParseReply(response.body, "its reply", document::Secrecy::kSecret);
  if (!response.Succeeded()) return PrometheusRefusal(response, reply, url, token);
  if (!reply.ok()) return absl::DataLossError(reply.status().message());
  const document::Value data = reply->Root()["data"];
  if (data["resultType"].String() != "vector")
    return absl::FailedPreconditionError("the query must give an instant vector");
  return UsableSamples(data["result"]);
}

}  // namespace

Result<strategies::Usage> ReadUsage(kube::ApiClient& client, const policy::Policy& policy) {
  strategies::Usage usage;
  bool needs_metrics_api = false;
  bool makes_room = false;
  for (const planner::Profile& profile : policy.settings.profiles) {
    for (const strategies::StrategyConfig& strategy : profile.strategies) {
      needs_metrics_api = needs_metrics_api || strategy.needs_kubernetes_metrics;
      makes_room = makes_room || strategy.room_making;
      if (strategy.prometheus_query) usage.samples.try_emplace(*strategy.prometheus_query);
    }
  }
  if (makes_room) {
    ASSIGN_OR_RETURN(usage.awaiting_new_node, ReadScaleUps(client));
  }
  if (needs_metrics_api) {
    ASSIGN_OR_RETURN(usage.nodes, ReadMetricsApi(client, "nodes"));
    ASSIGN_OR_RETURN(usage.pods, ReadMetricsApi(client, "pods"));
  }
  if (usage.samples.empty()) return usage;

  const std::optional<policy::PrometheusProvider>& provider = policy.metrics.prometheus;
  if (!provider) return absl::InvalidArgumentError("metricsProviders names no Prometheus");
  ASSIGN_OR_RETURN(const kube::Url url, kube::ParseUrl(provider->url));
  ASSIGN_OR_RETURN(std::string token, PrometheusToken(client, *provider, url));
  absl::StripAsciiWhitespace(&token);
  for (auto& [query, samples] : usage.samples) {
    auto answer = QueryPrometheus(client.access(), url, token, query);
    if (!answer.ok())
      return WithContext("querying Prometheus at " + url.ToString(), answer.status());
    samples = *std::move(answer);
  }
  return usage;
}

}  // namespace rebalancer::controller

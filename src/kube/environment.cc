#include "rebalancer/kube/environment.h"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <arpa/inet.h>
#include <unistd.h>

namespace rebalancer::kube {
namespace {

// The bytes of an IPv4 or IPv6 address; empty for anything else.
std::string AddressBytes(const std::string& text) {
  std::array<char, 16> bytes;
  if (inet_pton(AF_INET, text.c_str(), bytes.data()) == 1) return {bytes.data(), 4};
  if (inet_pton(AF_INET6, text.c_str(), bytes.data()) == 1) return {bytes.data(), 16};
  return "";
}

// `range` is an address, or a block such as "10.0.0.0/8".
bool IsInAddressRange(const std::string& host, const std::string& range) {
  const size_t slash = range.find('/');
  const std::string address = AddressBytes(host);
  const std::string network = AddressBytes(range.substr(0, slash));
  if (address.empty() || address.size() != network.size()) return false;
  size_t bits = address.size() * 8;
  if (slash != std::string::npos && !absl::SimpleAtoi(range.substr(slash + 1), &bits)) return false;
  if (bits > address.size() * 8) return false;
  for (size_t bit = 0; bit < bits; ++bit) {
    if (((address[bit / 8] ^ network[bit / 8]) & (0x80 >> bit % 8)) != 0) return false;
  }
  return true;
}

bool MatchesNoProxyEntry(const Url& server, std::string entry) {
  if (entry == "*" || IsInAddressRange(server.host, entry)) return true;
  if (const std::string port = ":" + std::to_string(server.port); entry.ends_with(port)) {
    entry.resize(entry.size() - port.size());
  }
  std::erase_if(entry, [](char c) { return c == '[' || c == ']' || c == '*'; });
  if (!AddressBytes(server.host).empty()) return IsInAddressRange(server.host, entry);
  const std::string host = absl::AsciiStrToLower(server.host);
  return host == entry || host.ends_with(entry.starts_with('.') ? entry : "." + entry);
}

std::string VariableInEitherCase(const Environment& environment, const std::string& name) {
  const std::string value = VariableOf(environment, name);
  return value.empty() ? VariableOf(environment, absl::AsciiStrToLower(name)) : value;
}

}  // namespace

Environment ProcessEnvironment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::pair<std::string, std::string> variable =
        absl::StrSplit(*entry, absl::MaxSplits('=', 1));
    environment.insert(variable);
  }
  return environment;
}

std::string VariableOf(const Environment& environment, std::string_view name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

bool IsLoopback(const Url& server) {
  return server.host == "localhost" || IsInAddressRange(server.host, "127.0.0.0/8") ||
         IsInAddressRange(server.host, "::1");
}

Result<std::optional<Url>> ProxyFor(const Url& server, const Environment& environment) {
  const std::string name = server.scheme == Scheme::kHttps ? "HTTPS_PROXY" : "HTTP_PROXY";
  const std::string proxy = VariableInEitherCase(environment, name);
  if (proxy.empty() || IsLoopback(server)) return std::nullopt;

  const std::vector<std::string> exempt =
      absl::StrSplit(absl::AsciiStrToLower(VariableInEitherCase(environment, "NO_PROXY")),
                     absl::ByAnyChar(", \t"), absl::SkipEmpty());
  for (const std::string& entry : exempt) {
    if (MatchesNoProxyEntry(server, entry)) return std::nullopt;
  }
  Result<Url> url = ParseUrl(proxy.find("://") == std::string::npos ? "http://" + proxy : proxy);
  if (!url.ok()) return WithContext(name, url.status());
  return *std::move(url);
}

}  // namespace rebalancer::kube

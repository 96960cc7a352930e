#include "rebalancer/kube/url.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

namespace rebalancer::kube {
namespace {

struct SchemeInfo {
  std::string_view prefix;
  Scheme scheme;
  uint16_t port;
};

constexpr SchemeInfo kSchemes[] = {{"http://", Scheme::kHttp, 80},
                                   {"https://", Scheme::kHttps, 443},
                                   {"socks5://", Scheme::kSocks5, 1080},
                                   {"socks5h://", Scheme::kSocks5, 1080}};

std::string UnescapeUrlPart(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '%' && i + 2 < text.size() && absl::ascii_isxdigit(text[i + 1]) &&
        absl::ascii_isxdigit(text[i + 2])) {
      plain += absl::HexStringToBytes({&text[i + 1], 2});
      i += 2;
    } else {
      plain += text[i];
    }
  }
  return plain;
}

Status ReadHostAndPort(std::string_view authority, Url& url) {
  const bool bracketed = authority.starts_with('[');
  const size_t end = authority.find(bracketed ? ']' : ':');
  if (bracketed && end == std::string_view::npos) {
    return absl::InvalidArgumentError("the URL's IPv6 address lacks its closing bracket");
  }
  url.host = bracketed ? authority.substr(1, end - 1) : authority.substr(0, end);
  if (url.host.empty()) return absl::InvalidArgumentError("the URL has no host");

  const std::string_view rest = authority.substr(url.host.size() + (bracketed ? 2 : 0));
  if (rest.empty()) return absl::OkStatus();
  int port = 0;
  if (rest[0] != ':' || !absl::SimpleAtoi(std::string(rest.substr(1)), &port) || port < 1 ||
      port > 65535) {
    return absl::InvalidArgumentError("the URL's port is not a number from 1 to 65535");
  }
  url.port = port;
  return absl::OkStatus();
}

}  // namespace

std::string Url::Authority() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

std::string Url::BasicCredentials() const {
  return user.empty() && password.empty() ? "" : absl::Base64Escape(user + ":" + password);
}

std::string Url::ToString() const {
  return fmt::format("{}{}{}", std::ranges::find(kSchemes, scheme, &SchemeInfo::scheme)->prefix,
                     Authority(), path);
}

Result<Url> ParseUrl(std::string_view text) {
  if (!std::ranges::all_of(text, absl::ascii_isgraph) ||
      text.find_first_of("?#") != std::string_view::npos) {
    return absl::InvalidArgumentError("the URL has a space, a special character or a query");
  }
  const std::string lower = absl::AsciiStrToLower(std::string(text));
  const auto* scheme = std::ranges::find_if(
      kSchemes, [&](const SchemeInfo& info) { return lower.starts_with(info.prefix); });
  if (scheme == std::end(kSchemes)) {
    return absl::InvalidArgumentError("the URL must start with https:// or http://");
  }
  text.remove_prefix(scheme->prefix.size());

  Url url{.scheme = scheme->scheme, .port = scheme->port};
  std::string_view authority = text.substr(0, text.find('/'));
  url.path = text.substr(authority.size());
  while (url.path.ends_with('/')) url.path.pop_back();

  if (const size_t at = authority.rfind('@'); at != std::string_view::npos) {
    const size_t colon = std::min(authority.find(':'), at);
    url.user = UnescapeUrlPart(authority.substr(0, colon));
    if (colon < at) url.password = UnescapeUrlPart(authority.substr(colon + 1, at - colon - 1));
    authority.remove_prefix(at + 1);
  }
  RETURN_IF_ERROR(ReadHostAndPort(authority, url));
  return url;
}

std::string EscapeUrlPart(std::string_view text) {
  std::string escaped;
  for (const unsigned char c : text) {
    if (absl::ascii_isalnum(c) || c == '-' || c == '.' || c == '_' || c == '~') {
      escaped += static_cast<char>(c);
    } else {
      escaped += fmt::format("%{:02X}", c);
    }
  }
  return escaped;
}

}  // namespace rebalancer::kube

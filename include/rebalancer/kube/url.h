#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "rebalancer/base/status.h"

namespace rebalancer::kube {

enum class Scheme { kHttp, kHttps, kSocks5 };

struct Url {
  Scheme scheme = Scheme::kHttps;
  std::string host;  // An IPv6 address has no brackets here.
  uint16_t port = 443;
  std::string path;  // Empty, or "/prefix" with no slash at the end.
  std::string user;
  std::string password;

  bool operator==(const Url&) const = default;

  // "host:port" or "[::1]:port".
  std::string Authority() const;
  // The user and password as HTTP's Basic scheme encodes them; empty if there are none.
  std::string BasicCredentials() const;
  // Leaves out the user and password, so it is safe to log.
  std::string ToString() const;
};

// Reads "scheme://[user:password@]host[:port][/path]". Errors do not repeat the text, which may
// hold a password.
Result<Url> ParseUrl(std::string_view text);

// Percent-encodes text for use as one path segment or query value.
std::string EscapeUrlPart(std::string_view text);

}  // namespace rebalancer::kube

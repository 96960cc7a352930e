#pragma once

#include <string>

namespace rebalancer::e2e {

// Paths of PEM files.
struct Certificate {
  std::string certificate;
  std::string key;
};

// Self-signed and valid for 127.0.0.1, so it can serve and be its own authority.
Certificate NewAuthority(const std::string& name);

// `subject` is as in "/CN=user/O=group".
Certificate NewClientCertificate(const Certificate& authority, const std::string& subject);

// What a kubeconfig says. Change a field to get another user, a proxy or a fault.
struct Access {
  std::string server;
  std::string authority;  // A path.
  std::string token;
  Certificate client;

  // Writes it and returns the path.
  std::string Kubeconfig() const;
};

}  // namespace rebalancer::e2e

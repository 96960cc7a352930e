#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/json.h"

namespace rebalancer::e2e {

struct AuditedRequest {
  std::string user;
  std::string verb;      // "list", "watch", "create"...
  std::string resource;  // "pods", "pods/eviction"...
  std::string name_space;
  std::string name;
  int status = 0;
  bool dry_run = false;
  Json body;  // Of evictions only.
};

// The API server's own record of what the product asked of it. It leaves out the control plane
// and the harness, and starts anew with each test.
class AuditLog {
 public:
  AuditLog();

  std::vector<AuditedRequest> Requests() const;
  std::vector<AuditedRequest> Writes() const;  // Accepted or not.
  // "NS/NAME" for each accepted eviction that was no dry run, in order.
  std::vector<std::string> Evicted() const;
  void Clear();

  std::vector<std::string> ApiServerFlags() const;

 private:
  std::string path_;
  std::size_t start_ = 0;
};

}  // namespace rebalancer::e2e

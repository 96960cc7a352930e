#pragma once

#include <string>
#include <vector>

#include "harness/json.h"
#include "harness/process.h"

namespace rebalancer::e2e {

class Etcd {
 public:
  Etcd();  // Returns once it serves.

  // Stores objects behind the API server's back: far faster than creating them, and free to set
  // any field, but with no defaulting or validation. Adds a uid and a creation time (a day ago)
  // where there is none.
  void Put(const std::vector<Json>& objects) const;

  const std::string& url() const { return url_; }
  Process& process() { return process_; }

 private:
  std::string url_;
  Process process_;
};

}  // namespace rebalancer::e2e

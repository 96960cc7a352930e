#pragma once

#include <string>

#include "rebalancer/base/status.h"

namespace rebalancer::kube {

struct Certificate {
  std::string certificate_pem;
  std::string key_pem;
};

// A new key and a certificate for localhost, 127.0.0.1 and ::1, valid for ten years.
Result<Certificate> MakeSelfSignedCertificate();

Result<Certificate> ReadCertificate(const std::string& certificate_file,
                                    const std::string& key_file);

}  // namespace rebalancer::kube

#pragma once

#include <memory>
#include <string>

#include <openssl/types.h>

#include "rebalancer/base/status.h"
#include "rebalancer/kube/http.h"

namespace rebalancer::kube {

using TlsContext = std::shared_ptr<SSL_CTX>;

// Verifies that the peer is `server_name`, a host name or an IP address.
Result<TlsContext> MakeClientTlsContext(const TlsOptions& options, const std::string& server_name);

Result<TlsContext> MakeServerTlsContext(const std::string& certificate_pem,
                                        const std::string& key_pem);

}  // namespace rebalancer::kube

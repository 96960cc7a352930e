#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "rebalancer/base/cancellation.h"
#include "rebalancer/base/status.h"
#include "tls.h"

namespace rebalancer::kube {

using SteadyClock = std::chrono::steady_clock;
using Deadline = SteadyClock::time_point;

// A TCP connection, with or without TLS, whose calls block until a deadline or cancellation. It is
// useless after any error.
class Socket {
 public:
  explicit Socket(Cancellation cancellation);
  ~Socket();

  Status Connect(const std::string& host, uint16_t port, Deadline deadline);
  Status StartClientTls(const TlsContext& context, const std::string& name, Deadline deadline);

  // Returns the port, which the system picks if `port` is 0.
  Result<uint16_t> Listen(const std::string& address, uint16_t port);
  Status Accept(Socket& peer);
  Status StartServerTls(const TlsContext& context, Deadline deadline);

  Status Write(std::string_view bytes, Deadline deadline);
  // Returns 0 once the peer has closed the connection.
  Result<size_t> ReadSome(std::span<char> buffer, Deadline deadline);

  // False if the peer has closed the connection, or has sent something that nobody asked for.
  bool IsQuiet();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace rebalancer::kube

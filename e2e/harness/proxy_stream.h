#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <openssl/types.h>

#include "harness/credentials.h"

namespace rebalancer::e2e {

// A TLS connection on loopback. Unlike the product's, it shows its descriptor, so that the proxy
// can wait for either of two.
class ProxyStream {
 public:
  using Context = std::shared_ptr<SSL_CTX>;

  // Serves this certificate, and trusts it alone.
  static Context NewContext(const Certificate& certificate);
  static int Listen(int port);

  // Null on failure.
  static std::unique_ptr<ProxyStream> Accept(const Context& context, int descriptor);
  static std::unique_ptr<ProxyStream> Connect(const Context& context, int port);

  ProxyStream(const Context& context, int descriptor);
  ProxyStream(const ProxyStream&) = delete;
  ~ProxyStream();

  // Appends one record, which may be empty. Both are false once the connection has ended.
  bool Read(std::string& into);
  bool Write(std::string_view bytes);

  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
  SSL* session_;
};

}  // namespace rebalancer::e2e

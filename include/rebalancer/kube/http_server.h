#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "rebalancer/base/status.h"
#include "rebalancer/base/time.h"
#include "rebalancer/kube/certificate.h"

namespace rebalancer::kube {

struct ServerOptions {
  std::string address = "127.0.0.1";           // An IP address; "0.0.0.0" or "::" for all.
  uint16_t port = 0;                           // 0: any free port.
  std::optional<Certificate> certificate;      // Without one, plain HTTP.
  Duration timeout = std::chrono::seconds(5);  // To receive a request, and again to answer it.
  size_t max_connections = 32;                 // One more displaces the oldest.
};

struct Page {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

// Answers GET requests, such as /healthz and /metrics, until it is destroyed. Other methods get
// 405. Each connection carries one request, of at most 16 KiB of headers.
class HttpServer {
 public:
  // Gets the path without its query. Several threads may call it at once.
  using Handler = std::function<Page(std::string_view path)>;

  static Result<std::unique_ptr<HttpServer>> Start(const ServerOptions& options, Handler handler);
  ~HttpServer();

  uint16_t port() const;

 private:
  struct Impl;
  explicit HttpServer(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace rebalancer::kube

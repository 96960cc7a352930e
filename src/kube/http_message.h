#pragma once

#include <functional>
#include <string>

#include "rebalancer/kube/http.h"
#include "socket.h"

namespace rebalancer::kube {

// HTTP/1.1 messages from a Socket. This is the only code that sees Beast.

struct ResponseReading {
  Deadline deadline = Deadline::max();
  Duration stall_timeout = std::chrono::minutes(1);
  size_t max_body_bytes = 0;
  const BodySink* sink = nullptr;  // Takes a 2xx body in place of HttpResponse::body.
  bool head_only = false;          // The answer to CONNECT has no body.
};

struct ReceivedResponse {
  Result<HttpResponse> response;
  bool started = false;   // At least one byte came.
  bool reusable = false;  // The connection can take another request.
};

ReceivedResponse ReadResponse(Socket& socket, const ResponseReading& reading);

struct RequestHead {
  std::string method;
  std::string target;
  NameValues headers;  // Names are in lower case.
};

// Reads a request of at most 16 KiB of headers and 16 KiB of body, and drops the body.
Result<RequestHead> ReadRequest(Socket& socket, Deadline deadline);

// "HTTP/1.1 404 Not Found\r\n".
std::string StatusLine(int status);

}  // namespace rebalancer::kube

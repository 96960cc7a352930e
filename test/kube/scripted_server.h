#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include <fmt/core.h>

#include "../../src/kube/http_message.h"
#include "../../src/kube/socket.h"

namespace rebalancer::kube {

// A loopback server that misbehaves on cue: it runs `script` on each connection in turn.
class ScriptedServer {
 public:
  class Peer {
   public:
    Peer(ScriptedServer& server, Socket& socket) : server_(server), socket_(socket) {}

    // False once the client has gone.
    bool Receive() {
      const Result<RequestHead> request = ReadRequest(socket_, Deadline::max());
      const std::lock_guard lock(server_.mutex_);
      if (request.ok()) server_.requests_.push_back(*request);
      return request.ok();
    }
    std::string ReceiveBytes() {
      std::array<char, 1024> bytes;
      return {bytes.data(), socket_.ReadSome(bytes, Deadline::max()).value_or(0)};
    }
    void Send(std::string_view bytes) { socket_.Write(bytes, Deadline::max()).IgnoreError(); }
    void Reply(int status, std::string_view body, std::string_view headers = "") {
      Send(fmt::format("{}{}Content-Length: {}\r\n\r\n{}", StatusLine(status), headers, body.size(),
                       body));
    }

   private:
    ScriptedServer& server_;
    Socket& socket_;
  };

  explicit ScriptedServer(std::function<void(Peer&)> script)
      : port_(listener_.Listen("127.0.0.1", 0).value()),
        thread_([this, script = std::move(script)] {
          while (ServeOne(script)) {
            ++closed_;
            closed_.notify_all();
          }
        }) {}
  ~ScriptedServer() { stop_.Cancel(); }

  Url url() const { return {.scheme = Scheme::kHttp, .host = "127.0.0.1", .port = port_}; }
  void AwaitFirstClose() const { closed_.wait(0); }
  int closed_connections() const { return closed_; }
  std::vector<RequestHead> requests() const {
    const std::lock_guard lock(mutex_);
    return requests_;
  }

 private:
  bool ServeOne(const std::function<void(Peer&)>& script) {
    Socket socket(stop_);
    if (!listener_.Accept(socket).ok()) return false;
    Peer peer(*this, socket);
    script(peer);
    return true;
  }

  Cancellation stop_;
  Socket listener_{stop_};
  uint16_t port_;
  mutable std::mutex mutex_;
  std::vector<RequestHead> requests_;
  std::atomic<int> closed_ = 0;
  std::jthread thread_;
};

}  // namespace rebalancer::kube

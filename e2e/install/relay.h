#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace rebalancer::e2e {

// Listens on loopback and passes every connection on to one port of 127.0.0.1, whatever a client
// asks for. A connection that starts with CONNECT is answered as an HTTP proxy would.
class Relay {
 public:
  // `address` is "127.0.0.1" or "::1".
  Relay(const std::string& address, int target_port);
  ~Relay();

  // 0 if the machine has no such address.
  int port() const { return port_; }
  // The heads of the CONNECT requests since the last call.
  std::vector<std::string> TakeConnects();

 private:
  void Accept();
  void Serve(int client);
  void AnswerConnect(int client);

  const int target_port_;
  int listener_ = -1;
  int port_ = 0;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::vector<std::string> connects_;
  std::thread acceptor_;
};

}  // namespace rebalancer::e2e

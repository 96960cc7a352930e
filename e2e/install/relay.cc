#include "install/relay.h"

#include <array>
#include <utility>

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace rebalancer::e2e {
namespace {

// `attach` is bind or connect. Returns -1 on failure.
int OpenSocket(const std::string& address, int port, decltype(&connect) attach) {
  const addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(address.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) return -1;
  int opened = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (attach(opened, found->ai_addr, found->ai_addrlen) != 0) close(std::exchange(opened, -1));
  freeaddrinfo(found);
  return opened;
}

bool PassOn(int from, int to) {
  std::array<char, 16384> block;
  const ssize_t size = read(from, block.data(), block.size());
  return size > 0 && send(to, block.data(), size, MSG_NOSIGNAL) == size;
}

}  // namespace

Relay::Relay(const std::string& address, int target_port)
    : target_port_(target_port), listener_(OpenSocket(address, 0, bind)) {
  if (listen(listener_, SOMAXCONN) != 0) return;
  sockaddr_in6 bound = {};  // The port is at the same place in an IPv4 address.
  socklen_t size = sizeof bound;
  getsockname(listener_, reinterpret_cast<sockaddr*>(&bound), &size);
  port_ = ntohs(bound.sin6_port);
  acceptor_ = std::thread([this] { Accept(); });
}

Relay::~Relay() {
  stopping_ = true;
  shutdown(listener_, SHUT_RDWR);
  if (acceptor_.joinable()) acceptor_.join();
  close(listener_);
}

std::vector<std::string> Relay::TakeConnects() {
  const std::lock_guard lock(mutex_);
  return std::exchange(connects_, {});
}

void Relay::Accept() {
  std::vector<std::jthread> connections;
  for (int client = 0; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    connections.emplace_back([this, client] { Serve(client); });
  }
}

void Relay::AnswerConnect(int client) {
  std::string head;
  for (char byte = 0; !head.ends_with("\r\n\r\n") && read(client, &byte, 1) == 1;) head += byte;
  const std::lock_guard lock(mutex_);
  connects_.push_back(head);
  constexpr std::string_view kAnswer = "HTTP/1.1 200 OK\r\n\r\n";
  send(client, kAnswer.data(), kAnswer.size(), MSG_NOSIGNAL);
}

void Relay::Serve(int client) {
  char first = 0;
  if (recv(client, &first, 1, MSG_PEEK) == 1 && first == 'C') AnswerConnect(client);
  const int server = OpenSocket("127.0.0.1", target_port_, connect);
  std::array<pollfd, 2> ends = {{{client, POLLIN}, {server, POLLIN}}};
  while (server >= 0 && !stopping_ && poll(ends.data(), ends.size(), 50) >= 0) {
    if (ends[0].revents != 0 && !PassOn(client, server)) break;
    if (ends[1].revents != 0 && !PassOn(server, client)) break;
  }
  close(server);
  close(client);
}

}  // namespace rebalancer::e2e

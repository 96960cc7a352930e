#include "harness/proxy.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <future>
#include <list>
#include <mutex>
#include <sstream>
#include <thread>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "harness/files.h"
#include "harness/product.h"
#include "harness/proxy_stream.h"

namespace rebalancer::e2e {
namespace {

constexpr int kProxyTickMilliseconds = 100;
constexpr std::string_view kEndOfHead = "\r\n\r\n";

bool TargetHas(const ProxiedRequest& request, std::string_view text) {
  return request.target.find(text) != std::string::npos;
}

// Unset until all of it has come. The product never sends a body in chunks.
std::optional<ProxiedRequest> ParseProxiedRequest(const std::string& bytes) {
  const size_t head = bytes.find(kEndOfHead);
  if (head == std::string::npos) return std::nullopt;
  ProxiedRequest request = {.body = bytes.substr(head + kEndOfHead.size())};
  constexpr std::string_view kLength = "\r\nContent-Length:";
  const size_t length = bytes.find(kLength);
  if (length < head && request.body.size() < std::stoul(bytes.substr(length + kLength.size())))
    return std::nullopt;
  std::istringstream(bytes) >> request.method >> request.target;
  return request;
}

void ReadUntilLull(ProxyStream& stream, std::string& into) {
  pollfd readable = {stream.descriptor(), POLLIN};
  while (poll(&readable, 1, kProxyTickMilliseconds) > 0 && stream.Read(into)) {
  }
}

}  // namespace

bool IsAnyRequest(const ProxiedRequest&) { return true; }
bool IsEviction(const ProxiedRequest& request) { return request.target.ends_with("/eviction"); }
bool IsWatch(const ProxiedRequest& request) { return TargetHas(request, "watch=true"); }
bool IsAboutLease(const ProxiedRequest& request) { return TargetHas(request, "/leases"); }

bool IsPodList(const ProxiedRequest& request) {
  // A list of one only asks how many there are.
  return TargetHas(request, "/v1/pods?") && !IsWatch(request) &&
         !request.target.ends_with("?limit=1");
}

bool IsPodWatch(const ProxiedRequest& request) {
  return TargetHas(request, "/v1/pods?") && IsWatch(request);
}

Fault Fault::Answer(int status, std::string_view body, std::string_view headers) {
  return {Kind::kAnswer, fmt::format("HTTP/1.1 {} Injected\r\n{}Content-Length: {}\r\n\r\n{}",
                                     status, headers, body.size(), body)};
}

Fault Fault::Throttle(int retry_after_seconds) {
  return Answer(429, "Too many requests, please try again later.\n",
                fmt::format("Retry-After: {}\r\n", retry_after_seconds));
}

Fault Fault::ExpiredWatch() {
  return Answer(200, ReadFile(SourcePath("test/api/data/replies/watch_expired.pb")));
}

struct Proxy::Impl {
  struct Rule {
    RequestFilter filter;
    Action action;
    int times;
  };

  struct Link {
    ProxiedRequest latest;  // Guarded by the mutex.
    std::atomic<bool> silent = false;
    std::atomic<bool> cut = false;
    std::future<void> served;  // Its destructor waits for the thread.
  };

  Fault FaultFor(const ProxiedRequest& request, Link& link) {
    Action action;
    {
      const std::lock_guard lock(mutex);
      seen.push_back(link.latest = request);
      const auto rule =
          std::ranges::find_if(rules, [&](const Rule& one) { return one.filter(request); });
      if (rule == rules.end()) return {};
      action = rule->action;
      if (--rule->times == 0) rules.erase(rule);
    }
    return action(request);
  }

  void Relay(ProxyStream& client, ProxyStream& server, Link& link) {
    using enum Fault::Kind;
    std::string asked;
    Fault fault;
    while (!link.cut) {
      std::array<pollfd, 2> ends = {
          {{client.descriptor(), POLLIN}, {link.silent ? -1 : server.descriptor(), POLLIN}}};
      poll(ends.data(), ends.size(), kProxyTickMilliseconds);
      if (ends[1].revents != 0 && !link.silent) {
        std::string reply;
        if (!server.Read(reply)) return;
        if (!reply.empty() && fault.kind == kCutReply) {
          ReadUntilLull(server, reply);
          client.Write(reply.substr(0, (reply.find(kEndOfHead) + 3 * reply.size()) / 4));
          return;
        }
        if ((!reply.empty() && fault.kind == kLoseReply) || !client.Write(reply)) return;
      }
      if (ends[0].revents == 0) continue;
      if (!client.Read(asked)) return;
      const std::optional<ProxiedRequest> request = ParseProxiedRequest(asked);
      if (!request) continue;
      fault = FaultFor(*request, link);
      if (fault.kind == kLoseRequest) return;
      if (fault.kind == kStallReply) link.silent = true;
      if (!(fault.kind == kAnswer ? client.Write(fault.reply) : server.Write(asked))) return;
      asked.clear();
    }
  }

  void Serve(int descriptor, Link& link) {
    const auto client = ProxyStream::Accept(tls, descriptor);
    const auto server = ProxyStream::Connect(tls, server_port);
    try {
      if (client != nullptr && server != nullptr) Relay(*client, *server, link);
    } catch (const std::exception& error) {
      ADD_FAILURE() << "in the proxy: " << error.what();
    }
  }

  void AcceptUntilShut() {
    // The threads that this one starts inherit the mask.
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
    for (int descriptor = 0;
         (descriptor = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      const std::lock_guard lock(mutex);
      links.remove_if(
          [](const Link& link) { return link.served.wait_for(0s) == std::future_status::ready; });
      Link& link = links.emplace_back();
      link.served = std::async(std::launch::async, &Impl::Serve, this, descriptor, std::ref(link));
    }
  }

  void Flag(const RequestFilter& filter, std::atomic<bool> Link::*flag, bool value) {
    const std::lock_guard lock(mutex);
    for (Link& link : links) {
      if (filter(link.latest)) link.*flag = value;
    }
  }

  const ProxyStream::Context tls;
  const int server_port;
  const int port = FreePort();
  const int listener = ProxyStream::Listen(port);
  std::mutex mutex;
  std::list<Rule> rules;
  std::vector<ProxiedRequest> seen;
  std::list<Link> links;
  std::thread acceptor{&Impl::AcceptUntilShut, this};
};

Proxy::Proxy(const ControlPlane& server)
    : impl_(new Impl{ProxyStream::NewContext(server.certificate()), server.port()}) {}

Proxy::~Proxy() {
  shutdown(impl_->listener, SHUT_RDWR);
  impl_->acceptor.join();
  close(impl_->listener);
  Cut(IsAnyRequest);
}

Access Proxy::Through(Access access) const {
  access.server = fmt::format("https://127.0.0.1:{}", impl_->port);
  return access;
}

void Proxy::Inject(RequestFilter filter, Action action, int times) {
  const std::lock_guard lock(impl_->mutex);
  impl_->rules.push_back({std::move(filter), std::move(action), times});
}

void Proxy::Inject(RequestFilter filter, const Fault& fault, int times) {
  const auto always = [fault](const ProxiedRequest&) { return fault; };
  Inject(std::move(filter), always, times);
}

bool Proxy::IsSpent() const {
  const std::lock_guard lock(impl_->mutex);
  return impl_->rules.empty();
}

void Proxy::Silence(const RequestFilter& filter) { impl_->Flag(filter, &Impl::Link::silent, true); }

void Proxy::Cut(const RequestFilter& filter) { impl_->Flag(filter, &Impl::Link::cut, true); }

void Proxy::Resume() {
  impl_->Flag(IsAnyRequest, &Impl::Link::silent, false);
  const std::lock_guard lock(impl_->mutex);
  impl_->rules.clear();
}

int Proxy::Count(const RequestFilter& filter) const {
  const std::lock_guard lock(impl_->mutex);
  return static_cast<int>(std::ranges::count_if(impl_->seen, filter));
}

}  // namespace rebalancer::e2e

#include "rebalancer/kube/http_server.h"

#include <future>
#include <list>
#include <thread>

#include <fmt/core.h>

#include "http_message.h"
#include "socket.h"
#include "tls.h"

namespace rebalancer::kube {

struct HttpServer::Impl {
  struct Connection {
    Cancellation cancellation;
    std::future<void> served;  // Its destructor waits for the thread.
  };

  Page Answer(const Result<RequestHead>& request) const {
    if (!request.ok()) return {400, "bad request\n"};
    if (request->method != "GET") return {405, "only GET is allowed\n"};
    return handler(request->target.substr(0, request->target.find('?')));
  }

  void Serve(Socket& socket) const {
    const Deadline deadline = SteadyClock::now() + options.timeout;
    if (tls && !socket.StartServerTls(tls, deadline).ok()) return;
    const Result<RequestHead> request = ReadRequest(socket, deadline);
    if (!request.ok() && !absl::IsDataLoss(request.status())) return;
    const Page page = Answer(request);
    const std::string reply = fmt::format(
        "{}Content-Type: {}\r\nContent-Length: {}\r\nAllow: GET\r\nConnection: close\r\n\r\n{}",
        StatusLine(page.status), page.content_type, page.body.size(), page.body);
    socket.Write(reply, SteadyClock::now() + options.timeout).IgnoreError();
  }

  void AcceptUntilStopped() {
    std::list<Connection> connections;
    while (!stop.IsCancelled()) {
      const Cancellation cancellation = stop.Child();
      auto socket = std::make_unique<Socket>(cancellation);
      if (!listener.Accept(*socket).ok()) {
        stop.SleepFor(Duration(100));  // Out of descriptors, most likely.
        continue;
      }
      connections.remove_if([](const Connection& connection) {
        return connection.served.wait_for(Duration(0)) == std::future_status::ready;
      });
      // Idle clients must not be able to lock out the liveness probe.
      if (!connections.empty() && connections.size() >= options.max_connections) {
        connections.front().cancellation.Cancel();
        connections.pop_front();
      }
      const auto serve = [this](std::unique_ptr<Socket> accepted) { Serve(*accepted); };
      connections.push_back(
          {cancellation, std::async(std::launch::async, serve, std::move(socket))});
    }
  }

  ServerOptions options;
  Handler handler;
  TlsContext tls;
  Cancellation stop;
  Socket listener{stop};
  uint16_t port = 0;
  std::thread acceptor;
};

Result<std::unique_ptr<HttpServer>> HttpServer::Start(const ServerOptions& options,
                                                      Handler handler) {
  auto impl = std::make_unique<Impl>();
  impl->options = options;
  impl->handler = std::move(handler);
  if (const auto& certificate = options.certificate) {
    ASSIGN_OR_RETURN(impl->tls,
                     MakeServerTlsContext(certificate->certificate_pem, certificate->key_pem));
  }
  const Result<uint16_t> port = impl->listener.Listen(options.address, options.port);
  if (!port.ok()) {
    return WithContext(fmt::format("cannot listen on {} port {}", options.address, options.port),
                       port.status());
  }
  impl->port = *port;
  return std::unique_ptr<HttpServer>(new HttpServer(std::move(impl)));
}

HttpServer::HttpServer(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {
  impl_->acceptor = std::thread(&Impl::AcceptUntilStopped, impl_.get());
}

HttpServer::~HttpServer() {
  impl_->stop.Cancel();
  impl_->acceptor.join();
}

uint16_t HttpServer::port() const { return impl_->port; }

}  // namespace rebalancer::kube

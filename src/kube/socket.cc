#include "socket.h"

#include <future>
#include <optional>
#include <thread>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <poll.h>

namespace rebalancer::kube {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;
using Addresses = std::vector<asio::ip::address>;

constexpr Duration kCancellationPoll{50};

Status SocketStatus(const ErrorCode& error) {
  if (!error) return absl::OkStatus();
  if (error.category() == asio::error::get_ssl_category()) {
    return absl::FailedPreconditionError("TLS failed: " + error.message());
  }
  return absl::UnavailableError(error.message());
}

Result<Addresses> LookUpHost(const std::string& host) {
  asio::io_context io;
  ErrorCode error;
  Addresses addresses;
  for (const auto& entry : tcp::resolver(io).resolve(host, "", tcp::resolver::flags(), error)) {
    addresses.push_back(entry.endpoint().address());
  }
  RETURN_IF_ERROR(SocketStatus(error));
  return addresses;
}

}  // namespace

struct Socket::Impl {
  struct Completion {
    void operator()(const ErrorCode& result, size_t size = 0) const {
      impl->error = result;
      impl->transferred = size;
    }
    Impl* impl;
  };

  Status MayWait(Deadline deadline) const {
    if (cancellation.IsCancelled()) return absl::CancelledError("cancelled");
    if (SteadyClock::now() >= deadline) return absl::DeadlineExceededError("no answer in time");
    return absl::OkStatus();
  }

  // Runs the one operation that was started with Completion.
  Status Await(Deadline deadline) {
    io.restart();
    while (!io.stopped()) {
      if (Status status = MayWait(deadline); !status.ok()) {
        ErrorCode ignored;
        socket.close(ignored);
        acceptor.close(ignored);
        io.run();
        error = asio::error::operation_aborted;
        return status;
      }
      io.run_until(std::min(deadline, SteadyClock::now() + kCancellationPoll));
    }
    return SocketStatus(error);
  }

  Result<Addresses> Resolve(const std::string& host, Deadline deadline) const {
    ErrorCode not_an_address;
    const auto address = asio::ip::make_address(host, not_an_address);
    if (!not_an_address) return Addresses{address};
    // A look-up cannot be interrupted, so it runs on a thread that we can walk away from.
    std::packaged_task<Result<Addresses>(const std::string&)> task(LookUpHost);
    auto addresses = task.get_future();
    std::thread(std::move(task), host).detach();
    while (addresses.wait_for(kCancellationPoll) != std::future_status::ready) {
      RETURN_IF_ERROR(MayWait(deadline));
    }
    return addresses.get();
  }

  void WrapInTls(const TlsContext& context) {
    SSL_CTX_up_ref(context.get());  // Asio takes over one reference.
    tls.emplace(socket, tls_context.emplace(context.get()));
  }

  Status Handshake(asio::ssl::stream_base::handshake_type side, Deadline deadline) {
    tls->async_handshake(side, Completion{this});
    return Await(deadline);
  }

  Cancellation cancellation;
  asio::io_context io{1};
  tcp::socket socket{io};
  tcp::acceptor acceptor{io};
  std::optional<asio::ssl::context> tls_context;
  std::optional<asio::ssl::stream<tcp::socket&>> tls;
  ErrorCode error;
  size_t transferred = 0;
};

Socket::Socket(Cancellation cancellation) : impl_(std::make_unique<Impl>()) {
  impl_->cancellation = std::move(cancellation);
}

Socket::~Socket() = default;

Status Socket::Connect(const std::string& host, uint16_t port, Deadline deadline) {
  ASSIGN_OR_RETURN(const Addresses addresses, impl_->Resolve(host, deadline));
  Status status = absl::UnavailableError("the host has no address");
  ErrorCode ignored;
  for (size_t i = 0; i < addresses.size() && !status.ok(); ++i) {
    RETURN_IF_ERROR(impl_->MayWait(deadline));
    impl_->socket.close(ignored);
    impl_->socket.async_connect({addresses[i], port}, Impl::Completion{impl_.get()});
    // An address that never answers must leave time for the others.
    const Deadline now = SteadyClock::now();
    status = impl_->Await(now + (deadline - now) / static_cast<int>(addresses.size() - i));
  }
  impl_->socket.set_option(tcp::no_delay(true), ignored);
  return status;
}

Status Socket::StartClientTls(const TlsContext& context, const std::string& name,
                              Deadline deadline) {
  impl_->WrapInTls(context);
  SSL* session = impl_->tls->native_handle();
  ErrorCode not_an_address;
  asio::ip::make_address(name, not_an_address);
  if (not_an_address) SSL_set_tlsext_host_name(session, name.c_str());

  Status status = impl_->Handshake(asio::ssl::stream_base::client, deadline);
  const auto verdict = SSL_get_verify_result(session);
  if (absl::IsFailedPrecondition(status) && verdict != X509_V_OK) {
    return absl::FailedPreconditionError(std::string("its TLS certificate is not trusted: ") +
                                         X509_verify_cert_error_string(verdict));
  }
  return status;
}

Result<uint16_t> Socket::Listen(const std::string& address, uint16_t port) {
  try {
    tcp::endpoint endpoint(asio::ip::make_address(address), port);
    tcp::acceptor acceptor(impl_->io);
    // As in Go, 0.0.0.0 and :: both mean every address of either family, if the kernel has IPv6.
    ErrorCode no_ipv6;
    if (endpoint.address().is_unspecified()) acceptor.open(tcp::v6(), no_ipv6);
    if (acceptor.is_open()) {
      acceptor.set_option(asio::ip::v6_only(false));
      endpoint = {tcp::v6(), port};
    } else {
      acceptor.open(endpoint.protocol());
    }
    acceptor.set_option(tcp::acceptor::reuse_address(true));
    acceptor.bind(endpoint);
    acceptor.listen();
    impl_->acceptor = std::move(acceptor);
    return impl_->acceptor.local_endpoint().port();
  } catch (const boost::system::system_error& error) {
    return SocketStatus(error.code());
  }
}

Status Socket::Accept(Socket& peer) {
  impl_->acceptor.async_accept(peer.impl_->socket, Impl::Completion{impl_.get()});
  return impl_->Await(Deadline::max());
}

Status Socket::StartServerTls(const TlsContext& context, Deadline deadline) {
  impl_->WrapInTls(context);
  return impl_->Handshake(asio::ssl::stream_base::server, deadline);
}

Status Socket::Write(std::string_view bytes, Deadline deadline) {
  while (!bytes.empty()) {
    const asio::const_buffer buffer(bytes.data(), bytes.size());
    if (impl_->tls) {
      impl_->tls->async_write_some(buffer, Impl::Completion{impl_.get()});
    } else {
      impl_->socket.async_write_some(buffer, Impl::Completion{impl_.get()});
    }
    RETURN_IF_ERROR(impl_->Await(deadline));
    bytes.remove_prefix(impl_->transferred);
  }
  return absl::OkStatus();
}

Result<size_t> Socket::ReadSome(std::span<char> buffer, Deadline deadline) {
  const asio::mutable_buffer target(buffer.data(), buffer.size());
  if (impl_->tls) {
    impl_->tls->async_read_some(target, Impl::Completion{impl_.get()});
  } else {
    impl_->socket.async_read_some(target, Impl::Completion{impl_.get()});
  }
  const Status status = impl_->Await(deadline);
  if (impl_->error == asio::error::eof || impl_->error == asio::ssl::error::stream_truncated) {
    return 0;
  }
  RETURN_IF_ERROR(status);
  return impl_->transferred;
}

bool Socket::IsQuiet() {
  pollfd readable{.fd = impl_->socket.native_handle(), .events = POLLIN};
  return poll(&readable, 1, 0) == 0;
}

}  // namespace rebalancer::kube

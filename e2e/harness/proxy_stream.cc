#include "harness/proxy_stream.h"

#include <array>
#include <stdexcept>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace rebalancer::e2e {
namespace {

template <typename Call>
bool OnLoopback(Call call, int descriptor, int port) {
  const sockaddr_in address = {
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  return call(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

void SwitchOn(int descriptor, int level, int option) {
  const int on = 1;
  setsockopt(descriptor, level, option, &on, sizeof on);
}

}  // namespace

ProxyStream::Context ProxyStream::NewContext(const Certificate& certificate) {
  Context context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  const char* pem = certificate.certificate.c_str();
  if (SSL_CTX_use_certificate_file(context.get(), pem, SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_use_PrivateKey_file(context.get(), certificate.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_load_verify_file(context.get(), pem) != 1) {
    throw std::runtime_error("the proxy cannot load its certificate");
  }
  // Or a read would block after a record that holds no data.
  SSL_CTX_clear_mode(context.get(), SSL_MODE_AUTO_RETRY);
  return context;
}

int ProxyStream::Listen(int port) {
  const int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  SwitchOn(descriptor, SOL_SOCKET, SO_REUSEADDR);
  if (!OnLoopback(bind, descriptor, port) || listen(descriptor, SOMAXCONN) != 0) {
    throw std::runtime_error("the proxy cannot listen");
  }
  return descriptor;
}

std::unique_ptr<ProxyStream> ProxyStream::Accept(const Context& context, int descriptor) {
  auto stream = std::make_unique<ProxyStream>(context, descriptor);
  return SSL_accept(stream->session_) == 1 ? std::move(stream) : nullptr;
}

std::unique_ptr<ProxyStream> ProxyStream::Connect(const Context& context, int port) {
  auto stream =
      std::make_unique<ProxyStream>(context, socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  // The API server would take our certificate for a user's.
  SSL_certs_clear(stream->session_);
  SSL_set_verify(stream->session_, SSL_VERIFY_PEER, nullptr);
  const bool connected =
      OnLoopback(connect, stream->descriptor_, port) && SSL_connect(stream->session_) == 1;
  return connected ? std::move(stream) : nullptr;
}

ProxyStream::ProxyStream(const Context& context, int descriptor)
    : descriptor_(descriptor), session_(SSL_new(context.get())) {
  SwitchOn(descriptor, IPPROTO_TCP, TCP_NODELAY);
  SSL_set_fd(session_, descriptor);
}

ProxyStream::~ProxyStream() {
  SSL_free(session_);
  close(descriptor_);
}

bool ProxyStream::Read(std::string& into) {
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;
  ERR_clear_error();
  const int size = SSL_read(session_, record.data(), record.size());
  if (size <= 0) return SSL_get_error(session_, size) == SSL_ERROR_WANT_READ;
  into.append(record.data(), size);
  return true;
}

bool ProxyStream::Write(std::string_view bytes) {
  return bytes.empty() || SSL_write(session_, bytes.data(), static_cast<int>(bytes.size())) > 0;
}

}  // namespace rebalancer::e2e

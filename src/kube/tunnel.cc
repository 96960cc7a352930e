#include "tunnel.h"

#include <fmt/core.h>

#include "http_message.h"

namespace rebalancer::kube {
namespace {

Status OpenConnectTunnel(Socket& socket, const Url& proxy, const Url& server, Deadline deadline) {
  std::string request = fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n", server.Authority());
  if (!proxy.user.empty()) {
    request += fmt::format("Proxy-Authorization: Basic {}\r\n", proxy.BasicCredentials());
  }
  RETURN_IF_ERROR(socket.Write(request + "\r\n", deadline));
  ASSIGN_OR_RETURN(const HttpResponse response,
                   ReadResponse(socket, {.deadline = deadline, .head_only = true}).response);
  if (response.Succeeded()) return absl::OkStatus();
  return absl::UnavailableError(fmt::format("the proxy answered {}", response.status));
}

Result<std::string> ReadExactly(Socket& socket, size_t size, Deadline deadline) {
  std::string bytes(size, '\0');
  for (std::span<char> rest(bytes); !rest.empty();) {
    ASSIGN_OR_RETURN(const size_t got, socket.ReadSome(rest, deadline));
    if (got == 0) return absl::UnavailableError("the proxy closed the connection");
    rest = rest.subspan(got);
  }
  return bytes;
}

std::string WithLengthByte(const std::string& text) {
  return static_cast<char>(text.size()) + text;
}

// RFC 1928, and RFC 1929 for the password. The proxy resolves the server's name.
Status OpenSocksTunnel(Socket& socket, const Url& proxy, const Url& server, Deadline deadline) {
  constexpr char kVersion = 5, kAnonymous = 0, kPassword = 2, kConnect = 1, kIpv4 = 1, kName = 3;
  if (server.host.size() > 255 || proxy.user.size() > 255 || proxy.password.size() > 255) {
    return absl::InvalidArgumentError("a name or password is too long for SOCKS5");
  }
  const auto exchange = [&](const std::string& request, size_t size) -> Result<std::string> {
    RETURN_IF_ERROR(socket.Write(request, deadline));
    return ReadExactly(socket, size, deadline);
  };
  const std::string methods =
      proxy.user.empty() ? std::string{kAnonymous} : std::string{kAnonymous, kPassword};
  ASSIGN_OR_RETURN(std::string reply, exchange(kVersion + WithLengthByte(methods), 2));
  if (reply[1] == kPassword) {
    ASSIGN_OR_RETURN(
        reply, exchange('\1' + WithLengthByte(proxy.user) + WithLengthByte(proxy.password), 2));
  }
  if (reply[1] != 0) return absl::UnavailableError("the proxy refused our credentials");

  const std::string port{static_cast<char>(server.port >> 8), static_cast<char>(server.port)};
  const std::string command{kVersion, kConnect, 0, kName};
  ASSIGN_OR_RETURN(reply, exchange(command + WithLengthByte(server.host) + port, 5));
  if (reply[1] != 0) return absl::UnavailableError("the proxy could not reach the server");
  // The reply ends with an address, whose first byte we have, and a port.
  size_t address_left = reply[3] == kIpv4 ? 3 : 15;
  if (reply[3] == kName) address_left = static_cast<unsigned char>(reply[4]);
  return ReadExactly(socket, address_left + port.size(), deadline).status();
}

}  // namespace

Status OpenTunnel(Socket& socket, const Url& proxy, const Url& server, Deadline deadline) {
  return proxy.scheme == Scheme::kSocks5 ? OpenSocksTunnel(socket, proxy, server, deadline)
                                         : OpenConnectTunnel(socket, proxy, server, deadline);
}

}  // namespace rebalancer::kube

#pragma once

#include "rebalancer/kube/url.h"
#include "socket.h"

namespace rebalancer::kube {

// Asks `proxy`, to which `socket` is connected, to relay it to `server`: by CONNECT or SOCKS5.
Status OpenTunnel(Socket& socket, const Url& proxy, const Url& server, Deadline deadline);

}  // namespace rebalancer::kube

#include "rebalancer/kube/http.h"

#include <gmock/gmock.h>
#include <zlib.h>

#include "kube/scripted_server.h"
#include "rebalancer/kube/api_client.h"
#include "rebalancer/kube/http_server.h"

namespace rebalancer::kube {
namespace {

using Peer = ScriptedServer::Peer;
using testing::Contains;
using testing::HasSubstr;
using testing::Pair;
using testing::SizeIs;
using namespace std::string_literals;

void AnswerAll(Peer& peer) {
  while (peer.Receive()) peer.Reply(200, "ok");
}

void AnswerOnceThenDropTheNext(Peer& peer) {
  if (peer.Receive()) peer.Reply(200, "ok");
  peer.Receive();
}

std::string Gzip(std::string text) {
  std::string packed(text.size() + 100, '\0');
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(text.data()),
                  .avail_in = static_cast<uInt>(text.size()),
                  .next_out = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_out = static_cast<uInt>(packed.size())};
  deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

TEST(Url, ReadsEveryPartAndPrintsNoPassword) {
  const Url url = ParseUrl("HTTP://me:p%40ss@[::1]:8080/k8s/c-1/").value();
  EXPECT_EQ(url, (Url{Scheme::kHttp, "::1", 8080, "/k8s/c-1", "me", "p@ss"}));
  EXPECT_EQ(url.ToString(), "http://[::1]:8080/k8s/c-1");
  for (const char* bad : {"ftp://a", "https://", "https://a:0", "https://[::1", "https://a/b c"}) {
    EXPECT_FALSE(ParseUrl(bad).ok()) << bad;
  }
}

TEST(HttpClient, EscapesAndKeepsTheConnection) {
  const ScriptedServer server(AnswerAll);
  Url url = server.url();
  url.path = "/prefix";
  HttpClient client({.url = url});
  EXPECT_EQ(client.Send({.path = "/a", .query = {{"q", "x&y z"}}}).value().body, "ok");
  EXPECT_EQ(client.Send({}).value().body, "ok");
  EXPECT_EQ(server.requests().at(0).target, "/prefix/a?q=x%26y%20z");
  EXPECT_EQ(server.closed_connections(), 0);
}

TEST(HttpClient, RefusesTextThatWouldBreakTheRequest) {
  const ScriptedServer server(AnswerAll);
  HttpClient client({.url = server.url()});
  for (const HttpRequest& request : {HttpRequest{.path = "/a b"}, HttpRequest{.path = "/a/.."},
                                     HttpRequest{.headers = {{"A", "b\r\nC: d"}}}}) {
    const Status error = client.Send(request).status();
    EXPECT_TRUE(absl::IsInvalidArgument(error) && WasNeverSent(error)) << error;
  }
  EXPECT_THAT(server.requests(), SizeIs(0));
}

TEST(HttpClient, RepeatsAReadButNeverAWrite) {
  const ScriptedServer server(AnswerOnceThenDropTheNext);
  HttpClient client({.url = server.url()});
  ASSERT_TRUE(client.Send({}).ok());
  ASSERT_TRUE(client.Send({}).ok());
  EXPECT_THAT(server.requests(), SizeIs(3));
  const Status error = client.Send({.method = Method::kPost}).status();
  EXPECT_TRUE(absl::IsUnavailable(error) && !WasNeverSent(error)) << error;
  EXPECT_THAT(server.requests(), SizeIs(4));
}

TEST(HttpClient, SendsNoWriteDownAConnectionThatWasClosed) {
  const ScriptedServer server([](Peer& peer) {
    if (peer.Receive()) peer.Reply(200, "ok");
  });
  HttpClient client({.url = server.url()});
  ASSERT_TRUE(client.Send({}).ok());
  server.AwaitFirstClose();
  EXPECT_EQ(client.Send({.method = Method::kPost}).status(), absl::OkStatus());
}

TEST(HttpClient, KnowsThatAnUnreachableServerSawNothing) {
  const Url closed = ScriptedServer(AnswerAll).url();
  const Status error = HttpClient({.url = closed}).Send({.method = Method::kPost}).status();
  EXPECT_TRUE(absl::IsUnavailable(error) && WasNeverSent(error)) << error;
  EXPECT_THAT(MessageOf(error), HasSubstr(closed.ToString()));
}

TEST(HttpClient, StreamsChunkedGzipAndLimitsWhatItBuffers) {
  const std::string body(3'000'000, 'x');
  const ScriptedServer server([packed = Gzip(body)](Peer& peer) {
    if (!peer.Receive()) return;
    peer.Send(
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n"
        "Connection: close\r\n\r\n");
    for (size_t at = 0; at < packed.size(); at += 999) {
      const std::string chunk = packed.substr(at, 999);
      peer.Send(fmt::format("{:x}\r\n{}\r\n", chunk.size(), chunk));
    }
    peer.Send("0\r\n\r\n");
  });
  HttpClient client({.url = server.url()});
  const HttpRequest request{.accept_gzip = true, .max_body_bytes = 1000};
  std::string streamed;
  const BodySink collect = [&](std::string_view piece) {
    streamed += piece;
    return absl::OkStatus();
  };
  ASSERT_EQ(client.Stream(request, collect).status(), absl::OkStatus());
  EXPECT_TRUE(streamed == body);
  EXPECT_THAT(MessageOf(client.Send(request).status()), HasSubstr("limit of 1000 bytes"));
}

TEST(HttpClient, FailsOnAReplyThatIsCutShortOrGarbled) {
  for (const char* reply : {"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc",
                            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n",
                            "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\nplain",
                            "HTTP/1.1 200", "hello there\r\n\r\n"}) {
    const ScriptedServer server([&](Peer& peer) {
      if (peer.Receive()) peer.Send(reply);
    });
    EXPECT_FALSE(HttpClient({.url = server.url()}).Send({}).ok()) << reply;
  }
}

TEST(HttpClient, GivesUpOnSilenceAndStopsWhenCancelled) {
  const Cancellation parent;
  const ScriptedServer silent([&](Peer& peer) {
    while (peer.Receive()) {
    }
  });
  const ScriptedServer cancelling([&](Peer& peer) {
    while (peer.Receive()) parent.Cancel();
  });
  EXPECT_TRUE(absl::IsDeadlineExceeded(
      HttpClient({.url = silent.url()}).Send({.stall_timeout = Duration(20)}).status()));
  EXPECT_TRUE(
      absl::IsCancelled(HttpClient({.url = cancelling.url()}, parent.Child()).Send({}).status()));
  EXPECT_FALSE(parent.SleepFor(std::chrono::hours(1)));
}

TEST(HttpClient, TunnelsThroughConnectAndSocksProxies) {
  const Url behind{.scheme = Scheme::kHttp, .host = "api.invalid", .port = 258};
  const ScriptedServer connect([](Peer& peer) {
    if (peer.Receive()) peer.Send("HTTP/1.1 200 Connection established\r\n\r\n");
    AnswerAll(peer);
  });
  Url proxy = connect.url();
  proxy.user = "a";
  proxy.password = "b";
  EXPECT_EQ(HttpClient({.url = behind, .proxy = proxy}).Send({}).value().body, "ok");
  EXPECT_EQ(connect.requests().at(0).target, "api.invalid:258");
  EXPECT_THAT(connect.requests().at(0).headers,
              Contains(Pair("proxy-authorization", "Basic YTpi")));

  const ScriptedServer socks([](Peer& peer) {
    EXPECT_EQ(peer.ReceiveBytes(), "\5\1\0"s);
    peer.Send("\5\0"s);
    EXPECT_EQ(peer.ReceiveBytes(), "\5\1\0\3\13api.invalid\1\2"s);
    peer.Send("\5\0\0\1\0\0\0\0\0\0"s);
    AnswerAll(peer);
  });
  proxy = socks.url();
  proxy.scheme = Scheme::kSocks5;
  EXPECT_EQ(HttpClient({.url = behind, .proxy = proxy}).Send({}).value().body, "ok");
}

class HttpsServer : public testing::Test {
 protected:
  Result<HttpResponse> Ask(const TlsOptions& tls, const HttpRequest& request = {}) const {
    return HttpClient({.url = {.host = "127.0.0.1", .port = server_->port()}, .tls = tls})
        .Send(request);
  }

  const Certificate certificate_ = MakeSelfSignedCertificate().value();
  const TlsOptions trusting_{.ca_pem = certificate_.certificate_pem};
  const std::unique_ptr<HttpServer> server_ =
      HttpServer::Start(
          {.certificate = certificate_, .timeout = std::chrono::hours(1), .max_connections = 2},
          [](std::string_view path) { return Page{.body = std::string(path)}; })
          .value();
};

TEST_F(HttpsServer, AnswersOnlyGet) {
  EXPECT_EQ(Ask(trusting_, {.path = "/healthz?verbose"}).value().body, "/healthz");
  EXPECT_EQ(Ask(trusting_, {.method = Method::kPost, .body = "{}"}).value().status, 405);
}

TEST_F(HttpsServer, IsTrustedOnlyWithTheRightAuthorityAndName) {
  const std::string& ca = certificate_.certificate_pem;
  EXPECT_TRUE(Ask({.ca_pem = ca, .server_name = "localhost"}).ok());
  EXPECT_TRUE(Ask({.ca_pem = ca, .server_name = "localhost."}).ok());
  EXPECT_TRUE(Ask({.skip_verification = true}).ok());
  for (const TlsOptions& tls : {TlsOptions{},
                                {.ca_pem = MakeSelfSignedCertificate()->certificate_pem},
                                {.ca_pem = ca, .server_name = "other.invalid"},
                                {.ca_pem = ca, .server_name = "127.0.0.2"}}) {
    EXPECT_THAT(MessageOf(Ask(tls).status()), HasSubstr("certificate is not trusted"));
  }
}

TEST_F(HttpsServer, IsNotLockedOutByIdleClients) {
  std::array<Socket, 3> idle = {Socket({}), Socket({}), Socket({})};
  for (Socket& socket : idle) {
    ASSERT_TRUE(socket.Connect("127.0.0.1", server_->port(), Deadline::max()).ok());
  }
  EXPECT_EQ(Ask(trusting_).value().status, 200);
}

TEST_F(HttpsServer, KeepsItsPortToItself) {
  EXPECT_THAT(MessageOf(HttpServer::Start({.port = server_->port()}, {}).status()),
              HasSubstr("already in use"));
}

TEST(HttpServer, TheUnspecifiedAddressMeansBothFamilies) {
  const auto server =
      HttpServer::Start({.address = "0.0.0.0"}, [](std::string_view) { return Page(); }).value();
  const bool has_ipv6 = Socket({}).Listen("::1", 0).ok();
  for (const auto& [host, reachable] : {std::pair("127.0.0.1", true), {"::1", has_ipv6}}) {
    const Url url = {.scheme = Scheme::kHttp, .host = host, .port = server->port()};
    EXPECT_EQ(HttpClient({.url = url}).Send({}).ok(), reachable) << host;
  }
}

TEST(ApiClient, RetriesReadsAFewTimesAndWritesNever) {
  const ScriptedServer server([](Peer& peer) {
    while (peer.Receive()) peer.Reply(503, "down");
  });
  ApiClient client(std::make_shared<Credentials>(Access{.endpoint = {.url = server.url()}}));
  EXPECT_TRUE(absl::IsUnavailable(client.SendJson({.method = Method::kPut}).status()));
  EXPECT_EQ(client.Evict({"shop", "web", "uid"}).outcome, EvictionOutcome::kUnknown);
  EXPECT_EQ(client.Evict({"shop", "web", ""}).outcome, EvictionOutcome::kNotSent);
  EXPECT_THAT(server.requests(), SizeIs(2));
  EXPECT_TRUE(absl::IsUnavailable(client.ServerVersion().status()));
  EXPECT_THAT(server.requests(), SizeIs(7));
}

}  // namespace
}  // namespace rebalancer::kube

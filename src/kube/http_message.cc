#include "http_message.h"

#include <cstring>
#include <limits>
#include <optional>

#include <absl/strings/ascii.h>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <fmt/core.h>
#include <zlib.h>

namespace rebalancer::kube {
namespace {

namespace http = boost::beast::http;
using BeastError = boost::beast::error_code;
using BeastText = boost::beast::string_view;

constexpr size_t kReceiveBufferBytes = size_t{256} << 10;
constexpr size_t kMaxResponseHeadBytes = size_t{64} << 10;
constexpr size_t kMaxRequestPartBytes = size_t{16} << 10;

class BodyInflater {
 public:
  BodyInflater() { inflateInit2(&stream_, MAX_WBITS + 16); }  // 16 asks for gzip framing.
  BodyInflater(const BodyInflater&) = delete;
  ~BodyInflater() { inflateEnd(&stream_); }

  Status Feed(std::string_view bytes, const BodySink& sink) {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = bytes.size();
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(output_.data());
      stream_.avail_out = output_.size();
      const int code = inflate(&stream_, Z_NO_FLUSH);
      finished_ = code == Z_STREAM_END;
      if (finished_ ? stream_.avail_in > 0 : code != Z_OK && code != Z_BUF_ERROR) {
        return absl::DataLossError("the reply is not valid gzip");
      }
      RETURN_IF_ERROR(sink({output_.data(), output_.size() - stream_.avail_out}));
    } while (stream_.avail_out == 0 && !finished_);
    return absl::OkStatus();
  }

  bool IsUnfinished() const { return stream_.total_in > 0 && !finished_; }

 private:
  z_stream stream_{};
  std::string output_ = std::string(kReceiveBufferBytes, '\0');
  bool finished_ = false;
};

// Hands over the body straight from the receive buffer, where Beast's own parser would copy it.
template <bool kIsRequest>
class MessageParser final : public http::basic_parser<kIsRequest> {
 public:
  Status ReadFrom(Socket& socket, Deadline deadline, Duration stall_timeout) {
    const auto buffer = std::make_unique_for_overwrite<char[]>(kReceiveBufferBytes);
    this->eager(true);
    while (!this->is_done()) {
      if (unparsed == kReceiveBufferBytes) return absl::DataLossError("an HTTP line is too long");
      ASSIGN_OR_RETURN(const size_t size,
                       socket.ReadSome({&buffer[unparsed], kReceiveBufferBytes - unparsed},
                                       std::min(deadline, SteadyClock::now() + stall_timeout)));
      if (size == 0) return EndOfStream();
      unparsed += size;
      RETURN_IF_ERROR(Parse(buffer.get()));
    }
    return absl::OkStatus();
  }

  std::string method;
  std::string target;
  HttpResponse head;
  BodySink on_body = [](std::string_view) { return absl::OkStatus(); };
  size_t unparsed = 0;

 private:
  Status Parse(char* buffer) {
    BeastError error;
    size_t used = 0;
    while (!error && used < unparsed && !this->is_done()) {
      used += this->put(boost::asio::const_buffer(buffer + used, unparsed - used), error);
    }
    RETURN_IF_ERROR(body_status_);
    if (error && error != http::error::need_more) {
      return absl::DataLossError("what came is not valid HTTP: " + error.message());
    }
    unparsed -= used;
    std::memmove(buffer, buffer + used, unparsed);
    return absl::OkStatus();
  }

  Status EndOfStream() {
    if (!this->got_some()) return absl::UnavailableError("the connection closed with no reply");
    BeastError error;
    this->put_eof(error);
    if (error) return absl::UnavailableError("the connection closed in the middle of the reply");
    return absl::OkStatus();
  }

  void on_request_impl(http::verb, BeastText verb, BeastText path, int, BeastError&) override {
    method = std::string(verb);
    target = std::string(path);
  }
  void on_response_impl(int status, BeastText, int, BeastError&) override { head.status = status; }
  void on_field_impl(http::field, BeastText name, BeastText value, BeastError&) override {
    head.headers.emplace_back(absl::AsciiStrToLower(std::string(name)), std::string(value));
  }
  size_t on_body_impl(BeastText bytes, BeastError& error) override {
    body_status_ = on_body({bytes.data(), bytes.size()});
    if (!body_status_.ok()) error = http::error::body_limit;  // Any error stops the parser.
    return bytes.size();
  }
  size_t on_chunk_body_impl(uint64_t, BeastText bytes, BeastError& error) override {
    return on_body_impl(bytes, error);
  }
  void on_header_impl(BeastError& error) override { on_body_impl("", error); }
  void on_body_init_impl(const boost::optional<uint64_t>&, BeastError&) override {}
  void on_chunk_header_impl(uint64_t, BeastText, BeastError&) override {}
  void on_finish_impl(BeastError&) override {}

  Status body_status_;
};

}  // namespace

ReceivedResponse ReadResponse(Socket& socket, const ResponseReading& reading) {
  MessageParser<false> parser;
  parser.header_limit(kMaxResponseHeadBytes);
  parser.body_limit(std::numeric_limits<uint64_t>::max());
  parser.skip(reading.head_only);

  HttpResponse& response = parser.head;
  const BodySink deliver = [&](std::string_view bytes) -> Status {
    if (reading.sink != nullptr && response.Succeeded()) return (*reading.sink)(bytes);
    if (response.body.size() + bytes.size() > reading.max_body_bytes) {
      return absl::DataLossError(
          fmt::format("the reply is larger than the limit of {} bytes", reading.max_body_bytes));
    }
    response.body += bytes;
    return absl::OkStatus();
  };
  std::optional<BodyInflater> inflater;
  bool first_piece = true;
  parser.on_body = [&](std::string_view bytes) {
    if (std::exchange(first_piece, false) && response.Header("content-encoding") == "gzip") {
      inflater.emplace();
    }
    return inflater ? inflater->Feed(bytes, deliver) : deliver(bytes);
  };

  Status status = parser.ReadFrom(socket, reading.deadline, reading.stall_timeout);
  if (status.ok() && inflater && inflater->IsUnfinished()) {
    status = absl::DataLossError("the compressed reply is cut short");
  }
  if (!status.ok()) return {.response = status, .started = parser.got_some()};
  const bool reusable = parser.keep_alive() && parser.unparsed == 0 && response.status >= 200;
  return {.response = std::move(response), .started = true, .reusable = reusable};
}

Result<RequestHead> ReadRequest(Socket& socket, Deadline deadline) {
  MessageParser<true> parser;
  parser.header_limit(kMaxRequestPartBytes);
  parser.body_limit(kMaxRequestPartBytes);
  RETURN_IF_ERROR(parser.ReadFrom(socket, deadline, std::chrono::minutes(1)));
  return RequestHead{parser.method, parser.target, parser.head.headers};
}

std::string StatusLine(int status) {
  return fmt::format("HTTP/1.1 {} {}\r\n", status,
                     std::string(http::obsolete_reason(http::int_to_status(status))));
}

}  // namespace rebalancer::kube

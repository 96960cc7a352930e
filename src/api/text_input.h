#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "rebalancer/base/status.h"

namespace rebalancer::api {

// A snapshot's text in chunks, without a byte order mark, and with the container logs of `kubectl
// cluster-info dump` reduced to blank lines.
class TextInput {
 public:
  // Fills the buffer, or less of it at the end of the text.
  using Source = std::function<Result<size_t>(char* buffer, size_t size)>;

  explicit TextInput(Source source) : source_(std::move(source)) {}

  // Valid until the next call. Empty at the end, and after a failure.
  std::string_view Next();
  bool StartsWithBrace();

  // Restarts the count of bytes that stops an oversized object before a parser has stored it.
  void MarkObjectBoundary() { object_bytes_ = 0; }
  // Counts what a YAML alias adds towards that object.
  void CountExpansion(size_t bytes) { object_bytes_ += bytes; }
  const Status& status() const { return status_; }

 private:
  void Fill();
  std::string_view Take(size_t size);
  std::string_view SkipLog();

  Source source_;
  std::string buffer_;
  std::string_view pending_;  // The unread part of the buffer.
  bool exhausted_ = false;
  bool at_line_start_ = true;
  std::string log_end_;  // The marker that closes the log that we are in, if any.
  std::string blank_lines_;
  size_t object_bytes_ = 0;
  Status status_;
};

}  // namespace rebalancer::api

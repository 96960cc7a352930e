#include "text_input.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "input_limits.h"

namespace rebalancer::api {
namespace {

constexpr size_t kChunkBytes = 64 * size_t{1024};
// More than the longest log marker, so that none is missed between two chunks.
constexpr size_t kLookahead = 1024;
constexpr std::string_view kLogStartLine = "\n==== START logs for ";
constexpr std::string_view kLogStart = kLogStartLine.substr(1);
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

void TextInput::Fill() {
  if (exhausted_ || pending_.size() > kLookahead) return;
  const bool first = buffer_.empty();
  const size_t kept = pending_.size();
  buffer_.resize(kChunkBytes + kLookahead);
  if (kept > 0) std::memmove(buffer_.data(), pending_.data(), kept);
  const Result<size_t> count = source_(buffer_.data() + kept, kChunkBytes);
  status_.Update(count.status());
  exhausted_ = count.value_or(0) < kChunkBytes;
  pending_ = std::string_view(buffer_).substr(0, kept + count.value_or(0));
  if (first && pending_.starts_with(kByteOrderMark)) pending_.remove_prefix(kByteOrderMark.size());
}

bool TextInput::StartsWithBrace() {
  Fill();
  const size_t first = pending_.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && pending_[first] == '{';
}

std::string_view TextInput::Take(size_t size) {
  const std::string_view taken = pending_.substr(0, size);
  pending_.remove_prefix(taken.size());
  at_line_start_ = taken.ends_with('\n');
  return taken;
}

// A log can hold anything, even JSON objects, and its last line can lack a newline.
std::string_view TextInput::SkipLog() {
  size_t size = pending_.find(log_end_);
  if (size != std::string_view::npos) {
    size += log_end_.size();
    log_end_.clear();
  } else if (exhausted_) {
    status_ = absl::InvalidArgumentError("the file is cut off inside a container's log");
    return {};
  } else {
    size = pending_.size() - kLookahead;
  }
  blank_lines_.assign(std::ranges::count(Take(size), '\n'), '\n');
  return blank_lines_;
}

std::string_view TextInput::Next() {
  for (Fill(); status_.ok(); Fill()) {
    if (log_end_.empty() && at_line_start_ && pending_.starts_with(kLogStart)) {
      std::string_view line = pending_.substr(0, kLookahead / 2);
      line = line.substr(0, line.find_first_of("\r\n"));
      log_end_ = fmt::format("==== END logs for {}", line.substr(kLogStart.size()));
    }
    if (!log_end_.empty()) {
      if (const std::string_view lines = SkipLog(); !lines.empty()) return lines;
      continue;
    }
    if (object_bytes_ > kMaxObjectBytes + kChunkBytes) {
      status_ = absl::InvalidArgumentError(
          fmt::format("an object is larger than {} MiB", kMaxObjectBytes / kMebibyte));
      break;
    }
    size_t size = pending_.size() - (exhausted_ ? 0 : kLogStartLine.size());
    const void* log =
        memmem(pending_.data(), pending_.size(), kLogStartLine.data(), kLogStartLine.size());
    if (log != nullptr) size = static_cast<const char*>(log) - pending_.data() + 1;
    object_bytes_ += size;
    return Take(size);
  }
  return {};
}

}  // namespace rebalancer::api

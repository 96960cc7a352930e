#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "input_limits.h"
#include "rebalancer/base/status.h"

namespace rebalancer::api {

// Cuts a stream of chunks into whole units, copying only those that straddle two chunks.
class Reassembler {
 public:
  virtual ~Reassembler() = default;

  Status Feed(std::string_view chunk) {
    while (failure_.ok() && !chunk.empty()) {
      if (const Status status = Advance(chunk); !status.ok()) {
        failure_ = WithContext(fmt::format("at byte {}", offset_), status);
      }
    }
    return failure_;
  }

 protected:
  // The size of the unit that `start` begins; while that is not known, one more than it has.
  virtual Result<size_t> Measure(std::string_view start) = 0;
  virtual Status Consume(std::string_view unit) = 0;

  // Of the unit in hand.
  size_t offset() const { return offset_; }

  Status End(bool may_end_here) const {
    if (!failure_.ok() || (held_.empty() && may_end_here)) return failure_;
    return absl::DataLossError(
        fmt::format("the reply was cut off after {} bytes", offset_ + held_.size()));
  }

 private:
  Status Advance(std::string_view& chunk) {
    ASSIGN_OR_RETURN(const size_t size, Measure(held_.empty() ? chunk : held_));
    if (size > kMaxObjectBytes) {
      return absl::DataLossError(
          fmt::format("an object is larger than {} MiB", kMaxObjectBytes / kMebibyte));
    }
    std::string_view unit = chunk.substr(0, size - held_.size());
    chunk.remove_prefix(unit.size());
    if (unit.size() < size) {
      unit = held_.append(unit);
      ASSIGN_OR_RETURN(const size_t whole, Measure(unit));
      if (unit.size() < whole) return absl::OkStatus();
    }
    RETURN_IF_ERROR(Consume(unit));
    offset_ += unit.size();
    held_.clear();
    return absl::OkStatus();
  }

  std::string held_;
  size_t offset_ = 0;
  Status failure_;
};

}  // namespace rebalancer::api

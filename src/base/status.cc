#include "rebalancer/base/status.h"

namespace rebalancer {

std::string MessageOf(const Status& status) { return std::string(status.message()); }

Status WithContext(std::string_view doing, const Status& status) {
  if (status.ok()) return status;
  return {status.code(), std::string(doing) + ": " + MessageOf(status)};
}

}  // namespace rebalancer

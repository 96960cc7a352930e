#pragma once

#include <string>
#include <string_view>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

namespace rebalancer {

// Every fallible call returns one of these. A message is a sentence that an operator can act on.
using Status = absl::Status;
template <typename T>
using Result = absl::StatusOr<T>;

// Abseil's string_view is not std::string_view here, so its own accessor is awkward to format.
std::string MessageOf(const Status& status);

// Puts what the caller was doing in front: "listing pods: connection refused". Keeps the code.
Status WithContext(std::string_view doing, const Status& status);

}  // namespace rebalancer

#define RETURN_IF_ERROR(expression)                                     \
  do {                                                                  \
    if (::rebalancer::Status failure_ = (expression); !failure_.ok()) { \
      return failure_;                                                  \
    }                                                                   \
  } while (false)

#define REBALANCER_JOIN_(a, b) a##b
#define REBALANCER_JOIN(a, b) REBALANCER_JOIN_(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): the target may be a declaration.
#define ASSIGN_OR_RETURN(target, expression)              \
  auto REBALANCER_JOIN(result_, __LINE__) = (expression); \
  if (!REBALANCER_JOIN(result_, __LINE__).ok()) {         \
    return REBALANCER_JOIN(result_, __LINE__).status();   \
  }                                                       \
  target = *std::move(REBALANCER_JOIN(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

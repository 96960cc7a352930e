#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rebalancer::document {

// The name that `typed` most likely meant, if any is close: apart from case, '-' and '_', at most
// one slip in four characters, and never more than four.
std::optional<std::string_view> NearestName(std::string_view typed,
                                            const std::vector<std::string_view>& names);

// A user's text in quotes, shortened and with control characters escaped, for a message.
std::string Quote(std::string_view text);

}  // namespace rebalancer::document

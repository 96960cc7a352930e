#include "rebalancer/document/nearest_name.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

namespace rebalancer::document {
namespace {

constexpr size_t kMaxSlips = 4;

std::string FoldName(std::string_view name) {
  std::string folded;
  for (const char c : name) {
    if (c != '-' && c != '_') folded += absl::ascii_tolower(c);
  }
  return folded;
}

// Characters added, dropped, changed or swapped with a neighbour.
size_t CountSlips(const std::string& a, const std::string& b) {
  std::vector<std::vector<size_t>> slips(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        slips[i][j] = i + j;
        continue;
      }
      slips[i][j] = std::min({slips[i - 1][j] + 1, slips[i][j - 1] + 1,
                              slips[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        slips[i][j] = std::min(slips[i][j], slips[i - 2][j - 2] + 1);
      }
    }
  }
  return slips.back().back();
}

}  // namespace

std::optional<std::string_view> NearestName(std::string_view typed,
                                            const std::vector<std::string_view>& names) {
  const std::string folded = FoldName(typed);
  std::optional<std::string_view> nearest;
  size_t fewest = kMaxSlips + 1;
  for (const std::string_view name : names) {
    if (folded.size() > name.size() + kMaxSlips) continue;
    const size_t slips = CountSlips(folded, FoldName(name));
    if (slips < fewest && slips <= std::max<size_t>(1, name.size() / 4)) {
      fewest = slips;
      nearest = name;
    }
  }
  return nearest;
}

std::string Quote(std::string_view text) {
  constexpr size_t kMaxQuoted = 80;
  // Escaping more than ASCII also shows up look-alikes, such as a no-break space.
  return '"' + absl::CHexEscape(std::string(text.substr(0, kMaxQuoted))) +
         (text.size() > kMaxQuoted ? "...\"" : "\"");
}

}  // namespace rebalancer::document

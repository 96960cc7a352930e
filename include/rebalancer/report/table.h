#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "rebalancer/report/report.h"

namespace rebalancer::report {

// Escapes whatever a terminal would obey and not show, and bytes that are not UTF-8.
std::string Printable(std::string_view text);

// "1 pod", "2 pods".
std::string Count(size_t count, std::string_view noun);

enum class Tone : uint8_t { kPlain, kStrong, kFaint, kGood, kWarning, kBad };

// Every text passes through Printable, here and in Table.
void WriteLine(std::ostream& out, const Style& style, std::string_view text,
               Tone tone = Tone::kPlain);

// Aligned columns after a blank line. Without rows it writes nothing.
class Table {
 public:
  static constexpr size_t kShortLength = 20;

  Table(const Style& style, std::vector<std::string> headings, size_t short_length = kShortLength);

  // Rows past this are not shown, so they need not be made.
  bool full() const { return !style_.every_row && rows_.size() > short_length_; }
  // `tone` is that of the first cell. `note` stands on a line of its own below.
  void Add(std::vector<std::string> cells, Tone tone = Tone::kPlain, std::string note = "");
  // `total` is how many rows there would be in all.
  void Write(std::ostream& out, size_t total) const;

 private:
  struct Row {
    std::vector<std::string> cells;
    Tone tone;
    std::string note;
  };

  Style style_;
  size_t short_length_;
  std::vector<Row> rows_;  // The headings first.
};

}  // namespace rebalancer::report

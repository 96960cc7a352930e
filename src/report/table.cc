#include "rebalancer/report/table.h"

#include <algorithm>
#include <array>
#include <ostream>
#include <utility>

#include <fmt/core.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

namespace rebalancer::report {
namespace {

// Control characters, line separators, and those that turn the direction of writing.
bool IsObeyed(unsigned code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

size_t WidthOf(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string Painted(const Style& style, const std::string& text, Tone tone) {
  constexpr std::array kCodes = {"", "1", "2", "32", "33", "31"};
  if (!style.colour || tone == Tone::kPlain) return text;
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<size_t>(tone)], text);
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string printable;
  while (!text.empty()) {
    rapidjson::MemoryStream bytes(text.data(), text.size());
    unsigned code = 0;
    const bool valid = rapidjson::UTF8<>::Decode(bytes, &code);
    const size_t length = valid ? bytes.Tell() : 1;
    if (!valid) {
      printable += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    } else if (IsObeyed(code)) {
      printable += fmt::format("\\u{:04x}", code);
    } else {
      printable += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return printable;
}

std::string Count(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void WriteLine(std::ostream& out, const Style& style, std::string_view text, Tone tone) {
  out << Painted(style, Printable(text), tone) << '\n';
}

Table::Table(const Style& style, std::vector<std::string> headings, size_t short_length)
    : style_(style), short_length_(short_length) {
  Add(std::move(headings), Tone::kStrong);
}

void Table::Add(std::vector<std::string> cells, Tone tone, std::string note) {
  if (full()) return;
  for (std::string& cell : cells) cell = Printable(cell);
  rows_.push_back({std::move(cells), tone, std::move(note)});
}

void Table::Write(std::ostream& out, size_t total) const {
  constexpr size_t kGap = 3;
  // One long cell overflows its column, and does not widen every row.
  constexpr size_t kWidest = 72;
  const size_t shown = rows_.size() - 1;
  if (shown == 0) return;
  std::vector<size_t> widths(rows_[0].cells.size());
  for (const Row& row : rows_) {
    for (size_t i = 0; i < widths.size(); ++i)
      widths[i] = std::max(widths[i], std::min(kWidest, WidthOf(row.cells[i])));
  }
  out << '\n';
  for (const Row& row : rows_) {
    std::string line;
    for (size_t i = 0; i < widths.size(); ++i) {
      line +=
          Painted(style_, row.cells[i], i == 0 || &row == rows_.data() ? row.tone : Tone::kPlain);
      line.append(widths[i] - std::min(widths[i], WidthOf(row.cells[i])) + kGap, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out << line << '\n';
    if (!row.note.empty()) WriteLine(out, style_, "  " + row.note, Tone::kFaint);
  }
  if (total > shown)
    WriteLine(out, style_, fmt::format("... and {} more (--all shows them)", total - shown),
              Tone::kFaint);
}

}  // namespace rebalancer::report

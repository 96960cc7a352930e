#include "rebalancer/base/file.h"

#include <array>
#include <cerrno>
#include <cstdio>

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

namespace rebalancer {

Result<std::string> ReadFile(const std::string& path, size_t max_bytes) {
  const std::string doing = "cannot read " + path;
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return absl::ErrnoToStatus(errno, doing);
  const absl::Cleanup close = [file] { std::fclose(file); };

  std::string content;
  std::array<char, 16384> block;
  while (const size_t size = std::fread(block.data(), 1, block.size(), file)) {
    content.append(block.data(), size);
    if (content.size() > max_bytes) {
      return absl::InvalidArgumentError(
          fmt::format("{}: it is larger than the limit of {} bytes", doing, max_bytes));
    }
  }
  if (std::ferror(file) != 0) return absl::ErrnoToStatus(errno, doing);
  return content;
}

}  // namespace rebalancer

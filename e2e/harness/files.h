#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace rebalancer::e2e {

// A new path that ends in `name`, in a directory that is removed when the program exits.
// With E2E_KEEP set, the directory stays and its name is printed.
std::string ScratchPath(std::string_view name);

// Writes the text to a new scratch path and returns that.
std::string ScratchFile(std::string_view name, std::string_view text);

void WriteFile(const std::string& path, std::string_view text);

// Empty if there is no such file.
std::string ReadFile(const std::string& path, std::size_t offset = 0);

}  // namespace rebalancer::e2e

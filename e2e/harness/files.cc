#include "harness/files.h"

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

namespace rebalancer::e2e {
namespace {

struct ScratchDirectory {
  ScratchDirectory() {
    if (mkdtemp(path.data()) == nullptr) throw std::runtime_error("cannot create " + path);
  }
  ~ScratchDirectory() {
    if (std::getenv("E2E_KEEP") != nullptr) {
      std::cerr << "Logs and files are kept in " << path << "\n";
    } else {
      std::error_code ignored;
      std::filesystem::remove_all(path, ignored);
    }
  }

  std::string path = std::filesystem::temp_directory_path() / "rebalancer-e2e-XXXXXX";
  std::atomic<int> entries = 0;
};

}  // namespace

std::string ScratchPath(std::string_view name) {
  static ScratchDirectory directory;
  return fmt::format("{}/{:04}-{}", directory.path, ++directory.entries, name);
}

std::string ScratchFile(std::string_view name, std::string_view text) {
  std::string path = ScratchPath(name);
  WriteFile(path, text);
  return path;
}

void WriteFile(const std::string& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text << std::flush)) throw std::runtime_error("cannot write " + path);
}

std::string ReadFile(const std::string& path, std::size_t offset) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

}  // namespace rebalancer::e2e

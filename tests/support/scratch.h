#pragma once
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "ppc/files.h"

namespace ppc::test {

namespace fs = std::filesystem;

/// A temporary directory that is removed when the test ends. A process can have only one at a time.
struct Scratch {
  Scratch() { fs::create_directory(scratch_directory); }
  ~Scratch() { fs::remove_all(scratch_directory); }

  /// Creates any missing parent directories.
  void write(const std::string& name, std::string_view text) const {
    fs::create_directories((scratch_directory / name).parent_path());
    std::ofstream(scratch_directory / name) << text;
  }
  [[nodiscard]] std::string text(const std::string& name) const {
    return read_text(scratch_directory / name);
  }

  fs::path scratch_directory = fs::temp_directory_path() / ("ppc-test-" + std::to_string(getpid()));
};

}  // namespace ppc::test

// Code that the fuzz targets share. Each target defines `fuzz`, which must return or throw `Error`: any other
// exception is a bug.
#pragma once
#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <thread>
#include <vector>

#include "ppc/error.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace ppc::fuzzing {

void fuzz(std::string_view input);

/// Runs `step`, and returns false if it throws `Error`.
bool succeeds(auto step) {
  try {
    step();
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Prints `invariant` and aborts unless `condition` is true.
void require(bool condition, std::string_view invariant);

[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

/// Returns a temporary directory that is removed when the process exits.
[[nodiscard]] const std::filesystem::path& get_scratch_directory();
std::filesystem::path write_scratch_file(const std::filesystem::path& name, std::string_view text);

/// Sets a cancellation flag after `timeout`.
class Deadline {
 public:
  explicit Deadline(std::chrono::milliseconds timeout);
  [[nodiscard]] const std::atomic<bool>* flag() const { return &flag_; }

 private:
  std::atomic<bool> flag_ = false;
  std::jthread timer_;
};

}  // namespace ppc::fuzzing

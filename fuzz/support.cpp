#include "fuzz/support.h"

#include <fmt/core.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdlib>
#include <fstream>
#include <mutex>

namespace ppc::fuzzing {

namespace fs = std::filesystem;

void require(bool condition, std::string_view invariant) {
  if (condition) return;
  fmt::print(stderr, "Invariant violated: {}.\n", invariant);
  std::abort();
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size(); start += parts.back().size() + 1) {
    parts.push_back(text.substr(start, text.find(separator, start) - start));
  }
  return parts;
}

const fs::path& get_scratch_directory() {
  static const struct Directory {
    fs::path path = fs::temp_directory_path() / fmt::format("ppc-fuzz-{}", getpid());
    Directory() { fs::create_directory(path); }
    ~Directory() { fs::remove_all(path); }
  } directory;
  return directory.path;
}

fs::path write_scratch_file(const fs::path& name, std::string_view text) {
  fs::path file = get_scratch_directory() / name;
  std::ofstream(file, std::ios::binary) << text;
  return file;
}

Deadline::Deadline(std::chrono::milliseconds timeout)
    : timer_([this, timeout](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, stop, timeout, [] { return false; });
        flag_ = true;
      }) {}

}  // namespace ppc::fuzzing

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  ppc::fuzzing::succeeds([&] { ppc::fuzzing::fuzz({reinterpret_cast<const char*>(data), size}); });
  return 0;
}

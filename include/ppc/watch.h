#pragma once
#include <atomic>
#include <filesystem>
#include <functional>
#include <vector>

#pragma GCC visibility push(default)
namespace ppc {

struct WatchOptions {
  std::filesystem::path program;  ///< The files that it includes are watched too.
  std::vector<std::filesystem::path> include_paths;
  std::vector<std::filesystem::path> other_files;
};

/// Calls `work` on another thread, immediately and then whenever a file is saved, in place or by renaming. A
/// save first sets the `cancel` flag of any running call, and waits for it to return. Setting `stop` does the
/// same, and ends the watch. The files need not exist or parse. `work` must not throw.
void watch(const WatchOptions& options, const std::atomic<bool>& stop,
           const std::function<void(const std::atomic<bool>& cancel)>& work);

}  // namespace ppc
#pragma GCC visibility pop

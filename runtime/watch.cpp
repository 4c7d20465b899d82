#include "ppc/watch.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <thread>

#include "ppc/program.h"

namespace ppc {
namespace {

/// Polling paths, unlike inotify, follows renames and links, and works on network file systems.
constexpr std::chrono::milliseconds kPollInterval(100);

using FileMetadata = std::array<std::int64_t, 4>;

/// Returns the inode, size and modification time of `file`, or zeros if it is missing.
FileMetadata read_file_metadata(const std::filesystem::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return {};
  return {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_mtim.tv_sec,
          status.st_mtim.tv_nsec};
}

struct FileSnapshot {
  std::map<std::filesystem::path, FileMetadata> files;
  /// The includes of an invalid program are unknown, so a change in its error message counts as a save.
  std::string error_message;

  bool operator==(const FileSnapshot&) const = default;
};

FileSnapshot take_snapshot(const WatchOptions& options) {
  FileSnapshot snapshot{{{options.program, read_file_metadata(options.program)}}};
  for (const auto& file : options.other_files) snapshot.files.emplace(file, read_file_metadata(file));
  try {
    for (const auto& file : Program::from_file(options.program, {options.include_paths}).files())
      snapshot.files.emplace(file, read_file_metadata(file));
  } catch (const std::exception& error) {
    snapshot.error_message = error.what();
  }
  return snapshot;
}

/// Parses the program again only if it was invalid or a file has changed.
FileSnapshot update_snapshot(const WatchOptions& options, const FileSnapshot& previous) {
  const auto is_unchanged = [](const auto& entry) { return read_file_metadata(entry.first) == entry.second; };
  return previous.error_message.empty() && std::ranges::all_of(previous.files, is_unchanged)
             ? previous
             : take_snapshot(options);
}

}  // namespace

void watch(const WatchOptions& options, const std::atomic<bool>& stop,
           const std::function<void(const std::atomic<bool>& cancel)>& work) {
  FileSnapshot snapshot = take_snapshot(options);
  const auto poll_for_change = [&] {
    std::this_thread::sleep_for(kPollInterval);
    const FileSnapshot previous = snapshot;
    snapshot = update_snapshot(options, previous);
    return snapshot != previous;
  };
  while (!stop) {
    std::atomic<bool> cancel = false;
    const std::jthread worker([&] { work(cancel); });
    while (!stop && !poll_for_change()) {
    }
    cancel = true;
    while (!stop && poll_for_change()) {
    }  // An editor may save a file in several steps.
  }
}

}  // namespace ppc

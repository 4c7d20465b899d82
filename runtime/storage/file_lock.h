#pragma once
#include <filesystem>
#include <vector>

#include "support/descriptor.h"

namespace ppc {

/// An exclusive lock on a set of files, across processes. The operating system releases it when the process
/// dies. On a file system without locks it has no effect.
class FileLock {
 public:
  /// Creates the missing files, so that readers see a chain that is still in warm-up. Throws `Error` if one
  /// is locked, or is not writable.
  explicit FileLock(const std::vector<std::filesystem::path>& files);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  /// Removes the files that are still empty, unless `keep_empty_files` was called.
  ~FileLock();

  void keep_empty_files() { keeps_empty_files_ = true; }

  [[nodiscard]] bool are_files_empty() const;
  /// Throws `Error` unless all the files are empty.
  void check_empty() const;

 private:
  struct File {
    std::filesystem::path path;
    FileDescriptor descriptor;
  };

  FileLock() = default;

  std::vector<File> files_;
  bool keeps_empty_files_ = false;
};

}  // namespace ppc

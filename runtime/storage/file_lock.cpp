#include "runtime/storage/file_lock.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <limits>

#include "ppc/error.h"
#include "support/write_file.h"

namespace ppc {
namespace {

/// Locks a byte beyond the end of any file, because a lock on an SMB share would block the writer too.
bool try_lock(const FileDescriptor& file) {
  flock lock{
      .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = std::numeric_limits<off_t>::max() - 1, .l_len = 1};
  if (fcntl(file.get(), F_OFD_SETLK, &lock) != 0 && (errno == EAGAIN || errno == EACCES)) return false;
  // The previous holder of the lock may have removed the file since it was opened.
  struct stat status{};
  return fstat(file.get(), &status) == 0 && status.st_nlink > 0;
}

bool is_empty_file(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::is_empty(file, ignored);
}

}  // namespace

// The constructor delegates so that the destructor runs if it throws.
FileLock::FileLock(const std::vector<std::filesystem::path>& files) : FileLock() {
  for (const std::filesystem::path& path : files) {
    FileDescriptor descriptor(path, O_WRONLY | O_CREAT);
    if (descriptor.get() < 0) throw_write_error(path);
    if (!try_lock(descriptor))
      throw Error(DiagnosticCode::File,
                  fmt::format("the run that writes {} is still running", path.string()));
    files_.push_back({path, std::move(descriptor)});
  }
}

FileLock::~FileLock() {
  std::error_code ignored;
  for (const File& file : files_) {
    if (!keeps_empty_files_ && is_empty_file(file.path)) std::filesystem::remove(file.path, ignored);
  }
}

bool FileLock::are_files_empty() const { return std::ranges::all_of(files_, is_empty_file, &File::path); }

void FileLock::check_empty() const {
  for (const File& file : files_) {
    if (is_empty_file(file.path)) continue;
    throw Error(DiagnosticCode::File, fmt::format("{} already holds draws", file.path.string()),
                "choose another directory, or resume their run");
  }
}

}  // namespace ppc

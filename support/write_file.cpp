#include "support/write_file.h"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <random>

#include "ppc/error.h"
#include "support/descriptor.h"

namespace ppc {
namespace {

namespace fs = std::filesystem;

// These two leave the reason for a failure in `errno`.

bool write_in_place(const fs::path& file, std::string_view text) {
  std::ofstream stream(file, std::ios::binary);
  if (stream << text) stream.close();
  return stream.good();
}

bool sync_data(const fs::path& file) {
  const FileDescriptor descriptor(file, O_WRONLY);
  return descriptor.get() >= 0 && fdatasync(descriptor.get()) == 0;
}

/// Flushes the entries of `directory`. One that cannot be opened for reading, or whose file system does not
/// support the operation, is skipped.
void sync_directory(const fs::path& directory) {
  const FileDescriptor descriptor(directory, O_RDONLY | O_DIRECTORY);
  if (descriptor.get() >= 0 && fsync(descriptor.get()) == 0) return;
  if (errno != EACCES && errno != EINVAL && errno != EROFS && errno != ENOTSUP) throw_write_error(directory);
}

}  // namespace

bool make_directory(const fs::path& directory) {
  std::error_code failure;
  const bool was_created = fs::create_directories(directory, failure);
  if (!failure && access(directory.c_str(), W_OK) != 0) failure = {errno, std::generic_category()};
  if (failure)
    throw Error(DiagnosticCode::File,
                fmt::format("cannot write to the directory {}: {}", directory.string(), failure.message()));
  return was_created;
}

void write_file(const fs::path& file, std::string_view text, Durability durability) {
  std::error_code ignored;
  const fs::file_status old_status = fs::status(file, ignored);
  if (fs::is_other(old_status)) {
    if (!write_in_place(file, text)) throw_write_error(file);
    return;
  }
  if (fs::exists(old_status) && access(file.c_str(), W_OK) != 0) throw_write_error(file);
  const fs::path target = fs::exists(old_status) ? fs::canonical(file) : file;
  const fs::path temporary = target.parent_path() / fmt::format(".ppc-{:08x}.tmp", std::random_device()());
  if (write_in_place(temporary, text) && (durability == Durability::PageCache || sync_data(temporary))) {
    if (fs::exists(old_status)) fs::permissions(temporary, old_status.permissions(), ignored);
    if (std::rename(temporary.c_str(), target.c_str()) == 0) {
      if (durability == Durability::Fsync) sync_directory(fs::absolute(target).parent_path());
      return;
    }
  }
  const int reason = errno;
  fs::remove(temporary, ignored);
  errno = reason;
  throw_write_error(file);
}

void sync_file(const fs::path& file) {
  if (!sync_data(file)) throw_write_error(file);
}

void sync_directory_path(const fs::path& directory) {
  for (fs::path ancestor = fs::canonical(directory); ancestor.has_relative_path();
       ancestor = ancestor.parent_path()) {
    // A directory that this process cannot write to holds no entry that it created.
    if (access(ancestor.c_str(), W_OK) != 0) return;
    sync_directory(ancestor);
  }
}

void throw_write_error(const fs::path& file) {
  const std::string reason = std::generic_category().message(errno);
  throw Error(DiagnosticCode::File, fmt::format("cannot write {}: {}", file.string(), reason));
}

}  // namespace ppc

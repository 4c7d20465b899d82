#pragma once
#include <filesystem>

#include "ppc/files.h"

namespace ppc {

/// Flushes the file's data to the disk. Throws `Error`.
void sync_file(const std::filesystem::path& file);

/// Flushes the entries of `directory` and of its ancestors, any of which may be new. Throws `Error`.
void sync_directory_path(const std::filesystem::path& directory);

/// Throws the `Error` for a write that has just failed and set `errno`.
[[noreturn]] void throw_write_error(const std::filesystem::path& file);

}  // namespace ppc

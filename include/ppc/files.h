#pragma once
#include <filesystem>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)
namespace ppc {

/// Reads up to `max_size` bytes of a file or a pipe. Throws `Error` if it cannot be read.
[[nodiscard]] std::string read_text(const std::filesystem::path& file,
                                    std::size_t max_size = std::string::npos);

/// Creates a directory and its parents unless it exists, and returns whether it did. Throws `Error` if it is
/// not writable.
bool make_directory(const std::filesystem::path& directory);

/// `PageCache` survives the process, and `Fsync` a power failure too. Syncing takes milliseconds, which is
/// significant in a short run.
enum class Durability { PageCache, Fsync };

/// Creates or replaces a file atomically, so that it holds the old text or the new despite concurrent
/// writers, a failure or a kill. A symbolic link is followed, and a device or pipe is written directly.
/// Throws `Error`.
void write_file(const std::filesystem::path& file, std::string_view text,
                Durability durability = Durability::PageCache);

}  // namespace ppc
#pragma GCC visibility pop

#pragma once
#include <filesystem>

#include "ppc/files.h"

namespace ppc {

/// Throws the `Error` for a read of `file` that failed with the `errno` value `error_number`.
[[noreturn]] void throw_read_error(const std::filesystem::path& file, int error_number);

}  // namespace ppc

#pragma once
#include <filesystem>
#include <string>

/// The commands behind `ppc stand-in bridgestan`. They throw `Error`.
namespace ppc::bridgestan {

/// Creates or updates a directory that clients accept as `$BRIDGESTAN`. Rejects a directory with other
/// contents.
void write_home(const std::filesystem::path& directory);

/// Called by that directory's Makefile: checks `NAME.stan`, and writes the `library` `NAME_model.so` beside
/// it.
void make_library(const std::string& library, const std::string& stancflags);

}  // namespace ppc::bridgestan

#pragma once
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

/// A directory that CmdStan's clients accept as an installation. Its tools, and the model executables that it
/// builds, are shell scripts that forward their arguments to `ppc cmdstan-tool`.
namespace ppc::cmdstan {

inline constexpr std::string_view kToolCommand = "cmdstan-tool";

/// Creates or updates the directory. Throws `Error` rather than overwrite a real CmdStan.
void write_home(const std::filesystem::path& home);

/// Runs the tool that the first argument names. Shows any error in the format that clients expect, and
/// returns the exit status.
[[nodiscard]] int run_tool(std::span<const std::string> args);

}  // namespace ppc::cmdstan

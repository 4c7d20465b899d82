#pragma once
#include <filesystem>
#include <string>
#include <string_view>

/// The shell scripts that call the running ppc by its absolute path. All functions throw `Error`.
namespace ppc::cmdstan {

inline constexpr std::string_view kModelTool = "model";

/// The state that is embedded in a model executable, since clients copy and rename that file.
struct Executable {
  std::string name;
  std::string flags;  ///< The flags that stanc was given.
  bool optimize = true;
  std::string bundle;
};

void write_tool(const std::filesystem::path& file, std::string_view tool);
/// `threads` only sets the `STAN_THREADS` that the executable reports: any executable can use threads.
void write_executable(const std::filesystem::path& file, const Executable& executable, bool threads);

[[nodiscard]] Executable read_executable(const std::filesystem::path& file);

}  // namespace ppc::cmdstan

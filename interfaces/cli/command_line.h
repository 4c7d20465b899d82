#pragma once

namespace ppc::cli {

/// Parses the arguments, runs their command, and returns its exit status. Throws `Error`, as does every
/// command.
[[nodiscard]] int run_command_line(int argc, char** argv);

}  // namespace ppc::cli

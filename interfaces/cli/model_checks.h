#pragma once
#include "interfaces/cli/options.h"

namespace ppc::cli {

/// Adds the commands `cross-validate`, `calibrate` and `sensitivity`, which assign the exit `status`.
void add_check_commands(CLI::App& app, ModelArguments& model, int& status);

}  // namespace ppc::cli

#pragma once
#include <span>
#include <string>

#include "ppc/program.h"

/// Each tool takes its command-line arguments, and throws `Error`.
namespace ppc::cmdstan {

using ArgumentList = std::span<const std::string>;

void stanc(ArgumentList args);
/// Takes the makefile's target, `STANCFLAGS` and `STAN_THREADS`.
void make_model(ArgumentList args);
void stansummary(ArgumentList args);
void diagnose(ArgumentList args);
/// The first argument is the path of the model executable.
void run_model(ArgumentList args);

struct NamedProgram {
  Program program;
  std::string name;  ///< Empty unless the flags include `--name`.
};

/// Loads a program with a makefile's `STANCFLAGS`, and shows its warnings.
[[nodiscard]] NamedProgram load_with_flags(const std::string& file, const std::string& stancflags);

/// The lines of a makefile that read its settings, and export `STANCFLAGS` as `STANC_WORDS`.
constexpr std::string_view kMakeSettings = R"make(-include make/local

# Through the environment, paths and flags need no quoting. A `$` in a client's flags is part of a path.
unexport STANCFLAGS
export STANC_WORDS := $(if $(filter file,$(origin STANCFLAGS)),$(STANCFLAGS),$(value STANCFLAGS))
$(if $(filter /%,$(.VARIABLES)),$(error make takes a path with `=` for an assignment: move or rename the model))
)make";

}  // namespace ppc::cmdstan

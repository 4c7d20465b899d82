#include "interfaces/cmdstan/stand_in.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "interfaces/cmdstan/messages.h"
#include "interfaces/cmdstan/scripts.h"
#include "interfaces/cmdstan/tools.h"
#include "interfaces/console/console.h"
#include "ppc/files.h"
#include "ppc/stan_csv.h"

namespace ppc::cmdstan {
namespace {

constexpr std::string_view kHeading = "# A stand-in for CmdStan, written by ppc.";

constexpr std::string_view kMakefile = R"({}
CMDSTAN_VERSION := {}

MAKEFLAGS += --no-builtin-rules
{}
help:
	@echo 'To make the executable for PATH.stan, run: make PATH'

build clean clean-all bin/stanc bin/stansummary bin/diagnose makefile make/local:
	@:

print-%: always
	@:$(info $* = $($*))

export STAN_THREADS
# Make takes `model(1)` for a member of an archive.
%: export MODEL = $@$(if $%,($%))
%: always
	$(if $(USER_HEADER),$(error ppc cannot use external C++ (USER_HEADER)))
	$(if $(filter-out 0 false False FALSE,$(STAN_OPENCL) $(STAN_MPI)),$(error ppc has no OpenCL or MPI))
	@bin/make-model "$$MODEL" "$$STANC_WORDS" "$$STAN_THREADS"

.PHONY: help build clean clean-all always
)";

struct Tool {
  std::string_view name;
  void (*run)(ArgumentList);
};
constexpr std::array kHomeTools{Tool{"stanc", stanc}, Tool{"make-model", make_model},
                                Tool{"stansummary", stansummary}, Tool{"diagnose", diagnose}};

}  // namespace

void write_home(const std::filesystem::path& home) {
  if (std::string line; std::getline(std::ifstream(home / "makefile"), line) && line != kHeading) {
    throw Error(DiagnosticCode::File, fmt::format("{} has a makefile that ppc did not write", home.string()),
                "name a new directory");
  }
  make_directory(home / "bin");
  make_directory(home / "make");
  write_file(home / "makefile",
             fmt::format(kMakefile, kHeading, fmt::join(kStanVersion, "."), kMakeSettings));
  for (const Tool& tool : kHomeTools) write_tool(home / "bin" / tool.name, tool.name);
}

int run_tool(ArgumentList args) {
  try {
    const std::string name = args.empty() ? "" : args.front();
    const auto* const tool = std::ranges::find(kHomeTools, name, &Tool::name);
    if (tool == kHomeTools.end() && (name != kModelTool || args.size() < 2))
      throw Error(DiagnosticCode::Argument,
                  fmt::format("only the scripts of `ppc stand-in cmdstan` use `{}`", kToolCommand));
    (tool == kHomeTools.end() ? run_model : tool->run)(args.subspan(1));
    return 0;
  } catch (const Cancelled&) {
    return cli::get_interrupted_status();
  } catch (const Error& error) {
    show_errors(error.get_diagnostics());
  } catch (const std::exception& error) {
    show_errors(std::array{Diagnostic{.message = error.what()}});
  }
  return 1;
}

}  // namespace ppc::cmdstan

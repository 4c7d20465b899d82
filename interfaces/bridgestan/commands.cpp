#include "interfaces/bridgestan/commands.h"

#include <fmt/core.h>

#include "interfaces/bridgestan/library_image.h"
#include "interfaces/cmdstan/tools.h"
#include "ppc/error.h"
#include "ppc/files.h"

namespace ppc::bridgestan {
namespace {

namespace fs = std::filesystem;

// A library is always rebuilt, since that takes milliseconds and make cannot see a program's included files.
constexpr std::string_view kMakefile =
    R"(# Written by `ppc stand-in bridgestan`. Settings may go in make/local.
{}
.PHONY: help always
help:
	$(error name a library to make, such as /path/to/radon_model.so for /path/to/radon.stan)

%_model.so: export LIBRARY = $@
%_model.so: always
	$(if $(USER_HEADER),$(error ppc cannot compile C++, so it cannot use USER_HEADER))
	$(if $(realpath ppc),,$(error the ppc that wrote this directory no longer exists: run `ppc stand-in bridgestan` again))
	@./ppc stand-in bridgestan-library -- "$$LIBRARY" "$$STANC_WORDS"
)";

}  // namespace

void write_home(const fs::path& directory) {
  make_directory(directory);
  const fs::path makefile = directory / "Makefile";
  const bool is_ours =
      fs::exists(makefile) && read_text(makefile).starts_with(kMakefile.substr(0, kMakefile.find('.')));
  if (!is_ours && !fs::is_empty(directory)) {
    throw Error(Diagnostic{.code = DiagnosticCode::File,
                           .span = {.file = directory.string()},
                           .message = "this directory holds something else",
                           .hint = "name a new directory"});
  }
  // The Makefile is written first, as it identifies the directory for a retry.
  write_file(makefile, fmt::format(kMakefile, cmdstan::kMakeSettings));
  fs::remove(directory / "ppc");
  fs::create_symlink(fs::canonical("/proc/self/exe"), directory / "ppc");
}

void make_library(const std::string& library, const std::string& stancflags) {
  const std::string source = library.substr(0, library.rfind("_model.so")) + ".stan";
  const auto [program, name] = cmdstan::load_with_flags(source, stancflags);
  write_file(library, build_library_image(program, name.empty() ? fs::path(library).stem().string() : name));
}

}  // namespace ppc::bridgestan

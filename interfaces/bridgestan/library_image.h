#pragma once
#include <string>

#include "ppc/program.h"

namespace ppc::bridgestan {

/// Returns the bytes of the shared library of the model `name`, built without a compiler or linker. It embeds
/// the whole program, and the path of this installation.
[[nodiscard]] std::string build_library_image(const Program& program, const std::string& name);

}  // namespace ppc::bridgestan

// Serialises a program's files as one string. Executables and pickles store it, so every format must stay
// readable.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "compiler/frontend/ast.h"

namespace ppc::model {

[[nodiscard]] std::string write_bundle(const ast::Program& program);
/// Returns the main file, followed by the included files. Throws `Error` if `bundle` is corrupt or from a
/// later version.
[[nodiscard]] std::vector<SourceFile> read_bundle(std::string_view bundle);

}  // namespace ppc::model

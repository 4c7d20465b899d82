#pragma once
#include <string>

#include "compiler/ir/ir.h"

namespace ppc::ir {

/// Formats one instruction per line, with values numbered in order of appearance.
[[nodiscard]] std::string to_string(const Function& function);
[[nodiscard]] std::string to_string(const Module& module);

}  // namespace ppc::ir

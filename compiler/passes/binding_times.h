#pragma once
#include "compiler/ir/walk.h"

namespace ppc {

/// Returns the instructions and buffers that have a data or control dependence on the function's parameters.
/// All others are static: they behave identically in every call, and can be evaluated at compile time.
[[nodiscard]] ir::InstSet find_dynamic(const ir::Function& function);

}  // namespace ppc

#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Replaces each `Derived` by its value after the last differentiation, so that the partials become dead
/// code.
void strip_derivatives(ir::Function& function);

}  // namespace ppc

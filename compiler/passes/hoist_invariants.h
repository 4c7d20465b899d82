#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Loop-invariant code motion, of single values and also of whole inner loops, branches and kernels with the
/// buffers that they fill. Adding the same value in each iteration becomes one product. A check that is
/// hoisted applies only if the loop runs, and none leaves a loop that prints. Prints and random draws are
/// never moved.
void hoist_invariants(ir::Function& function);

}  // namespace ppc

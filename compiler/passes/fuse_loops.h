#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Merges a loop into the next statement that needs its results, if that is a loop of the same count and the
/// merged iterations stay independent. `simplify` can then forward each element straight to its use.
void fuse_loops(ir::Function& function);

}  // namespace ppc

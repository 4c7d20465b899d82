#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Moves the expensive independent work of a serial loop, one with a recurrence or random draws, into a loop
/// before it and a loop after it. Those can then be vectorised. Loops that print are unchanged.
void distribute_loops(ir::Function& function);

}  // namespace ppc

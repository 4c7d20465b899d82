#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Where an iteration loads the element that the previous one stored, passes the value in a cell, which takes
/// the store-to-load latency out of a recurrence. The stores remain. Expects `simplify` to follow.
void promote_loop_carried_loads(ir::Function& function);

}  // namespace ppc

#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Removes the writes, and the initial fills, whose values are overwritten or go out of scope before any
/// read.
void remove_dead_stores(ir::Function& function);

}  // namespace ppc

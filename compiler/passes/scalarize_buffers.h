#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Turns each local buffer whose indices are all constants into one cell per element. A buffer that is
/// resized once, before any use and in its own block, is allocated at that size instead, and one whose size
/// varies below a small bound is allocated at the bound.
void scalarize_buffers(ir::Function& function);

}  // namespace ppc

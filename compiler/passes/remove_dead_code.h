#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Removes whatever cannot affect a parameter, a global, a failure, the printed text or a random stream.
/// A `while` loop stays, since it might never end.
void remove_dead_code(ir::Function& function);

}  // namespace ppc

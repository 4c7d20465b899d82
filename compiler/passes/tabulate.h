#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Applies a costly function before a gather instead of after it. Where a value in a loop depends on the
/// iteration only through an index that takes few values, such as a group, it is computed once for each of
/// them.
void tabulate(ir::Function& function);

}  // namespace ppc

#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Divides each long loop of independent iterations in the entry into chunks that idle threads may run. The
/// chunk count depends only on the loop, and each chunk has private sums that are combined in order, so the
/// result does not depend on the thread count. Expects `merge_updates` to have run.
void parallelize_loops(ir::Module& module);

}  // namespace ppc

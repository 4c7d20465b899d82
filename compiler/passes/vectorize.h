#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// In each nest, vectorises one loop of independent iterations with up to `width` lanes, where the cost model
/// predicts a gain. Inner loops and branches are masked, and sums are accumulated per lane. It annotates
/// instructions for the code generator, and passes that rebuild the function would lose the annotations.
/// Expects `merge_updates` to have run.
void vectorize(ir::Function& function, int width);

}  // namespace ppc

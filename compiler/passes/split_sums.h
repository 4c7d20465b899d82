#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Makes each summand of the log density an addition of its own, straight to `lp`, the second parameter. A
/// local sum that only feeds it is bypassed. Summands can then be hoisted or precomputed one by one, and
/// loops that only add to `lp` need no second sweep. A sum with a weight above `kMaxTermWeight` is not split.
/// Does nothing if the function reads `lp`.
void split_sums(ir::Function& density);

}  // namespace ppc

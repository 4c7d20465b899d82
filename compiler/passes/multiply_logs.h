#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// In a vector loop, turns a sum of logarithms that nothing else reads into the logarithm of a product. A
/// lane whose product would leave the safe range adds its logarithm at once and starts afresh, so zeros,
/// negative numbers and NaN have the effect that they had. Each term gains an absolute error of one rounding,
/// so only logarithms with `Tolerance::Absolute` qualify. Expects `vectorize` to have run, and keeps its
/// marks.
void multiply_logs(ir::Function& function);

}  // namespace ppc

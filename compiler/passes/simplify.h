#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

enum class Unrolling { None, ShortLoops };

/// Folds constants, merges equal computations, forwards stored values to loads, and drops checks that are
/// known to hold. Checks lose their sites and values, so a failure must be replayed without this pass to be
/// explained. `log(exp(x))` becomes `x` where the logarithm has a relative or absolute tolerance.
void simplify(ir::Function& function, Unrolling unrolling = Unrolling::None);

}  // namespace ppc

#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Decides how the calls of each maths function are computed, so that `Consistent` ones give equal results
/// for equal arguments, as `exp(x) - exp(x[1])` needs. Afterwards the tolerance of a call means:
///
/// - `None`: the C library. Scalar calls get this unless a vector loop has a `Consistent` call of the
/// function.
/// - `Consistent`: the general SIMD algorithm.
/// - Any other: the SIMD algorithm, specialised to the range of the argument.
///
/// Expects `vectorize` and `multiply_logs` to have run, if they run at all.
void select_math_algorithms(ir::Module& module);

}  // namespace ppc

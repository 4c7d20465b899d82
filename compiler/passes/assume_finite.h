#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Turns the guarded products of a gradient into plain ones, except where the adjoint comes from a select.
/// The two differ only where the plain one is NaN. If that reaches the gradient while the log density is
/// finite, the function says so by setting the log density to NaN, which it otherwise never is: the caller
/// must then repeat the point with code that did not have this pass.
/// Instructions numbered below `first_derived` are the density's own, and stay as they are.
void assume_finite(ir::Function& gradient, int first_derived);

}  // namespace ppc

#pragma once
#include "compiler/lower/calls.h"

namespace ppc::lower {

/// Lowers the `T[lower, upper]` of `tilde`: checks the variate against the bounds, and subtracts the log of
/// the mass between them from the target. `arguments` are those of the density. Either bound may be missing.
void lower_truncation(Frame& frame, const Context& context, const ast::Tilde& tilde, Arguments arguments);

}  // namespace ppc::lower

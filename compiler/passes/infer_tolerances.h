#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// A sum with a constant weight up to this magnitude still counts as terms of the log density. A larger
/// weight would amplify the rounding errors of the terms beyond those of the log density itself.
inline constexpr double kMaxTermWeight = 64;

/// Sets `Inst::tolerance` from the uses of each value in a density, whose entry adds to its second parameter.
///
/// A value has a relative or absolute tolerance only if it reaches nothing but that sum and declared
/// partials, and passes no cancellation on the way that a later product could amplify. Any other value that
/// depends on a parameter is `Consistent`, and a function of data alone has no tolerance.
void infer_tolerances(ir::Module& density);

}  // namespace ppc

#pragma once
#include "compiler/lower/intrinsics.h"

namespace ppc::lower {

/// The solvers of differential and algebraic equations, and `integrate_1d`.
[[nodiscard]] Intrinsics solver_functions();

}  // namespace ppc::lower

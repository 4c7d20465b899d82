// `Rows` as one SUNDIALS vector, so that a step updates the state and all its derivatives together.
#pragma once
#include <sundials/sundials_nvector.h>

#include "stdlib/kernels/solvers/problem.h"

namespace ppc::solvers {

/// The maximum number of times that a CVODES method clones its vector.
inline constexpr int kMaxCloneCount = 24;

/// `rows` must come from `allocate_rows`. The vector and its clones live in `arena`, and implement the
/// operations that CVODES needs. The weighted norm is the maximum over the columns.
[[nodiscard]] N_Vector make_vector(const Rows& rows, abi::Arena& arena, SUNContext context);

[[nodiscard]] inline const Rows& get_rows(N_Vector vector) {
  return *static_cast<const Rows*>(vector->content);
}

}  // namespace ppc::solvers

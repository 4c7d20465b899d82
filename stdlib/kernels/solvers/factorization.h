#pragma once
#include <sundials/sundials_types.h>

#include "stdlib/kernels/solvers/problem.h"

namespace ppc::solvers {

/// The LU factorization of a square matrix, for solves with several right-hand sides.
class Factorization {
 public:
  Factorization(abi::Arena& arena, std::int64_t size);

  /// Factors the column-major `matrix`. Returns false if it is singular.
  [[nodiscard]] bool compute(const double* matrix);
  void solve_in_place(const Rows& rows) const;

 private:
  Rows factors_;  ///< Column-major, with U's diagonal replaced by its reciprocals.
  std::span<double*> columns_;
  std::span<sunindextype> pivots_;
};

/// Multiplies `rows` by the inverse of the callback's Jacobian at `state`. Returns false if it is singular.
[[nodiscard]] bool solve_with_jacobian(const Problem& problem, const double* state, const Rows& rows);

}  // namespace ppc::solvers

#include "stdlib/kernels/solvers/factorization.h"

#include <sundials/sundials_dense.h>

#include <algorithm>

namespace ppc::solvers {

Factorization::Factorization(abi::Arena& arena, std::int64_t size)
    : factors_(allocate_rows(arena, size, size)),
      columns_(allocate<double*>(arena, size)),
      pivots_(allocate<sunindextype>(arena, size)) {
  for (std::int64_t j = 0; j < size; ++j) columns_[j] = factors_[j];
}

bool Factorization::compute(const double* matrix) {
  const auto size = static_cast<sunindextype>(factors_.count);
  std::copy_n(matrix, factors_.size(), factors_.data);
  if (SUNDlsMat_denseGETRF(columns_.data(), size, size, pivots_.data()) != 0) return false;
  for (std::int64_t j = 0; j < size; ++j) factors_[j][j] = 1 / factors_[j][j];
  return true;
}

void Factorization::solve_in_place(const Rows& rows) const {
  const auto eliminate = [&](std::int64_t i, std::int64_t j) {
    const double factor = factors_[j][i];
    for (std::int64_t c = 0; c < rows.width; ++c) rows[i][c] -= factor * rows[j][c];
  };
  for (std::int64_t j = 0; j < rows.count; ++j) {
    if (pivots_[j] != j) std::swap_ranges(rows[j], rows[j + 1], rows[pivots_[j]]);
  }
  for (std::int64_t j = 0; j < rows.count; ++j) {
    for (std::int64_t i = j + 1; i < rows.count; ++i) eliminate(i, j);
  }
  for (std::int64_t j = rows.count; j-- > 0;) {
    const double reciprocal = factors_[j][j];
    for (std::int64_t c = 0; c < rows.width; ++c) rows[j][c] *= reciprocal;
    for (std::int64_t i = 0; i < j; ++i) eliminate(i, j);
  }
}

bool solve_with_jacobian(const Problem& problem, const double* state, const Rows& rows) {
  const Rows jacobian = allocate_rows(problem.arena(), rows.count, rows.count);
  StateJacobian(problem).evaluate(0, state, jacobian.data);
  Factorization factorization(problem.arena(), rows.count);
  if (!factorization.compute(jacobian.data)) return false;
  factorization.solve_in_place(rows);
  return true;
}

}  // namespace ppc::solvers

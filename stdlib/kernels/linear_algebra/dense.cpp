// Compiled once for each instruction set. PPC_DENSE_OPERATIONS names that build's table, and the build
// renames Eigen's namespace: the linker would otherwise merge the templates, and run wide code on a narrow
// processor.
#include "stdlib/kernels/linear_algebra/dense.h"

#include <Eigen/Core>
#include <new>

#include "stdlib/kernels/linear_algebra/cholesky.h"
#include "stdlib/kernels/linear_algebra/panel_solve.h"

namespace ppc::linear_algebra {
namespace {

using Map = Eigen::Map<Eigen::MatrixXd, Eigen::Unaligned, Eigen::OuterStride<>>;

Map map(View view) { return {view.data, view.rows, view.cols, Eigen::OuterStride<>(view.stride)}; }

Strided strided(View view, bool transpose = false) {
  const Strided plain{view.data, 1, view.stride};
  return transpose ? plain.transposed() : plain;
}

/// Eigen is better at streaming a matrix past one vector. Its packing pays when every size is large, or when
/// an operand outgrows the cache.
bool suits_eigen(const Product& p) {
  constexpr Index kLongVector = 32;
  constexpr Index kThick = 32;
  constexpr Index kWide = 256;
  if (std::min(p.rows, p.cols) == 1) return p.depth > kLongVector;
  const int wide_sizes = int{p.rows > kWide} + int{p.cols > kWide} + int{p.depth > kWide};
  return std::min({p.rows, p.cols, p.depth}) > kThick || wide_sizes > 1;
}

/// Runs `by_eigen`, or `in_place` if there is no memory for Eigen to pack the operands, which it does first.
void unless_out_of_memory(const auto& by_eigen, const auto& in_place) {
  try {
    by_eigen();
  } catch (const std::bad_alloc&) {
    in_place();
  }
}

void multiply_add(View c, View a, View b, bool transpose_a, bool transpose_b) noexcept {
  const Index depth = transpose_a ? a.rows : a.cols;
  const Product p{strided(c), strided(a, transpose_a), strided(b, transpose_b), c.rows, c.cols, depth};
  const auto by_tiles = [&] { add_by_tiles(cost(p) <= cost(p.transposed()) ? p : p.transposed()); };
  if (!suits_eigen(p)) return by_tiles();
  const auto add_product = [&](const auto& left) {
    if (transpose_b) {
      map(c).noalias() += left * map(b).transpose();
    } else {
      map(c).noalias() += left * map(b);
    }
  };
  unless_out_of_memory([&] { transpose_a ? add_product(map(a).transpose()) : add_product(map(a)); },
                       by_tiles);
}

void solve_lower(View x, View l, bool transpose) noexcept {
  const Map lower = map(l);
  const auto solve = [&](auto&& right) {
    if (transpose) {
      lower.transpose().triangularView<Eigen::Upper>().solveInPlace(right);
    } else {
      lower.triangularView<Eigen::Lower>().solveInPlace(right);
    }
  };
  const auto by_columns = [&] {
    for (Index j = 0; j < x.cols; ++j) solve(Eigen::Map<Eigen::VectorXd>(x.data + j * x.stride, x.rows));
  };
  if (x.rows == 0 || x.cols == 0) return;
  if (x.cols == 1) {
    by_columns();
  } else if (x.rows > kMaxPanelRows) {
    unless_out_of_memory([&] { solve(map(x)); }, by_columns);
  } else if (transpose) {
    solve_by_panels({x.data + x.rows - 1, -1, x.stride}, strided(l).flipped(l.rows), x.rows, x.cols);
  } else {
    solve_by_panels(strided(x), strided(l), x.rows, x.cols);
  }
}

std::int64_t cholesky(View a) noexcept { return factor(strided(a), a.rows); }

void cholesky_tangent(View x, View l, bool transpose) noexcept {
  if (!transpose) return push_through_factor(strided(x), strided(l), l.rows);
  // A change of l by d changes the matrix by d * l' + l * d', so x is the lower triangle of 2 * adjoint * l.
  solve_for_symmetric(strided(x), strided(l), l.rows);
  map(x) *= 0.5;
}

}  // namespace

extern const Decompositions PPC_DECOMPOSITIONS;
extern const DenseOperations PPC_DENSE_OPERATIONS{multiply_add, solve_lower, cholesky, cholesky_tangent,
                                                  PPC_DECOMPOSITIONS};

}  // namespace ppc::linear_algebra

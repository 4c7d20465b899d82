// The kernels of dense algebra. Each passes its arguments to the build that suits the processor.
#include <algorithm>
#include <array>
#include <limits>
#include <new>

#include "stdlib/kernels/families.h"
#include "stdlib/kernels/linear_algebra/arguments.h"

namespace ppc::abi {
namespace {

using linear_algebra::Arguments;
using linear_algebra::Decompositions;
using linear_algebra::dense_operations;
using linear_algebra::DenseOperations;
using linear_algebra::View;

double& at(View view, std::int64_t row, std::int64_t col) { return view.data[row + col * view.stride]; }

Status multiply_add(Context& /*context*/, Slot* slots) {
  Arguments arguments(slots);
  const View c = arguments.matrix();
  const View a = arguments.matrix();
  const View b = arguments.matrix();
  const bool transpose_a = arguments.flag();
  dense_operations().multiply_add(c, a, b, transpose_a, arguments.flag());
  return Status::Ok;
}

/// Any map that is linear in x, and that a flag transposes, is differentiated as the triangular solve is.
template <auto Operation>
Status map_by_factor(Context& /*context*/, Slot* slots) {
  Arguments arguments(slots);
  const View x = arguments.matrix();
  const View l = arguments.matrix();
  (dense_operations().*Operation)(x, l, arguments.flag());
  return Status::Ok;
}

Status factor_cholesky(Context& /*context*/, Slot* slots) {
  const View a = Arguments(slots).matrix();
  const std::int64_t positive_pivots = dense_operations().cholesky(a);
  for (std::int64_t k = 0; k < a.cols; ++k) {
    std::fill_n(&at(a, 0, k), k, 0.0);
    if (k >= positive_pivots) at(a, k, k) = std::numeric_limits<double>::quiet_NaN();
  }
  return Status::Ok;
}

template <auto Decomposition>
Status decompose(Context& context, Slot* slots) {
  try {
    (dense_operations().decompositions.*Decomposition)(slots);
    return Status::Ok;
  } catch (const std::bad_alloc&) {
    context.message = "out of memory";
    return Status::Fatal;
  }
}

}  // namespace

std::span<const Kernel> get_dense_kernels() {
  static constexpr std::array kTable{
      Kernel{.name = "multiply_add", .entry = multiply_add, .algebra = Kernel::Algebra::MultiplyAdd},
      Kernel{.name = "solve_lower",
             .entry = map_by_factor<&DenseOperations::solve_lower>,
             .algebra = Kernel::Algebra::LinearMap},
      Kernel{.name = "factor_cholesky", .entry = factor_cholesky},
      Kernel{.name = "cholesky_tangent",
             .entry = map_by_factor<&DenseOperations::cholesky_tangent>,
             .algebra = Kernel::Algebra::LinearMap},
      Kernel{.name = "factor_lu", .entry = decompose<&Decompositions::lu>, .can_fail = true},
      Kernel{.name = "factor_qr", .entry = decompose<&Decompositions::qr>, .can_fail = true},
      Kernel{.name = "factor_eigen", .entry = decompose<&Decompositions::eigen>, .can_fail = true},
      Kernel{.name = "factor_svd", .entry = decompose<&Decompositions::svd>, .can_fail = true},
  };
  return kTable;
}

}  // namespace ppc::abi

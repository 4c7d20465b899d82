// The dense operations that are worth compiling once for each instruction set.
#pragma once
#include <cstdint>

#include "support/abi.h"
#include "support/x86.h"

namespace ppc::linear_algebra {

/// A column-major matrix whose columns start `stride` elements apart.
struct View {
  double* data;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t stride;
};

/// Each takes the arguments of its kernel, and may throw `std::bad_alloc`.
struct Decompositions {
  using Function = void (*)(abi::Slot* slots);
  Function lu, qr, eigen, svd;
};

struct DenseOperations {
  /// c += op(a) * op(b).
  void (*multiply_add)(View c, View a, View b, bool transpose_a, bool transpose_b) noexcept;
  /// x = op(l) \ x, for the lower triangle of l.
  void (*solve_lower)(View x, View l, bool transpose) noexcept;
  /// Replaces the lower triangle of a by its Cholesky factor. Returns how many pivots were positive: the
  /// columns after those are unspecified, and so is the upper triangle.
  std::int64_t (*cholesky)(View a) noexcept;
  /// Turns a change x in a symmetric matrix into the change in its Cholesky factor l, or applies the
  /// transpose of that linear map.
  void (*cholesky_tangent)(View x, View l, bool transpose) noexcept;
  const Decompositions& decompositions;
};

extern const DenseOperations kBaselineOperations, kAvx2Operations, kAvx512Operations;

/// One of the builds of dense.cpp that CMakeLists.txt in this directory makes.
[[nodiscard]] inline const DenseOperations& dense_operations(x86::Level level = x86::get_host_level()) {
  if (level == x86::Level::Avx512) return kAvx512Operations;
  return level == x86::Level::Avx2 ? kAvx2Operations : kBaselineOperations;
}

}  // namespace ppc::linear_algebra

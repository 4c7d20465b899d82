// The tables cover only small sizes, and only the variant of the dense operations for this processor.
#include "stdlib/kernels/linear_algebra/dense.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace ppc::linear_algebra {
namespace {

using Index = std::int64_t;

/// A matrix of arbitrary elements, with padding between the columns.
struct Matrix {
  Matrix(Index rows, Index cols) : rows(rows), cols(cols), elements((rows + 1) * cols) {
    for (std::size_t k = 0; k < elements.size(); ++k) elements[k] = std::sin(0.1 * k * k + cols);
  }
  double& operator()(Index row, Index col) { return elements[row + (rows + 1) * col]; }
  View view() { return {elements.data(), rows, cols, rows + 1}; }

  Index rows, cols;
  std::vector<double> elements;
};

void check_close(const Matrix& actual, const Matrix& expected) {
  std::size_t mismatch_count = 0;
  for (std::size_t k = 0; k < actual.elements.size(); ++k)
    mismatch_count += !(std::abs(actual.elements[k] - expected.elements[k]) < 1e-10);
  CHECK(mismatch_count == 0);
}

/// Returns a well-conditioned lower-triangular matrix.
Matrix make_triangular_factor(Index size) {
  Matrix l(size, size);
  for (Index col = 0; col < size; ++col) {
    for (Index row = 0; row < col; ++row) l(row, col) = 0;
    l(col, col) += 2 + std::sqrt(size);
  }
  return l;
}

void check_product(const DenseOperations& operations, Index rows, Index inner, Index cols, bool transpose_a,
                   bool transpose_b) {
  Matrix a = transpose_a ? Matrix(inner, rows) : Matrix(rows, inner);
  Matrix b = transpose_b ? Matrix(cols, inner) : Matrix(inner, cols);
  Matrix c(rows, cols);
  Matrix expected = c;
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) {
      for (Index k = 0; k < inner; ++k) {
        expected(i, j) += (transpose_a ? a(k, i) : a(i, k)) * (transpose_b ? b(j, k) : b(k, j));
      }
    }
  }
  operations.multiply_add(c.view(), a.view(), b.view(), transpose_a, transpose_b);
  check_close(c, expected);
}

/// The solution is triangular like the system, so the right-hand side has leading zeros.
void check_solve(const DenseOperations& operations, Index size, Index cols, bool transpose) {
  Matrix l = make_triangular_factor(size);
  Matrix solution(size, cols);
  for (Index col = 0; col < cols; ++col) {
    for (Index row = 0; row < std::min(col, size); ++row) solution(transpose ? size - 1 - row : row, col) = 0;
  }
  Matrix x = solution;
  for (Index col = 0; col < cols; ++col) std::fill_n(&x(0, col), size, 0.0);
  operations.multiply_add(x.view(), l.view(), solution.view(), transpose, false);
  if (size > 1) l(0, size - 1) = NAN;
  operations.solve_lower(x.view(), l.view(), transpose);
  check_close(x, solution);
}

void check_cholesky(const DenseOperations& operations, Index size) {
  Matrix l = make_triangular_factor(size);
  Matrix a = l;
  for (Index col = 0; col < size; ++col) std::fill_n(&a(0, col), size, 0.0);
  operations.multiply_add(a.view(), l.view(), l.view(), false, true);
  Matrix indefinite = a;
  indefinite(size / 2, size / 2) = -1;
  CHECK(operations.cholesky(indefinite.view()) == size / 2);
  CHECK(operations.cholesky(a.view()) == size);
  for (Index col = 0; col < size; ++col) std::fill_n(&a(0, col), col, 0.0);
  check_close(a, l);
}

double inner_product(Matrix a, Matrix b) {
  double total = 0;
  for (Index col = 0; col < a.cols; ++col)
    total = std::inner_product(&a(0, col), &a(a.rows, col), &b(0, col), total);
  return total;
}

/// A change of l by d changes l * l' by the symmetric part of 2 * d * l'.
void check_cholesky_tangent(const DenseOperations& operations, Index size) {
  Matrix l = make_triangular_factor(size);
  Matrix d = l;
  for (Index k = 0; k < size; ++k) d(k, k) = std::cos(k);
  Matrix change = d;
  for (Index col = 0; col < size; ++col) std::fill_n(&change(0, col), size, 0.0);
  for (int repetition = 0; repetition < 2; ++repetition)
    operations.multiply_add(change.view(), d.view(), l.view(), false, true);
  Matrix actual = change;
  operations.cholesky_tangent(actual.view(), l.view(), false);
  check_close(actual, d);

  const Matrix weights(size, size);
  Matrix adjoint = weights;
  operations.cholesky_tangent(adjoint.view(), l.view(), true);
  CHECK(inner_product(adjoint, change) == doctest::Approx(inner_product(weights, d)).epsilon(1e-10));
}

TEST_CASE("library kernels: every build of the dense operations") {
  for (const x86::Level level : {x86::Level::Baseline, x86::Level::Avx2, x86::Level::Avx512}) {
    if (level > x86::get_host_level()) break;
    const DenseOperations& operations = dense_operations(level);
    for (const Index rows : {0, 1, 8, 11, 13, 24, 27, 53}) {
      for (const Index inner : {0, 1, 13, 131}) {
        for (const Index cols : {0, 1, 2, 3, 4, 5, 6, 7, 8, 19, 40}) {
          for (const int flags : {0, 1, 2, 3})
            check_product(operations, rows, inner, cols, flags / 2 == 1, flags % 2 == 1);
        }
      }
    }
    for (const Index size : {1, 7, 37, 256, 257}) {
      CAPTURE(size);
      check_cholesky(operations, size);
      check_cholesky_tangent(operations, size);
      for (const Index cols : {1, 2, 35}) {
        check_solve(operations, size, cols, false);
        check_solve(operations, size, cols, true);
      }
    }
  }
}

}  // namespace
}  // namespace ppc::linear_algebra

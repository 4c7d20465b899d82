// The Cholesky factorisation and its derivatives, by blocks of columns, so that most of the work is products.
// Only dense.cpp includes this file, and the unnamed namespace keeps its builds apart.
#pragma once
#include <cmath>

#include "stdlib/kernels/linear_algebra/tiles.h"

namespace ppc::linear_algebra {
namespace {

/// Up to this size plain loops beat tiles, which would each wait for the stores of the one before.
constexpr Index kMaxUnblockedSize = 12;

/// Wide blocks are split into narrow ones.
constexpr Index block_width(Index size) {
  constexpr Index kWide = 48;
  constexpr Index kNarrow = 8;
  return size > 2 * kWide ? kWide : kNarrow;
}

/// The dot product of `count` elements down a column of each.
inline double dot(Strided a, Strided b, Index count) {
  double total = 0;
#pragma GCC unroll 1
  for (Index k = 0; k < count; ++k) total += a(k, 0) * b(k, 0);
  return total;
}

/// For one vector of rows, or for those of it that `partial` selects.
template <bool Whole>
[[gnu::always_inline]] inline void divide_rows(Strided x, Strided l, const double* reciprocals, Index cols,
                                               x86::PartialAccess partial) {
  Vector solved[kMaxUnblockedSize];
  for (Index j = cols - 1; j >= 0; --j) {
    Vector rest = load<Whole>(&x(0, j), partial);
#pragma GCC unroll 1
    for (Index k = cols - 1; k > j; --k) rest -= solved[k] * l(k, j);
    solved[j] = rest * reciprocals[j];
  }
  for (Index j = 0; j < cols; ++j) store<Whole>(&x(0, j), solved[j], partial);
}

inline void divide_unblocked(Strided x, Strided l, Index rows, Index cols) {
  double reciprocals[kMaxUnblockedSize];
  for (Index j = 0; j < cols; ++j) reciprocals[j] = 1 / l(j, j);
  Index i = 0;
  for (; i + kLanes <= rows; i += kLanes)
    divide_rows<true>(x.from(i, 0), l, reciprocals, cols, x86::PartialAccess(1));
  if (i < rows) divide_rows<false>(x.from(i, 0), l, reciprocals, cols, x86::PartialAccess(rows - i));
}

/// x = x / l, for the lower triangle of l. The columns of x must be contiguous.
inline void divide_by_factor(Strided x, Strided l, Index rows, Index cols) {
  if (cols <= kMaxUnblockedSize) return divide_unblocked(x, l, rows, cols);
  for (Index end = cols, j = 0; end > 0; end = j) {
    j = std::max<Index>(end - block_width(cols), 0);
    add_by_tiles({x.from(0, j), x.from(0, end), l.from(end, j), rows, end - j, cols - end, -1});
    divide_by_factor(x.from(0, j), l.from(j, j), rows, end - j);
  }
}

inline Index factor_unblocked(Strided a, Index size) {
  const auto row = [&](Index i) { return a.from(i, 0).transposed(); };
  for (Index j = 0; j < size; ++j) {
    const double pivot = a(j, j) - dot(row(j), row(j), j);
    if (!(pivot > 0)) return j;
    const double root = a(j, j) = std::sqrt(pivot);
    for (Index i = j + 1; i < size; ++i) a(i, j) = (a(i, j) - dot(row(i), row(j), j)) / root;
  }
  return size;
}

/// Factors in place, and spoils what lies above the diagonal. Returns how many pivots were positive.
inline Index factor(Strided a, Index size) {
  if (size <= kMaxUnblockedSize) return factor_unblocked(a, size);
  for (Index j = 0, end = 0; j < size; j = end) {
    end = std::min(j + block_width(size), size);
    const Index width = end - j;
    add_by_tiles({a.from(j, j), a.from(j, 0), a.from(j, 0).transposed(), size - j, width, j, -1});
    if (const Index done = factor(a.from(j, j), width); done < width) return j + done;
    const Strided columns_backwards{&a(end, end - 1), 1, -a.col_step};
    divide_by_factor(columns_backwards, a.from(j, j).flipped(width), size - end, width);
  }
  return size;
}

/// Turns a change in the matrix into the change in its factor `l`.
inline void push_through_factor(Strided x, Strided l, Index size) {
  for (Index j = 0; j < size; ++j) {
    for (Index i = j + 1; i < size; ++i) x(i, j) = 0.5 * (x(i, j) + std::exchange(x(j, i), 0));
    add_by_tiles({x.from(j, j), x.from(j, 0), l.from(j, 0).transposed(), size - j, 1, j, -1});
    add_by_tiles({x.from(j, j), l.from(j, 0), x.from(j, 0).transposed(), size - j, 1, j, -1});
    x(j, j) /= 2 * l(j, j);
    for (Index i = j + 1; i < size; ++i) x(i, j) = (x(i, j) - l(i, j) * x(j, j)) / l(j, j);
  }
}

inline void solve_for_symmetric_unblocked(Strided x, Strided l, Index size) {
  for (Index j = size - 1; j >= 0; --j) {
    const double reciprocal = 1 / l(j, j);
    for (Index i = size - 1; i >= j; --i) {
      x(j, i) = x(i, j) = (x(i, j) - dot(x.from(j + 1, i), l.from(j + 1, j), size - j - 1)) * reciprocal;
    }
  }
}

/// Replaces x by the symmetric s for which s * l equals x on and below the diagonal. A block of columns of
/// that equation involves only itself and the blocks after it, so this takes twice the work of factoring.
inline void solve_for_symmetric(Strided x, Strided l, Index size) {
  if (size <= kMaxUnblockedSize) return solve_for_symmetric_unblocked(x, l, size);
  for (Index end = size, j = 0; end > 0; end = j) {
    j = std::max<Index>(end - block_width(size), 0);
    const Index width = end - j;
    if (const Index rest = size - end; rest > 0) {
      const Strided below = x.from(end, j);
      add_by_tiles({below, x.from(end, end), l.from(end, j), rest, width, rest, -1});
      divide_by_factor(below, l.from(j, j), rest, width);
      copy(x.from(j, end), below.transposed(), width, rest);
      add_by_tiles({x.from(j, j), x.from(j, end), l.from(end, j), width, width, rest, -1});
    }
    solve_for_symmetric(x.from(j, j), l.from(j, j), width);
  }
}

}  // namespace
}  // namespace ppc::linear_algebra

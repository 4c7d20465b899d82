// Forward substitution on several right-hand sides at once, one in each SIMD lane. On small systems Eigen
// spends most of its time in scalar code, and this is about twice as fast.
// Only dense.cpp includes this file, and the unnamed namespace keeps its builds apart.
#pragma once
#include <algorithm>

#include "stdlib/kernels/linear_algebra/tiles.h"

namespace ppc::linear_algebra {
namespace {

/// Two registers by four rows are enough independent sums to hide the latency of an addition.
constexpr Index kPanelWidth = 2 * kLanes;
constexpr Index kRowsAtOnce = 4;
/// A panel of this many rows fits in the first-level cache.
constexpr Index kMaxPanelRows = 256;

using PanelRow = LanesOf<kLanes, kPanelWidth>;

/// Solves for `Count` rows from `row`, given those from `start` on. The rows before `start` are zero.
template <Index Count>
void substitute(PanelRow* panel, Strided l, const double* reciprocals, Index start, Index row) {
  PanelRow sums[Count] = {};
  for (Index k = start; k < row; ++k) {
#pragma GCC unroll 4
    for (Index i = 0; i < Count; ++i) sums[i] += l(row + i, k) * panel[k];
  }
#pragma GCC unroll 4
  for (Index i = 0; i < Count; ++i) {
#pragma GCC unroll 4
    for (Index k = 0; k < i; ++k) sums[i] += l(row + i, row + k) * panel[row + k];
    panel[row + i] = reciprocals[row + i] * (panel[row + i] - sums[i]);
  }
}

/// x = l \ x, for the lower triangle of l, with at most `kMaxPanelRows` rows.
inline void solve_by_panels(Strided x, Strided l, Index rows, Index cols) {
  PanelRow panel[kMaxPanelRows];
  double reciprocals[kMaxPanelRows];
  const auto lanes = [&](Index row) { return reinterpret_cast<double*>(&panel[row]); };
  for (Index row = 0; row < rows; ++row) reciprocals[row] = 1 / l(row, row);
  for (Index col = 0; col < cols; col += kPanelWidth) {
    const Index width = std::min(kPanelWidth, cols - col);
    for (Index row = 0; row < rows; ++row) {
      panel[row] = {};
      for (Index j = 0; j < width; ++j) lanes(row)[j] = x(row, col + j);
    }
    // Leading zeros stay zero, which saves two thirds of the work when x is triangular too.
    Index start = 0;
    while (start < rows && std::all_of(lanes(start), lanes(start) + width, [](double v) { return v == 0; }))
      ++start;
    Index row = start;
    for (; row + kRowsAtOnce <= rows; row += kRowsAtOnce)
      substitute<kRowsAtOnce>(panel, l, reciprocals, start, row);
    for (; row < rows; ++row) substitute<1>(panel, l, reciprocals, start, row);
    for (row = start; row < rows; ++row) {
      for (Index j = 0; j < width; ++j) x(row, col + j) = lanes(row)[j];
    }
  }
}

}  // namespace
}  // namespace ppc::linear_algebra

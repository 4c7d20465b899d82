// Matrix products in tiles that fit the registers. Eigen first repacks both operands, which costs more than
// the arithmetic when they are small or thin. This reads them where they are.
// Only dense.cpp includes this file, and the unnamed namespace keeps its builds apart.
#pragma once
#include <Eigen/Core>
#include <algorithm>
#include <utility>

#include "support/native_vector.h"

namespace ppc::linear_algebra {
namespace {

using Eigen::Index;

using Vector = x86::NativeVector;
constexpr Index kLanes = x86::kNativeWidth;

/// A tile's sums take three quarters of the registers.
constexpr Index kTileVectors = 3;
constexpr Index kTileRows = kTileVectors * kLanes;
constexpr Index kTileCols = EIGEN_ARCH_DEFAULT_NUMBER_OF_REGISTERS / 4;
/// This many columns of a tile's left operand stay in the first-level cache.
constexpr Index kTileDepth = 128;

/// A matrix in any layout. The steps may be negative.
struct Strided {
  double* first;
  Index row_step;
  Index col_step;

  double& operator()(Index row, Index col) const { return first[row * row_step + col * col_step]; }
  [[nodiscard]] Strided from(Index row, Index col) const { return {&(*this)(row, col), row_step, col_step}; }
  [[nodiscard]] Strided transposed() const { return {first, col_step, row_step}; }
  /// The transpose of a square, read from its far corner, which leaves a lower triangle lower.
  [[nodiscard]] Strided flipped(Index size) const {
    return {&(*this)(size - 1, size - 1), -col_step, -row_step};
  }
};

/// c += sign * a * b, where c has `rows` by `cols` elements and a has `depth` columns.
struct Product {
  Strided c, a, b;
  Index rows, cols, depth;
  double sign = 1;

  [[nodiscard]] Product transposed() const {
    return {c.transposed(), b.transposed(), a.transposed(), cols, rows, depth, sign};
  }
};

/// `Whole` is false if the rows do not fill a vector.
template <bool Whole>
[[gnu::always_inline]] inline Vector load(const double* first, x86::PartialAccess partial) {
  if constexpr (!Whole) return partial.load(first);
  Vector rows;
  std::memcpy(&rows, first, sizeof(rows));
  return rows;
}

template <bool Whole>
[[gnu::always_inline]] inline void store(double* first, Vector rows, x86::PartialAccess partial) {
  if constexpr (!Whole) return partial.store(first, rows);
  std::memcpy(first, &rows, sizeof(rows));
}

/// The columns of `a` must be contiguous, and `rows` must reach into the last vector. That one overlaps the
/// one before, since without AVX-512 a mask takes a register from the sums and makes stores slow.
template <Index Vectors, Index Cols, bool Whole>
void add_tile(const Product& p) {
  const Strided a = p.a, b = p.b, c = p.c;
  const Index rows = p.rows;
  const double sign = p.sign;
  const x86::PartialAccess partial(Whole ? 1 : rows);
  const auto first_row = [&](Index v) { return Whole && v == Vectors - 1 ? rows - kLanes : v * kLanes; };
  Vector sums[Cols][Vectors] = {};
  for (Index k = 0; k < p.depth; ++k) {
    Vector column[Vectors];
#pragma GCC unroll 8
    for (Index v = 0; v < Vectors; ++v) column[v] = load<Whole>(&a(0, k) + first_row(v), partial);
#pragma GCC unroll 8
    for (Index j = 0; j < Cols; ++j) {
#pragma GCC unroll 8
      for (Index v = 0; v < Vectors; ++v) sums[j][v] += column[v] * b(k, j);
    }
  }
#pragma GCC unroll 8
  for (Index j = 0; j < Cols; ++j) {
#pragma GCC unroll 8
    for (Index v = 0; v < Vectors; ++v)
      sums[j][v] = load<Whole>(&c(0, j) + first_row(v), partial) + sign * sums[j][v];
#pragma GCC unroll 8
    for (Index v = 0; v < Vectors; ++v) store<Whole>(&c(0, j) + first_row(v), sums[j][v], partial);
  }
}

/// For a product of at most one tile, in which the columns of `c` and `a` are contiguous.
inline void add_tile(const Product& p) {
  [&]<Index... K>(std::integer_sequence<Index, K...>) {
    static constexpr void (*kShapes[])(const Product&) = {
        add_tile<std::max<Index>(K / kTileCols, 1), K % kTileCols + 1, (K >= kTileCols)>...};
    const Index vectors = p.rows < kLanes ? 0 : (p.rows + kLanes - 1) / kLanes;
    kShapes[vectors * kTileCols + p.cols - 1](p);
  }(std::make_integer_sequence<Index, (kTileVectors + 1) * kTileCols>());
}

inline void copy(Strided to, Strided from, Index rows, Index cols) {
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < cols; ++j) to(i, j) = from(i, j);
  }
}

/// Returns the width of the next tile. The last two are balanced, since a narrow tile is bound by latency.
constexpr Index choose_tile_width(Index remaining, Index max_width) {
  return remaining <= max_width ? remaining : std::min(max_width, (remaining + 1) / 2);
}

/// For at most `kTileRows` rows and `kTileDepth` terms. Operands that lie by rows go through a copy.
inline void add_row_of_tiles(const Product& p) {
  alignas(Vector) double a_copy[kTileRows * kTileDepth];
  alignas(Vector) double c_copy[kTileRows * kTileCols];
  Product tile = p;
  if (p.a.row_step != 1) copy(tile.a = {a_copy, 1, kTileRows}, p.a, p.rows, p.depth);
  for (Index j = 0; j < p.cols; j += tile.cols) {
    tile.cols = choose_tile_width(p.cols - j, kTileCols);
    tile.b = p.b.from(0, j);
    tile.c = p.c.from(0, j);
    if (p.c.row_step != 1) copy(tile.c = {c_copy, 1, kTileRows}, p.c.from(0, j), p.rows, tile.cols);
    add_tile(tile);
    if (p.c.row_step != 1) copy(p.c.from(0, j), tile.c, p.rows, tile.cols);
  }
}

/// Roughly the cycles that a product takes: its vector operations, and the elements that it copies.
inline Index cost(const Product& p) {
  return (p.rows + kLanes - 1) / kLanes * p.cols * p.depth / 2 + (p.a.row_step != 1 ? p.rows * p.depth : 0) +
         (p.c.row_step != 1 ? 2 * p.rows * p.cols : 0);
}

inline void add_by_tiles(const Product& p) {
  if (p.cols == 0) return;  // Then `b` and `c` may be null.
  for (Index k = 0; k < p.depth; k += kTileDepth) {
    for (Index i = 0, rows = 0; i < p.rows; i += rows) {
      rows = std::min(kTileRows, p.rows - i);
      if (const Index left = p.rows - i - rows; 0 < left && left < kLanes) rows -= kLanes;  // Avoids a mask.
      add_row_of_tiles({p.c.from(i, 0), p.a.from(i, k), p.b.from(k, 0), rows, p.cols,
                        std::min(kTileDepth, p.depth - k), p.sign});
    }
  }
}

}  // namespace
}  // namespace ppc::linear_algebra

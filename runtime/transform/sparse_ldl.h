#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace ppc::transform {

/// The pattern of the factorization Q = L D Lᵀ of a sparse symmetric matrix, under a fill-reducing order.
///
/// Numeric functions work on an array of entries: the diagonal of Q, then a vector b, then the rest of the
/// pattern of L by columns, then `low_rank_count` dense columns V of an addition V Vᵀ to Q. Their vectors are
/// in elimination order.
class LdlPattern {
 public:
  using Edge = std::pair<int, int>;

  /// Returns nothing if a factorization takes more than `max_update_count` multiply-adds off the diagonal.
  [[nodiscard]] static std::optional<LdlPattern> analyze(int size, std::span<const Edge> edges,
                                                         double max_update_count);

  [[nodiscard]] int size() const { return static_cast<int>(order.size()); }
  [[nodiscard]] std::size_t get_entry_count() const {
    return (2 + low_rank_count) * order.size() + rows.size();
  }
  [[nodiscard]] int get_column_length(std::ptrdiff_t column) const {
    return column_starts[column + 1] - column_starts[column];
  }
  /// Returns the first entry of a column of V or, if `index` is `low_rank_count`, of b.
  [[nodiscard]] int get_vector_start(int index) const {
    return index == low_rank_count ? size() : (2 + index) * size() + static_cast<int>(rows.size());
  }
  /// The arguments are indices before ordering.
  [[nodiscard]] int find_matrix_entry(int row, int column) const;

  std::vector<int> order;  ///< The original index of each eliminated variable.
  std::vector<int> ranks;  ///< The inverse permutation.
  std::vector<int> column_starts;
  std::vector<int> rows;
  /// For each column, and each pair p < q of its entries, the index in `rows` of the entry that they update.
  std::vector<int> update_targets;
  std::vector<int> segment_bounds;  ///< Of the runs of columns with equal lengths, from 0 to the size.
  int low_rank_count = 0;
};

}  // namespace ppc::transform

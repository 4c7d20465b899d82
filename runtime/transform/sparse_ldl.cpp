#include "runtime/transform/sparse_ldl.h"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <algorithm>

namespace ppc::transform {
namespace {

std::vector<int> compute_minimum_degree_order(int size, std::span<const LdlPattern::Edge> edges) {
  std::vector<Eigen::Triplet<float>> triplets;
  triplets.reserve(size + 2 * edges.size());
  for (int i = 0; i < size; ++i) triplets.emplace_back(i, i, 1);
  for (const auto& [row, column] : edges)
    triplets.insert(triplets.end(), {{row, column, 1}, {column, row, 1}});
  Eigen::SparseMatrix<float> matrix(size, size);
  matrix.setFromTriplets(triplets.begin(), triplets.end());
  Eigen::PermutationMatrix<Eigen::Dynamic> permutation;
  Eigen::AMDOrdering<int>()(matrix, permutation);
  return {permutation.indices().begin(), permutation.indices().end()};
}

/// Returns an order with the same fill as that of `pattern`, by height in the elimination tree. Neighbouring
/// columns are then independent, so their latencies overlap, and they are sorted by length.
std::vector<int> sort_by_height(const LdlPattern& pattern) {
  std::vector<int> heights(pattern.size());
  for (int j = 0; j < pattern.size(); ++j) {
    if (pattern.column_starts[j] == pattern.column_starts[j + 1]) continue;
    int& parent_height = heights[pattern.rows[pattern.column_starts[j]]];
    parent_height = std::max(parent_height, heights[j] + 1);
  }
  std::vector<int> order = pattern.order;
  std::ranges::stable_sort(order, {}, [&](int index) {
    return std::pair(heights[pattern.ranks[index]], pattern.get_column_length(pattern.ranks[index]));
  });
  return order;
}

/// Returns a pattern without `update_targets`, or nothing if it needs over `max_update_count` of them.
std::optional<LdlPattern> compute_fill(std::vector<int> order, std::span<const LdlPattern::Edge> edges,
                                       double max_update_count) {
  const int size = static_cast<int>(order.size());
  LdlPattern pattern{.order = std::move(order), .ranks = std::vector<int>(size)};
  for (int k = 0; k < size; ++k) pattern.ranks[pattern.order[k]] = k;
  std::vector<std::vector<int>> columns(size);
  for (const auto& [row, column] : edges) {
    const auto [first, second] = std::minmax(pattern.ranks[row], pattern.ranks[column]);
    if (first != second) columns[first].push_back(second);
  }
  double update_count = 0;
  pattern.column_starts.push_back(0);
  for (std::vector<int>& column : columns) {
    std::ranges::sort(column);
    column.erase(std::ranges::unique(column).begin(), column.end());
    update_count += 0.5 * static_cast<double>(std::ssize(column) * (std::ssize(column) - 1));
    if (update_count > max_update_count) return std::nullopt;
    // The parent in the elimination tree inherits the other rows.
    if (!column.empty()) columns[column.front()].append_range(std::span(column).subspan(1));
    pattern.rows.append_range(std::exchange(column, {}));
    pattern.column_starts.push_back(static_cast<int>(pattern.rows.size()));
  }
  return pattern;
}

}  // namespace

std::optional<LdlPattern> LdlPattern::analyze(int size, std::span<const Edge> edges,
                                              double max_update_count) {
  const std::optional<LdlPattern> first =
      compute_fill(compute_minimum_degree_order(size, edges), edges, max_update_count);
  if (!first) return std::nullopt;
  LdlPattern pattern = *compute_fill(sort_by_height(*first), edges, max_update_count);
  const std::vector<int>& rows = pattern.rows;
  for (int j = 0; j < size; ++j) {
    if (j == 0 || pattern.get_column_length(j) != pattern.get_column_length(j - 1))
      pattern.segment_bounds.push_back(j);
    for (int p = pattern.column_starts[j], end = pattern.column_starts[j + 1]; p < end; ++p) {
      int target = pattern.column_starts[rows[p]];
      for (int q = p + 1; q < end; ++q) {
        while (rows[target] != rows[q]) ++target;
        pattern.update_targets.push_back(target);
      }
    }
  }
  pattern.segment_bounds.push_back(size);
  return pattern;
}

int LdlPattern::find_matrix_entry(int row, int column) const {
  const auto [first, second] = std::minmax(ranks[row], ranks[column]);
  if (first == second) return first;
  const auto entry =
      std::lower_bound(rows.begin() + column_starts[first], rows.begin() + column_starts[first + 1], second);
  return 2 * size() + static_cast<int>(entry - rows.begin());
}

}  // namespace ppc::transform

#pragma once
#include <compare>
#include <cstdint>
#include <functional>
#include <vector>

#include "compiler/passes/rows/row_columns.h"

namespace ppc {

/// Some of a loop's columns, read as raw bits.
class RowTable {
 public:
  RowTable() = default;
  RowTable(const RowColumns& columns, RowLoad::Role first, RowLoad::Role last);

  void add(const RowLoad& load);

  [[nodiscard]] std::size_t width() const { return columns_.size(); }
  [[nodiscard]] std::int64_t at(std::int64_t row, std::size_t column) const {
    return columns_[column].first[row * columns_[column].second];
  }
  [[nodiscard]] std::strong_ordering compare(std::int64_t a, std::int64_t b) const;

  /// Partitions the rows `row(0)` to `row(count - 1)` by value. Returns nothing if there are more than
  /// `limit` distinct values.
  [[nodiscard]] std::vector<std::vector<std::int64_t>> group_rows(
      std::int64_t count, std::size_t limit, const std::function<std::int64_t(std::int64_t)>& row) const;

 private:
  std::vector<std::pair<const std::int64_t*, std::int64_t>> columns_;  ///< The first element and the stride.
};

/// A row of the table that replaces a loop's data.
struct NewRow {
  std::int64_t source = 0;  ///< An original row with the same keys.
  double weight = 1;
  std::size_t index_in_group = 0;  ///< The index among the new rows with those keys.
  std::vector<double>
      moments;  ///< The values of the polynomial columns. If empty, those of `source` are used.
};

/// Rewrites `loop` to run over `rows`, and returns its replacement. If `shared` is not empty, the result is a
/// loop over the runs of rows that agree in those loads, around a loop over each run.
[[nodiscard]] ir::Inst* rewrite_loop_over_rows(ir::Module& module, ir::Inst* loop, const RowColumns& columns,
                                               const std::vector<NewRow>& rows,
                                               const std::vector<const RowLoad*>& shared);

}  // namespace ppc

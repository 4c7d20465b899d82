#pragma once
#include <cstddef>
#include <functional>
#include <vector>

namespace ppc {

using Row = std::vector<double>;
/// `read_row(n, values)` writes the values of row `n`.
using RowReader = std::function<void(std::size_t, double*)>;

/// Returns the fewest rows that have the means of the given rows and, if `degree` is 2, their covariances.
/// Equally weighted, they give the same average for any polynomial of that degree.
///
/// The new rows have rounding errors in proportion to the largest values of each column. The result is
/// empty if those errors could matter: if a column's typical values are far smaller than its largest,
/// or if a linear combination of the columns is far smaller than the columns without being zero.
[[nodiscard]] std::vector<Row> compute_moment_rows(std::size_t row_count, std::size_t column_count,
                                                   int degree, const RowReader& read_row);

}  // namespace ppc

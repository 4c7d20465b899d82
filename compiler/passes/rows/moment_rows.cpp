#include "compiler/passes/rows/moment_rows.h"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <optional>

namespace ppc {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::RowVectorXd;

/// A value or a residual that is this many times smaller than its column keeps ten digits in the new rows.
constexpr double kMaxDynamicRange = 1e6;
/// A residual counts as rounding error, and its column as linearly dependent, only if it is below both
/// bounds.
constexpr double kMaxRelativeRoundingError = 1e-14;
constexpr double kMaxAbsoluteRoundingError = 1e-9;
constexpr Index kRowsPerBatch = 256;

struct ColumnStatistics {
  RowVectorXd mean;
  RowVectorXd root_mean_square;  ///< About zero. It is 1 for a column of zeros.
  bool has_outliers = false;     ///< Most nonzero values of some column are negligible beside its largest.
};

ColumnStatistics compute_statistics(Index row_count, Index width, const RowReader& read_row) {
  using Sums = Eigen::Array<long double, 1, Eigen::Dynamic>;
  using Values = Eigen::Array<double, 1, Eigen::Dynamic>;
  Values row(width);
  Values lowest = Values::Constant(width, INFINITY);
  Values highest = -lowest;
  Sums sum = Sums::Zero(width);
  Sums sum_of_squares = sum;
  for (Index n = 0; n < row_count; ++n) {
    read_row(n, row.data());
    lowest = lowest.min(row);
    highest = highest.max(row);
    sum += row.cast<long double>();
    sum_of_squares += row.cast<long double>().square();
  }
  const Values negligible = highest.max(-lowest) / kMaxDynamicRange;
  Values negligible_majority = Values::Zero(width);
  for (Index n = 0; n < row_count; ++n) {
    read_row(n, row.data());
    for (Index k = 0; k < width; ++k) {
      if (row[k] != 0) negligible_majority[k] += std::abs(row[k]) < negligible[k] ? 1 : -1;
    }
  }
  const auto count = static_cast<long double>(row_count);
  const Values magnitude = (sum_of_squares / count).sqrt().cast<double>();
  // Clamping makes the mean of a constant column exact.
  return {(sum / count).cast<double>().max(lowest).min(highest), (magnitude > 0).select(magnitude, 1.0),
          (negligible_majority > 0).any()};
}

/// Returns a matrix of full row rank whose Gram matrix is the covariance of the rows, or nothing if the
/// columns are nearly but not clearly dependent.
std::optional<MatrixXd> factor_covariance(Index row_count, const ColumnStatistics& columns,
                                          const RowReader& read_row) {
  const Index width = columns.mean.size();
  const RowVectorXd scale = columns.root_mean_square * std::sqrt(static_cast<double>(row_count));
  RowVectorXd row(width);
  MatrixXd factor(0, width);
  Eigen::ColPivHouseholderQR<MatrixXd> qr;
  // The rank is decided only after the last batch, so that the order of the rows cannot affect it.
  for (Index done = 0; done < row_count;) {
    const Index kept = factor.rows();
    factor.conservativeResize(kept + std::min(row_count - done, std::max(kRowsPerBatch, 4 * width)), width);
    for (Index r = kept; r < factor.rows(); ++r) {
      read_row(done++, row.data());
      factor.row(r) = (row - columns.mean).cwiseQuotient(scale);
    }
    qr.compute(factor);
    const MatrixXd upper =
        qr.matrixR().topRows(std::min(width, factor.rows())).triangularView<Eigen::Upper>();
    factor = upper * qr.colsPermutation().transpose();
  }
  factor.array().rowwise() *= columns.root_mean_square.array();

  Index rank = 0;
  for (Index k = 0; k < factor.rows(); ++k) {
    const double residual = std::abs(qr.matrixR()(k, k));
    if (k == rank && residual * kMaxDynamicRange >= 1) {
      ++rank;
    } else if (residual > kMaxRelativeRoundingError ||
               factor.row(k).cwiseAbs().maxCoeff() > kMaxAbsoluteRoundingError) {
      return std::nullopt;
    }
  }
  return factor.topRows(rank);
}

/// Returns one row more than `factor` has. Helmert's contrasts are orthonormal and sum to zero, so they
/// spread the rows of `factor` around `mean` without changing either moment.
std::vector<Row> spread_around_mean(const RowVectorXd& mean, const MatrixXd& factor) {
  const Index rank = factor.rows();
  std::vector<Row> rows;
  RowVectorXd later_steps = RowVectorXd::Zero(mean.size());
  for (Index k = rank; k >= 0; --k) {
    const auto index = static_cast<double>(k);
    RowVectorXd step = RowVectorXd::Zero(mean.size());
    if (k > 0) step = factor.row(k - 1) * std::sqrt(static_cast<double>(rank + 1) / (index * (index + 1)));
    const RowVectorXd row = mean + (later_steps - index * step);
    later_steps += step;
    rows.emplace_back(row.begin(), row.end());
  }
  return rows;
}

}  // namespace

std::vector<Row> compute_moment_rows(std::size_t row_count, std::size_t column_count, int degree,
                                     const RowReader& read_row) {
  const auto count = static_cast<Index>(row_count);
  const auto width = static_cast<Index>(column_count);
  if (width == 0) return {Row()};
  const ColumnStatistics columns = compute_statistics(count, width, read_row);
  if (columns.has_outliers) return {};
  const auto factor = degree == 2 ? factor_covariance(count, columns, read_row) : MatrixXd(0, width);
  return factor ? spread_around_mean(columns.mean, *factor) : std::vector<Row>();
}

}  // namespace ppc

#include "runtime/mcmc/fisher_metric.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <array>
#include <cmath>
#include <limits>
#include <tuple>

#include "stdlib/kernels/linear_algebra/dense.h"

namespace ppc::mcmc {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Added to sums of squares, in scaled coordinates, so that a direction without evidence has variance 1.
constexpr double kRidge = 0.1;
constexpr Index kMaxSearchAxes = 64;
constexpr Index kMinDrawsForDirections = 8;

/// The number of coordinates that are gathered at a time, so that the draws are never copied whole.
constexpr Index kTileRowCount = 128;

enum class Transposed { Neither, Left };

/// Adds a product to `sum`. Unlike Eigen's, this kernel uses the host's widest vectors.
void add_product(const Eigen::Ref<MatrixXd>& sum, const Eigen::Ref<const MatrixXd>& a,
                 const Eigen::Ref<const MatrixXd>& b, Transposed transposed = Transposed::Neither) {
  const auto make_view = [](const auto& m) {
    return linear_algebra::View{const_cast<double*>(m.data()), m.rows(), m.cols(), m.outerStride()};
  };
  linear_algebra::dense_operations().multiply_add(make_view(sum), make_view(a), make_view(b),
                                                  transposed == Transposed::Left, /*transpose_b=*/false);
}

MatrixXd multiply_matrices(const MatrixXd& a, const MatrixXd& b) {
  MatrixXd product = MatrixXd::Zero(a.rows(), b.cols());
  add_product(product, a, b);
  return product;
}

MatrixXd compute_scatter(const MatrixXd& columns) { return multiply_matrices(columns, columns.transpose()); }

Index count_window_draws(std::span<const Window> windows) {
  Index count = 0;
  for (const Window& window : windows) count += std::ssize(window);
  return count;
}

/// Returns coordinates `first` to `first + row_count` with one column per draw, centred on the mean of its
/// window.
MatrixXd gather_centred_columns(std::span<const Window> windows, Vector Position::* field, Index first,
                                Index row_count) {
  MatrixXd columns(row_count, count_window_draws(windows));
  Index next = 0;
  for (const Window& window : windows) {
    if (window.empty()) continue;
    const auto get_values = [&](const Position* draw) {
      return VectorXd::Map((draw->*field).begin() + first, row_count);
    };
    auto block = columns.middleCols(next, std::ssize(window));
    VectorXd sum = VectorXd::Zero(row_count);
    for (const Position* draw : window) {
      columns.col(next) = get_values(draw) - get_values(window.front());  // Exact for a constant row.
      sum += columns.col(next++);
    }
    block.colwise() -= (sum / static_cast<double>(window.size())).eval();
  }
  return columns;
}

/// A constant gradient carries no information about a coordinate's scale, so it is replaced by that of a
/// Gaussian with the coordinate's variance.
void replace_constant_gradients(const MatrixXd& points, MatrixXd& gradients) {
  for (Index i = 0; i < points.rows(); ++i) {
    const double variance = gradients.row(i).isZero(0) ? points.row(i).array().square().mean() : 0;
    if (variance > 0) gradients.row(i) = -points.row(i) / variance;
  }
}

/// The points, and then the gradients.
using MatrixPair = std::array<MatrixXd, 2>;

/// A view of the centred draws in scaled coordinates.
class ScaledDraws {
 public:
  /// The scale is the fourth root of Var x / Var g: for a Gaussian, the geometric mean of the marginal and
  /// conditional scales.
  ScaledDraws(std::span<const Window> windows, std::span<const double> previous_scale)
      : scale(VectorXd::Ones(std::ssize(previous_scale))),
        count(count_window_draws(windows)),
        windows_(windows) {
    for_each_tile([&](Index first, const MatrixPair& tile) {
      const VectorXd fitted = tile[0].rowwise().norm().cwiseQuotient(tile[1].rowwise().norm()).cwiseSqrt();
      for (Index i = 0; i < fitted.size(); ++i)
        scale[first + i] =
            std::isnormal(fitted[i]) ? std::clamp(fitted[i], 1e-20, 1e20) : previous_scale[first + i];
    });
  }

  [[nodiscard]] MatrixPair gather_rows(Index first, Index row_count) const {
    MatrixPair rows{gather_centred_columns(windows_, &Position::point, first, row_count),
                    gather_centred_columns(windows_, &Position::gradient, first, row_count)};
    replace_constant_gradients(rows[0], rows[1]);
    rows[0].array().colwise() *= scale.segment(first, row_count).array().inverse().eval();
    rows[1].array().colwise() *= scale.segment(first, row_count).array();
    return rows;
  }

  void for_each_tile(const std::function<void(Index first, const MatrixPair& tile)>& visit) const {
    for (Index first = 0; first < scale.size(); first += kTileRowCount)
      visit(first, gather_rows(first, std::min(kTileRowCount, scale.size() - first)));
  }

  /// Returns the coordinates of the draws in an orthonormal `basis`.
  [[nodiscard]] MatrixPair project(const MatrixXd& basis) const {
    MatrixPair projections;
    projections.fill(MatrixXd::Zero(basis.cols(), count));
    for_each_tile([&](Index first, const MatrixPair& tile) {
      for (const int k : {0, 1})
        add_product(projections[k], basis.middleRows(first, tile[k].rows()), tile[k], Transposed::Left);
    });
    return projections;
  }

  VectorXd scale;
  Index count;

 private:
  std::span<const Window> windows_;
};

MatrixXd compute_orthonormal_basis(MatrixXd columns) {
  const Eigen::HouseholderQR<Eigen::Ref<MatrixXd>> in_place(columns);
  return in_place.householderQ() * MatrixXd::Identity(columns.rows(), columns.cols());
}

/// Returns the weights of the draws in an approximate basis of their `count` leading principal axes, by
/// subspace iteration from evenly spaced draws.
MatrixPair find_leading_weights(const ScaledDraws& draws, Index count) {
  MatrixPair weights;
  weights.fill(MatrixXd::Zero(draws.count, count));
  for (Index k = 0; k < count; ++k) weights[0](k * (draws.count / count), k) = 1;
  weights[1] = weights[0];
  for (int pass = 0; pass < 2 && draws.count > count; ++pass) {
    MatrixPair products;
    products.fill(MatrixXd::Zero(draws.count, count));
    draws.for_each_tile([&](Index, const MatrixPair& tile) {
      for (const int k : {0, 1})
        add_product(products[k], tile[k], multiply_matrices(tile[k], weights[k]), Transposed::Left);
    });
    for (const int k : {0, 1}) weights[k] = compute_orthonormal_basis(products[k]);
  }
  return weights;
}

/// Returns an orthonormal basis of the subspace to search for directions. A full search is cubic in the
/// dimension, so in high dimensions it is restricted to the leading principal axes of the points and of the
/// gradients.
MatrixXd select_search_space(const ScaledDraws& draws) {
  const Index dimension = draws.scale.size();
  const Index count = std::min(kMaxSearchAxes / 2, draws.count);
  if (dimension <= 2 * count) return MatrixXd::Identity(dimension, dimension);
  const MatrixPair weights = find_leading_weights(draws, count);
  MatrixXd axes = MatrixXd::Zero(dimension, 2 * count);
  draws.for_each_tile([&](Index first, const MatrixPair& tile) {
    for (const int k : {0, 1})
      add_product(axes.block(first, k * count, tile[k].rows(), count), tile[k], weights[k]);
  });
  return compute_orthonormal_basis(std::move(axes));
}

MatrixXd to_columns(const Axes& axes, Index dimension) {
  MatrixXd columns(dimension, std::ssize(axes));
  for (Index k = 0; k < columns.cols(); ++k) columns.col(k) = VectorXd::Map(axes[k].data(), dimension);
  return columns;
}

/// Returns the eigenvectors, by ascending eigenvalue, of the Σ that solves Σ G Σ = X for the scatter matrices
/// of the gradients and the points. With G = L Lᵀ, it is L⁻ᵀ (Lᵀ X L)^½ L⁻¹.
MatrixXd compute_fisher_axes(MatrixXd point_scatter, MatrixXd gradient_scatter) {
  using Solver = Eigen::SelfAdjointEigenSolver<MatrixXd>;
  point_scatter.diagonal().array() += kRidge;
  gradient_scatter.diagonal().array() += kRidge;
  const MatrixXd upper = gradient_scatter.llt().matrixU();
  const Solver middle(multiply_matrices(multiply_matrices(upper, point_scatter), upper.transpose()));
  MatrixXd root =
      middle.eigenvectors() * middle.eigenvalues().cwiseMax(0).cwiseSqrt().cwiseSqrt().asDiagonal();
  upper.triangularView<Eigen::Upper>().solveInPlace(root);
  return Solver(compute_scatter(root)).eigenvectors();
}

/// Returns the Fisher axes, each with a variance that is estimated on held-out draws: the k-th axis takes
/// that of the k-th axis of each fold. An axis that only fits noise then has a variance near 1.
std::vector<Direction> cross_validate_directions(const MatrixXd& basis, const MatrixPair& projections) {
  const auto& [points, gradients] = projections;
  constexpr Index kFoldCount = 4;
  const MatrixXd point_scatter = compute_scatter(points);
  const MatrixXd gradient_scatter = compute_scatter(gradients);
  VectorXd point_squares = VectorXd::Constant(points.rows(), kRidge);
  VectorXd gradient_squares = point_squares;
  for (Index fold = 0; fold < kFoldCount; ++fold) {
    const auto held_out =
        Eigen::seq(points.cols() * fold / kFoldCount, points.cols() * (fold + 1) / kFoldCount - 1);
    const MatrixXd x = points(Eigen::all, held_out);
    const MatrixXd g = gradients(Eigen::all, held_out);
    const MatrixXd rows =
        compute_fisher_axes(point_scatter - compute_scatter(x), gradient_scatter - compute_scatter(g))
            .transpose();
    point_squares += multiply_matrices(rows, x).rowwise().squaredNorm();
    gradient_squares += multiply_matrices(rows, g).rowwise().squaredNorm();
  }
  const VectorXd variances = point_squares.cwiseQuotient(gradient_squares).cwiseSqrt();
  const MatrixXd axes = multiply_matrices(basis, compute_fisher_axes(point_scatter, gradient_scatter));
  std::vector<Direction> directions;
  if (!axes.allFinite() || !variances.array().log().allFinite()) return directions;
  for (Index k = 0; k < axes.cols(); ++k)
    directions.push_back({{axes.col(k).begin(), axes.col(k).end()}, variances[k]});
  return directions;
}

/// Keeps the directions with the smallest and the largest variances, as many of each as minimize the
/// estimated time per trajectory.
///
/// A trajectory's length grows with the largest remaining scale, and its step size shrinks as the fourth root
/// of the sum of squared precisions. Each direction adds four products per coordinate to every step. Draws
/// must not depend on a clock, so the rest of a step is assigned the cost of a cheap gradient.
void prune_directions(std::vector<Direction>& directions, double dimension, double draws) {
  const double noise = 1 + std::sqrt(dimension / draws);
  std::erase_if(directions, [&](const Direction& d) { return d.variance > 1 / noise && d.variance < noise; });
  std::ranges::sort(directions, {}, &Direction::variance);
  const Index count = std::ssize(directions);
  const Index stiff_count =
      std::ranges::count_if(directions, [](const Direction& d) { return d.variance < 1; });
  // The time for one direction divided by the time for a whole step, both in nanoseconds.
  const double direction_cost = 0.15 * dimension / (150 + 8 * dimension);

  std::pair<Index, Index> best_dropped{0, count};
  double min_time = std::numeric_limits<double>::infinity();
  double precision_squares = dimension;
  for (Index first = stiff_count; first >= 0; --first) {
    if (first < stiff_count) precision_squares += std::pow(directions[first].variance, -2) - 1;
    for (Index end = stiff_count; end <= count; ++end) {
      const double widest = end > stiff_count ? directions[end - 1].variance : noise;
      const auto kept = static_cast<double>(count - (end - first));
      const double time = std::sqrt(widest * std::sqrt(precision_squares)) * (1 + direction_cost * kept);
      if (time < min_time) std::tie(min_time, best_dropped) = std::pair(time, std::pair(first, end));
    }
  }
  directions.erase(directions.begin() + best_dropped.first, directions.begin() + best_dropped.second);
}

}  // namespace

Metric fit_fisher_metric(std::span<const Window> windows, const Metric& previous, MetricForm form,
                         const AxisFinder& find_axes) {
  const Index dimension = std::ssize(previous.scale());
  if (count_window_draws(windows) < 3) return previous;
  const ScaledDraws draws(windows, previous.scale());
  const std::span scale(draws.scale.data(), draws.scale.size());

  std::vector<Direction> directions;
  const bool may_correct = form != MetricForm::Diagonal && draws.count >= kMinDrawsForDirections;
  if (may_correct && form == MetricForm::Dense) {
    directions =
        cross_validate_directions(MatrixXd::Identity(dimension, dimension), draws.gather_rows(0, dimension));
  } else if (may_correct) {
    const bool has_axes = find_axes && dimension > kMaxSearchAxes;
    const MatrixXd basis = has_axes ? to_columns(find_axes(scale), dimension) : select_search_space(draws);
    if (basis.cols() == 0) return {scale, {}};
    directions = cross_validate_directions(basis, draws.project(basis));
    prune_directions(directions, static_cast<double>(has_axes ? basis.cols() : dimension),
                     static_cast<double>(draws.count));
  }
  return {scale, directions};
}

}  // namespace ppc::mcmc

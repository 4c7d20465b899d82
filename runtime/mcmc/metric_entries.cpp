#include "runtime/mcmc/metric_entries.h"

#include <fmt/core.h>

#include <Eigen/Eigenvalues>
#include <cmath>

namespace ppc::mcmc {
namespace {

void check_symmetric(std::span<const double> matrix, std::size_t dimension) {
  const auto at = [&](std::size_t i, std::size_t j) { return matrix[i * dimension + j]; };
  for (std::size_t i = 0; i < dimension; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      // The tolerance accepts a matrix that was printed with six digits.
      if (std::abs(at(i, j) - at(j, i)) > 1e-5 * std::sqrt(at(i, i) * at(j, j))) {
        throw Error(DiagnosticCode::Argument,
                    fmt::format("the inverse metric is not symmetric: [{0},{1}] is {2}, but [{1},{0}] is {3}",
                                i + 1, j + 1, at(i, j), at(j, i)));
      }
    }
  }
}

}  // namespace

std::optional<Metric> create_metric(std::span<const double> entries, std::size_t dimension) {
  const bool dense = entries.size() > dimension;
  std::vector<double> scale(dimension);
  for (std::size_t i = 0; i < dimension; ++i) scale[i] = std::sqrt(entries[dense ? i * dimension + i : i]);
  if (!std::ranges::all_of(scale, [](double s) { return std::isnormal(s); })) return std::nullopt;
  if (!dense) return Metric(scale, {});

  const Eigen::Index size = std::ssize(scale);
  const Eigen::VectorXd inverse_scale = Eigen::VectorXd::Map(scale.data(), size).cwiseInverse();
  const Eigen::MatrixXd correlation = inverse_scale.asDiagonal() *
                                      Eigen::MatrixXd::Map(entries.data(), size, size) *
                                      inverse_scale.asDiagonal();
  if (!correlation.allFinite()) return std::nullopt;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(correlation);
  if (!(solver.eigenvalues()[0] > std::numeric_limits<double>::epsilon())) return std::nullopt;
  std::vector<Direction> directions;
  for (Eigen::Index k = 0; k < size; ++k) {
    const auto axis = solver.eigenvectors().col(k);
    directions.push_back({{axis.begin(), axis.end()}, solver.eigenvalues()[k]});
  }
  return Metric(scale, directions);
}

Metric parse_inverse_metric(std::span<const double> entries, std::size_t dimension, MetricForm form) {
  const bool dense = form == MetricForm::Dense;
  if (dense && entries.size() == dimension * dimension) {
    check_symmetric(entries, dimension);
  } else if (entries.size() != dimension) {
    throw Error(
        DiagnosticCode::Argument,
        fmt::format("the inverse metric has {} entries, but a {} one for {} unconstrained parameters has {}",
                    entries.size(), dense ? "dense" : "diagonal", dimension,
                    dense ? dimension * dimension : dimension));
  }
  std::optional<Metric> metric = create_metric(entries, dimension);
  if (!metric)
    throw Error(DiagnosticCode::Argument, "the inverse metric must be finite and positive definite");
  return std::move(*metric);
}

std::vector<double> get_dense_entries(const Metric& metric) {
  const std::span<const double> scale = metric.scale();
  const std::size_t dimension = scale.size();
  std::vector<double> entries(dimension * dimension);
  for (std::size_t i = 0; i < dimension; ++i) {
    entries[i * dimension + i] = metric.diagonal()[i];
    for (std::size_t j = 0; j < i; ++j) {
      double sum = 0;
      for (const Direction& d : metric.directions()) sum += (d.variance - 1) * d.axis[i] * d.axis[j];
      entries[i * dimension + j] = entries[j * dimension + i] = scale[i] * scale[j] * sum;
    }
  }
  return entries;
}

}  // namespace ppc::mcmc

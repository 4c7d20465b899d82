#include "runtime/optimize/gaussian.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <limits>
#include <numbers>

#include "runtime/optimize/dense.h"

namespace ppc::optimization {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Solver = Eigen::SelfAdjointEigenSolver<MatrixXd>;

std::optional<Gaussian> create_gaussian(std::span<const double> mean, const VectorXd& scale,
                                        const MatrixXd& axes, const VectorXd& variances) {
  if (!scale.array().log().allFinite() || !axes.allFinite() || !variances.array().log().allFinite())
    return {};
  Gaussian gaussian{{mean.begin(), mean.end()}, {scale.begin(), scale.end()}, {}};
  for (Index k = 0; k < axes.cols(); ++k) {
    gaussian.directions.push_back({{axes.col(k).begin(), axes.col(k).end()}, variances[k]});
  }
  return gaussian;
}

}  // namespace

ApproximateDraw Gaussian::draw(mcmc::Objective& objective, Rng& rng, bool evaluates_density) const {
  const Index dimension = std::ssize(mean);
  boost::random::normal_distribution<double> normal;
  VectorXd z(dimension);
  for (double& x : z) x = normal(rng);
  double log_approximation =
      -0.5 * (z.squaredNorm() + static_cast<double>(dimension) * std::log(2 * std::numbers::pi));
  for (const mcmc::Direction& direction : directions) {
    const auto axis = VectorXd::Map(direction.axis.data(), dimension);
    z += (std::sqrt(direction.variance) - 1) * axis.dot(z) * axis;
    log_approximation -= 0.5 * std::log(direction.variance);
  }
  mcmc::Position position(dimension);
  for (Index i = 0; i < dimension; ++i) {
    position.point[i] = mean[i] + scale[i] * z[i];
    log_approximation -= std::log(scale[i]);
  }
  double log_density = std::numeric_limits<double>::quiet_NaN();
  if (evaluates_density) {
    objective.evaluate(position);
    const bool rejected = !std::isfinite(position.log_density);
    log_density = rejected ? -std::numeric_limits<double>::infinity() : position.log_density;
  }
  return {{position.point.begin(), position.point.end()}, log_density, log_approximation};
}

std::optional<Gaussian> create_laplace_gaussian(std::span<const double> mode, const HessianProduct& hessian) {
  constexpr double kMinEigenvalue = 1e-12;  // Of the precision, scaled to a unit diagonal.
  MatrixXd precision = -build_dense_matrix(std::ssize(mode), hessian);
  const VectorXd scale = precision.diagonal().array().rsqrt();
  precision = scale.asDiagonal() * precision * scale.asDiagonal();
  if (!precision.allFinite()) return {};
  const Solver solver(precision);
  if (solver.eigenvalues()[0] < kMinEigenvalue) return {};
  return create_gaussian(mode, scale, solver.eigenvectors(), solver.eigenvalues().cwiseInverse());
}

std::optional<Gaussian> create_pathfinder_gaussian(const mcmc::Position& position,
                                                   const mcmc::LbfgsInverseHessian& curvature) {
  if (curvature.pairs().empty()) return {};
  // After scaling by its diagonal, the estimate is the identity outside the span of its steps and gradient
  // changes.
  const VectorXd scale = as_eigen(curvature.diagonal()).cwiseSqrt();
  MatrixXd span(scale.size(), 2 * std::ssize(curvature.pairs()));
  Index column = 0;
  for (const mcmc::LbfgsInverseHessian::Pair& pair : curvature.pairs()) {
    span.col(column++) = as_eigen(pair.step).cwiseQuotient(scale);
    span.col(column++) = as_eigen(pair.gradient_change).cwiseProduct(scale);
  }
  const MatrixXd basis =
      span.householderQr().householderQ() * MatrixXd::Identity(span.rows(), std::min(span.rows(), column));
  MatrixXd image = basis;
  mcmc::Vector v(scale.size());
  for (Index k = 0; k < basis.cols(); ++k) {
    VectorXd::Map(v.begin(), scale.size()) = basis.col(k).cwiseQuotient(scale);
    image.col(k) = as_eigen(curvature.multiply(v)).cwiseQuotient(scale);
  }
  const Solver solver(MatrixXd(basis.transpose() * image));
  const mcmc::Vector mean = add_scaled(position.point, 1, curvature.multiply(position.gradient));
  return create_gaussian(mean, scale, basis * solver.eigenvectors(), solver.eigenvalues());
}

}  // namespace ppc::optimization

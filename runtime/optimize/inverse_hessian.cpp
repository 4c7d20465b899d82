#include "runtime/optimize/inverse_hessian.h"

#include <Eigen/Eigenvalues>
#include <cmath>

#include "runtime/differences.h"
#include "runtime/optimize/dense.h"

namespace ppc::optimization {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using mcmc::Position;
using mcmc::Vector;

class DenseInverseHessian : public InverseHessian {
 public:
  [[nodiscard]] Vector multiply(const Vector& v) const final {
    Vector product(v.size());
    VectorXd::Map(product.begin(), std::ssize(v)).noalias() = matrix_ * as_eigen(v);
    return product;
  }

 protected:
  MatrixXd matrix_;
};

/// The BFGS update of the inverse Hessian, starting from an identity that the first step scales.
class Bfgs final : public DenseInverseHessian {
 public:
  void reset(const Position& at) override {
    matrix_.setIdentity(std::ssize(at.point), std::ssize(at.point));
    scaled_ = false;
  }

  void update(const Position& from, const Position& to) override {
    const VectorXd move = as_eigen(to.point) - as_eigen(from.point);
    const VectorXd change = as_eigen(from.gradient) - as_eigen(to.gradient);
    const double product = move.dot(change);
    if (!std::isnormal(product) || product < 0) return;
    if (!std::exchange(scaled_, true)) matrix_ *= product / change.squaredNorm();
    const VectorXd image = matrix_ * change;
    const VectorXd correction = (0.5 * (1 + change.dot(image) / product) * move - image) / product;
    matrix_.noalias() += move * correction.transpose();
    matrix_.noalias() += correction * move.transpose();
  }

 private:
  bool scaled_ = false;
};

/// Uses the absolute values of the Hessian's eigenvalues, so that a step leads away from a saddle point.
class Newton final : public DenseInverseHessian {
 public:
  explicit Newton(Density& density) : density_(density) {}

  void reset(const Position& at) override {
    constexpr double kMinEigenvalueRatio = 1e-12;  // Relative to the largest eigenvalue.
    const Index size = std::ssize(at.point);
    const MatrixXd hessian =
        build_dense_matrix(size, [&](std::span<const double> direction, std::span<double> product) {
          hessian_product_by_differences(density_, at.point, direction, product);
        });
    matrix_.setIdentity(size, size);
    if (!hessian.allFinite() || hessian.isZero(0)) return;
    const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(hessian);
    const VectorXd curvatures = solver.eigenvalues().cwiseAbs();
    const VectorXd variances =
        curvatures.cwiseMax(kMinEigenvalueRatio * curvatures.maxCoeff()).cwiseInverse();
    matrix_ = solver.eigenvectors() * variances.asDiagonal() * solver.eigenvectors().transpose();
  }

  void update(const Position& /*from*/, const Position& to) override { reset(to); }

 private:
  Density& density_;
};

}  // namespace

std::unique_ptr<InverseHessian> create_inverse_hessian(Optimizer optimizer, Density& density,
                                                       std::size_t history) {
  if (optimizer == Optimizer::Bfgs) return std::make_unique<Bfgs>();
  if (optimizer == Optimizer::Newton) return std::make_unique<Newton>(density);
  return std::make_unique<LbfgsEstimate>(density.dimension(), history);
}

}  // namespace ppc::optimization

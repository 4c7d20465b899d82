#pragma once
#include <memory>

#include "runtime/optimize/maximize.h"

/// The inverse Hessian estimates of the optimizers.
namespace ppc::optimization {

class LbfgsEstimate final : public InverseHessian {
 public:
  LbfgsEstimate(std::size_t dimension, std::size_t history)
      : history_(history), curvature_(dimension, history) {}

  void reset(const mcmc::Position& at) override { curvature_ = {at.point.size(), history_}; }
  void update(const mcmc::Position& from, const mcmc::Position& to) override { curvature_.update(from, to); }
  [[nodiscard]] mcmc::Vector multiply(const mcmc::Vector& v) const override { return curvature_.multiply(v); }
  [[nodiscard]] const mcmc::LbfgsInverseHessian& curvature() const { return curvature_; }

 private:
  std::size_t history_;
  mcmc::LbfgsInverseHessian curvature_;
};

/// `history` is the history size of L-BFGS. `density` must outlive the result.
[[nodiscard]] std::unique_ptr<InverseHessian> create_inverse_hessian(Optimizer optimizer, Density& density,
                                                                     std::size_t history);

}  // namespace ppc::optimization

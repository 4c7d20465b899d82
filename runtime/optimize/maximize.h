#pragma once
#include <functional>

#include "ppc/approximate.h"
#include "runtime/mcmc/lbfgs.h"
#include "runtime/mcmc/objective.h"

/// Maximization from a position with a finite log density and gradient, which stay finite.
namespace ppc::optimization {

/// A positive definite estimate of the inverse of the negated Hessian, which maps a gradient to a step.
class InverseHessian {
 public:
  virtual ~InverseHessian() = default;
  /// Discards all updates.
  virtual void reset(const mcmc::Position& at) = 0;
  virtual void update(const mcmc::Position& from, const mcmc::Position& to) = 0;
  [[nodiscard]] virtual mcmc::Vector multiply(const mcmc::Vector& v) const = 0;
};

struct MaximizationResult {
  int iterations = 0;
  TerminationReason termination_reason = TerminationReason::Converged;
};

/// Moves `position` to a local maximum, under the options' `max_iterations`, `first_step` and `tolerances`.
/// `on_step` is called with 0 at the initial point, and then after each iteration.
MaximizationResult maximize(mcmc::Objective& objective, mcmc::Position& position, InverseHessian& estimate,
                            const SearchOptions& options, const std::function<void(int iteration)>& on_step);

}  // namespace ppc::optimization

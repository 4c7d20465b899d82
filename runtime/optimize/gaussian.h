#pragma once
#include <optional>
#include <span>
#include <vector>

#include "ppc/approximate.h"
#include "runtime/mcmc/lbfgs.h"
#include "runtime/mcmc/metric.h"
#include "runtime/mcmc/objective.h"

namespace ppc::optimization {

/// A Gaussian whose covariance has the form of a metric: a diagonal with a low-rank correction.
struct Gaussian {
  std::vector<double> mean;
  std::vector<double> scale;
  std::vector<mcmc::Direction> directions;

  /// Returns a draw with its log density under this Gaussian and, if `evaluates_density`, under `objective`.
  ApproximateDraw draw(mcmc::Objective& objective, Rng& rng, bool evaluates_density = true) const;
};

/// Both functions return nothing unless the covariance is positive definite.
[[nodiscard]] std::optional<Gaussian> create_laplace_gaussian(std::span<const double> mode,
                                                              const HessianProduct& hessian);
/// Uses `curvature` as the covariance, and a quasi-Newton step from `position` as the mean.
[[nodiscard]] std::optional<Gaussian> create_pathfinder_gaussian(const mcmc::Position& position,
                                                                 const mcmc::LbfgsInverseHessian& curvature);

}  // namespace ppc::optimization

#pragma once
#include "runtime/mcmc/fisher_metric.h"
#include "runtime/mcmc/objective.h"

namespace ppc::mcmc {

/// A Metropolis move that redraws a few coordinates from a multivariate Student t distribution. A transform
/// makes the scale parameters nearly independent of the latents, so one move can cross their whole marginal,
/// including the long tails along which trajectories diffuse.
struct IndependenceMove {
  std::vector<std::size_t> coordinates;
  std::vector<double> mean;
  std::vector<double> factor;  ///< The Cholesky factor of the scale matrix, by columns.

  /// Fits the distribution to `points`. Clears `coordinates` if their covariance is singular.
  void fit(std::span<const std::span<const double>> points);
  /// Takes one gradient, and returns the acceptance probability. `proposal` is scratch space.
  double apply(Objective& objective, Rng& rng, Position& position, Position& proposal) const;
};

/// Returns a move of some of the `candidates` that is often accepted from `draws`, or one without
/// coordinates.
[[nodiscard]] IndependenceMove find_independence_move(const Window& draws,
                                                      std::vector<std::size_t> candidates,
                                                      Objective& objective, Rng& rng);

}  // namespace ppc::mcmc

#pragma once
#include "runtime/mcmc/nuts.h"

namespace ppc::mcmc {

/// Slightly over a quarter of a standard normal's orbit, after which the point is independent of its start.
inline constexpr double kStaticDuration = 1.7;

/// Hamiltonian Monte Carlo with a given number of steps, and a Metropolis test of the last state.
class StaticHmc {
 public:
  /// Moves `position` by `step_count` steps, or leaves it. `last_kinetic_energy` is as for
  /// `Integrator::sample_momentum`. The depth of the result is that of a tree with as many steps.
  Trajectory transition(Integrator& integrator, Rng& rng, Position& position, double step, int step_count,
                        std::optional<double> last_kinetic_energy = {});

 private:
  std::vector<State> states_;  ///< The current one and the next, allocated on first use.
};

}  // namespace ppc::mcmc

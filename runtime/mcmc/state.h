#pragma once
#include <cmath>
#include <limits>

#include "runtime/mcmc/vector.h"

namespace ppc::mcmc {

/// An unconstrained point, with the log density and its gradient there.
struct Position {
  explicit Position(std::size_t dimension) : point(dimension), gradient(dimension) {}

  [[nodiscard]] bool is_finite() const {
    return std::isfinite(log_density) &&
           std::ranges::all_of(gradient, [](double g) { return std::isfinite(g); });
  }

  Vector point;
  Vector gradient;
  double log_density = 0;
};

/// A phase-space point. With inverse metric A Aᵀ, the momentum is stored whitened, as Aᵀ p: it is then
/// standard normal, and energies and U-turn tests are plain dot products for any metric.
struct State {
  explicit State(std::size_t dimension) : position(dimension), momentum(dimension) {}

  /// Returns the Hamiltonian, or plus infinity if it is not finite.
  [[nodiscard]] double energy() const {
    const double total = kinetic_energy - position.log_density;
    return std::isfinite(total) ? total : std::numeric_limits<double>::infinity();
  }

  Position position;
  Vector momentum;
  Vector force;  ///< Aᵀ times the gradient. A diagonal metric neither allocates nor uses it.
  double kinetic_energy = 0;
};

}  // namespace ppc::mcmc

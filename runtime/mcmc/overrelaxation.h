#pragma once
#include <cstddef>

#include "ppc/random.h"

namespace ppc::mcmc {

/// Returns a kinetic energy that is approximately the reflection of `kinetic_energy` about its mode. The move
/// preserves the distribution of the kinetic energy of a standard normal momentum in `dimension` coordinates.
///
/// Hierarchical scales and tails mix only as fast as the total energy does. Compared with an independent
/// momentum, this doubles the variance of the energy's increments, and needs no gradient.
[[nodiscard]] double overrelax_kinetic_energy(double kinetic_energy, std::size_t dimension, Rng& rng);

}  // namespace ppc::mcmc

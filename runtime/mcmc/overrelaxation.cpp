#include "runtime/mcmc/overrelaxation.h"

#include <boost/random/normal_distribution.hpp>
#include <cmath>

#include "runtime/mcmc/streams.h"

namespace ppc::mcmc {

// The kinetic energy has a gamma distribution, so its cube root is nearly normal. The proposal is reversible
// for the normal with the same mode and curvature, and a Metropolis test corrects the difference.
double overrelax_kinetic_energy(double kinetic_energy, std::size_t dimension, Rng& rng) {
  constexpr double kCorrelation = -0.95;
  const double power = 1.5 * static_cast<double>(dimension) - 1;
  const double mode = std::cbrt(power / 3);
  const double sd = mode / std::sqrt(3 * power);
  const auto log_excess = [&](double root) {
    const double z = (root - mode) / sd;
    return power * std::log(root) - root * root * root + 0.5 * z * z;
  };
  const double root = std::cbrt(kinetic_energy);
  const double noise = boost::random::normal_distribution<double>()(rng);
  const double proposal =
      mode + kCorrelation * (root - mode) + std::sqrt(1 - kCorrelation * kCorrelation) * sd * noise;
  const bool accepted = proposal > 0 && uniform(rng) < std::exp(log_excess(proposal) - log_excess(root));
  return accepted ? proposal * proposal * proposal : kinetic_energy;
}

}  // namespace ppc::mcmc

#include "runtime/mcmc/static_hmc.h"

#include <bit>
#include <cmath>

#include "runtime/mcmc/streams.h"

namespace ppc::mcmc {

Trajectory StaticHmc::transition(Integrator& integrator, Rng& rng, Position& position, double step,
                                 int step_count, std::optional<double> last_kinetic_energy) {
  if (states_.empty()) states_.assign(2, State(position.point.size()));
  State& state = states_.front();
  integrator.sample_momentum(position, rng, state, last_kinetic_energy);
  const double start_energy = state.energy();
  Trajectory trajectory{.kinetic_energy = state.kinetic_energy};
  while (trajectory.steps < step_count) {
    const StepOutcome outcome = integrator.advance(state, states_.back(), step);
    std::swap(state, states_.back());
    trajectory.depth = std::bit_width(static_cast<unsigned>(++trajectory.steps));
    trajectory.was_refined |= outcome != StepOutcome::Plain;
    if (outcome == StepOutcome::Irreversible) return trajectory;
    trajectory.divergent =
        outcome == StepOutcome::Exhausted || state.energy() - start_energy > kDivergenceThreshold;
    if (trajectory.divergent) return trajectory;
  }
  const double error = state.energy() - start_energy;
  trajectory.acceptance = std::exp(std::min(-error, 0.0));
  trajectory.symmetric_acceptance = 2 / (1 + std::exp(std::abs(error)));
  trajectory.moved = uniform(rng) < trajectory.acceptance;
  if (!trajectory.moved) return trajectory;
  std::swap(position, state.position);
  trajectory.kinetic_energy = state.kinetic_energy;
  return trajectory;
}

}  // namespace ppc::mcmc

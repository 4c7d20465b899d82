#include "runtime/mcmc/integrator.h"

#include <algorithm>
#include <boost/random/normal_distribution.hpp>

#include "runtime/mcmc/overrelaxation.h"
#include "support/x86.h"

namespace ppc::mcmc {
namespace {

/// Uses the ziggurat method, independent of the standard library.
[[gnu::flatten]] void fill_normal(std::span<double> values, Rng& rng) {
  boost::random::normal_distribution<double> normal;
  for (double& x : values) x = normal(rng);
}

void set_squared_norm(Vector& vector, double squared_norm) {
  x86::with_host_lanes([&]<class Lanes> {
    const std::span blocks(vector.blocks<Lanes>(), vector.block_count());
    Lanes squares = {};
    for (const Lanes& block : blocks) squares += block * block;
    const double factor = std::sqrt(squared_norm / sum_lanes(squares));
    for (Lanes& block : blocks) block = factor * block;
  });
}

}  // namespace

Integrator::Integrator(Density& density, const std::atomic<bool>* cancel)
    : Objective(density, cancel), metric(density.dimension()) {}

void Integrator::sample_momentum(const Position& position, Rng& rng, State& state,
                                 std::optional<double> last_kinetic_energy) {
  state.position = position;
  state.momentum.clear_padding();
  fill_normal(state.momentum, rng);
  if (last_kinetic_energy) {
    const double squared_norm =
        2 * overrelax_kinetic_energy(*last_kinetic_energy, state.momentum.size(), rng);
    set_squared_norm(state.momentum, squared_norm);
  }
  metric.kick(state, 0);
}

void Integrator::leapfrog(const State& from, State& to, double step) {
  if (is_harmonic && step != harmonic_.step) harmonic_ = {step, 2 * std::tan(step / 2), std::sin(step)};
  const double kick = is_harmonic ? harmonic_.kick : step;
  metric.kick_and_drift(from, to, kick, is_harmonic ? harmonic_.drift : step);
  evaluate(to.position);
  metric.kick(to, kick);
}

bool Integrator::try_substeps(const State& from, State& to, double step, int halvings) {
  const int parts = 1 << halvings;
  double lowest = from.energy();
  double highest = lowest;
  for (int i = 0; i < parts; ++i) {
    leapfrog(i == 0 ? from : to, to, step / parts);
    lowest = std::min(lowest, to.energy());
    highest = std::max(highest, to.energy());
    if (highest - lowest > refinement.tolerance) return false;
  }
  return true;
}

StepOutcome Integrator::advance(const State& from, State& to, double step) {
  if (refinement.max_halvings == 0) {
    leapfrog(from, to, step);
    return StepOutcome::Plain;
  }
  int halvings = 0;
  while (!try_substeps(from, to, step, halvings)) {
    if (++halvings > refinement.max_halvings) return StepOutcome::Exhausted;
  }
  if (halvings == 0) return StepOutcome::Plain;
  if (!reversed_) reversed_.emplace(to.momentum.size());
  while (--halvings >= 0) {
    if (try_substeps(to, *reversed_, -step, halvings)) return StepOutcome::Irreversible;
  }
  return StepOutcome::Refined;
}

}  // namespace ppc::mcmc

#include "runtime/mcmc/nuts.h"

#include <doctest/doctest.h>

#include <boost/math/special_functions/gamma.hpp>
#include <optional>
#include <random>

#include "runtime/mcmc/overrelaxation.h"
#include "runtime/mcmc/rescaling.h"
#include "runtime/mcmc/static_hmc.h"
#include "tests/inference/reference_nuts.h"
#include "tests/inference/targets.h"
#include "tests/support/uniformity.h"

namespace ppc::mcmc {
namespace {

using test::compute_ks_statistic;

TEST_CASE("the iterative tree is the recursive one") {
  targets::Target target = targets::funnel(10, 2);
  Integrator integrator(target, nullptr);
  Nuts nuts(10);
  Position position(10);
  integrator.evaluate(position);
  std::array<int, 7> depths{};
  int divergences = 0;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    integrator.refinement = {.max_halvings = seed % 2 == 0 ? 0 : 2, .tolerance = 0.5};
    const double step = 0.05 * std::pow(2, seed / 2 % 6);
    Rng rng(seed, 0);
    Rng same_rng = rng;
    Position copy = position;
    const Trajectory expected =
        ReferenceNuts(integrator, same_rng, InjectedBug::None).transition(copy, step, 6);
    const Trajectory actual = nuts.transition(integrator, rng, position, step, 6);
    REQUIRE(actual.steps == expected.steps);
    REQUIRE(actual.depth == expected.depth);
    REQUIRE(actual.divergent == expected.divergent);
    REQUIRE(actual.acceptance == doctest::Approx(expected.acceptance));
    // The draw was moved between slots, and must still be one state.
    copy = position;
    integrator.evaluate(copy);
    REQUIRE(copy.log_density == position.log_density);
    REQUIRE(std::ranges::equal(copy.gradient, position.gradient));
    ++depths[actual.depth];
    divergences += actual.divergent ? 1 : 0;
  }
  CHECK(std::ranges::min(depths) > 0);
  CHECK(divergences > 0);
}

/// A transition kernel with fixed tuning, on a two-dimensional funnel.
struct Experiment {
  double step = 0.7;
  int max_depth = 5;
  Metric metric{2};
  Refinement refinement;
  bool half_rejected = false;
  bool overrelaxed = false;
  bool is_harmonic = false;
  int static_step_count = 0;  ///< If positive, static trajectories replace NUTS.
};

/// Applies a few transitions to independent exact draws, and returns the distance of the results from the
/// exact distribution. With a `bug`, the reference implementation makes the transitions.
double measure_invariance_error(const Experiment& experiment, int replicates,
                                std::optional<InjectedBug> bug = std::nullopt) {
  constexpr double kSpread = 1.5;
  targets::Target target = targets::funnel(2, kSpread);
  if (experiment.half_rejected) target = targets::positive_half(target);
  Integrator integrator(target, nullptr);
  integrator.metric = experiment.metric;
  integrator.refinement = experiment.refinement;
  integrator.is_harmonic = experiment.is_harmonic;
  Nuts nuts(2);
  StaticHmc hmc;
  Rng rng(7, 0);
  std::normal_distribution<double> normal;
  Position position(2);
  std::array<std::vector<double>, 3> uniforms;
  int moved = 0;
  for (int i = 0; i < replicates; ++i) {
    const double start = kSpread * (experiment.half_rejected ? std::abs(normal(rng)) : normal(rng));
    position.point[0] = start;
    position.point[1] = std::exp(start / 2) * normal(rng);
    integrator.evaluate(position);
    std::optional<double> kinetic_energy;
    for (int t = 0; t < 4; ++t) {
      if (bug) {
        ReferenceNuts(integrator, rng, *bug).transition(position, experiment.step, experiment.max_depth);
      } else {
        const Trajectory trajectory = experiment.static_step_count > 0
                                          ? hmc.transition(integrator, rng, position, experiment.step,
                                                           experiment.static_step_count, kinetic_energy)
                                          : nuts.transition(integrator, rng, position, experiment.step,
                                                            experiment.max_depth, kinetic_energy);
        if (experiment.overrelaxed) kinetic_energy = trajectory.kinetic_energy;
      }
    }
    moved += position.point[0] != start ? 1 : 0;
    const double v = position.point[0] / kSpread;
    const double z = position.point[1] * std::exp(-position.point[0] / 2);
    uniforms[0].push_back(experiment.half_rejected ? 2 * targets::normal_cdf(v) - 1 : targets::normal_cdf(v));
    uniforms[1].push_back(2 * targets::normal_cdf(std::abs(z)) - 1);
    uniforms[2].push_back(std::exp(-(v * v + z * z) / 2));
  }
  REQUIRE(moved > replicates / 2);
  return std::max({compute_ks_statistic(uniforms[0]), compute_ks_statistic(uniforms[1]),
                   compute_ks_statistic(uniforms[2])});
}

constexpr double kCriticalValue = 2.2;  // Exceeded with probability 0.0001.
const Experiment kRefined{.step = 2, .max_depth = 2, .refinement = {.max_halvings = 3, .tolerance = 0.3}};

TEST_CASE("a transition leaves the target invariant") {
  constexpr int kReplicates = 50000;
  const std::vector<double> scale{1.5, 0.7};
  const std::vector<Direction> directions{{{0.6, 0.8}, 3}};
  CHECK(measure_invariance_error({}, kReplicates) < kCriticalValue);
  CHECK(measure_invariance_error({.step = 1.5}, kReplicates) < kCriticalValue);
  for (const int depth : {1, 2, 3})
    CHECK(measure_invariance_error({.max_depth = depth}, kReplicates) < kCriticalValue);
  CHECK(measure_invariance_error({.metric = Metric(scale, {})}, kReplicates) < kCriticalValue);
  CHECK(measure_invariance_error({.step = 0.5, .metric = Metric(scale, directions)}, kReplicates) <
        kCriticalValue);
  CHECK(measure_invariance_error({.half_rejected = true}, kReplicates) < kCriticalValue);
  CHECK(measure_invariance_error(kRefined, kReplicates) < kCriticalValue);
  CHECK(measure_invariance_error({.refinement = kRefined.refinement, .half_rejected = true}, kReplicates) <
        kCriticalValue);
  CHECK(measure_invariance_error({.step = 1.2, .refinement = kRefined.refinement, .is_harmonic = true},
                                 kReplicates) < kCriticalValue);
  CHECK(measure_invariance_error({.step = 1.5, .overrelaxed = true}, kReplicates) < kCriticalValue);
  CHECK(measure_invariance_error({.refinement = kRefined.refinement, .overrelaxed = true}, kReplicates) <
        kCriticalValue);
}

TEST_CASE("a static trajectory leaves the target invariant") {
  constexpr int kReplicates = 50000;
  CHECK(measure_invariance_error({.static_step_count = 3}, kReplicates) < kCriticalValue);
  CHECK(measure_invariance_error({.half_rejected = true, .static_step_count = 2}, kReplicates) <
        kCriticalValue);
  CHECK(measure_invariance_error({.refinement = kRefined.refinement,
                                  .overrelaxed = true,
                                  .is_harmonic = true,
                                  .static_step_count = 2},
                                 kReplicates) < kCriticalValue);
}

TEST_CASE("overrelaxation preserves the distribution of the kinetic energy, and reflects it") {
  Rng rng(3, 0);
  for (const std::size_t dimension : {1, 2, 7, 300}) {
    const double shape = 0.5 * static_cast<double>(dimension);
    std::gamma_distribution<double> gamma(shape);
    std::vector<double> uniforms(50000);
    double correlation = 0;
    for (double& u : uniforms) {
      const double before = gamma(rng);
      u = boost::math::gamma_p(shape, overrelax_kinetic_energy(before, dimension, rng));
      correlation += 12 * (u - 0.5) * (boost::math::gamma_p(shape, before) - 0.5) / 50000;
    }
    CHECK(compute_ks_statistic(uniforms) < kCriticalValue);
    CHECK(correlation < (dimension == 1 ? -0.25 : -0.5));
  }
}

TEST_CASE("rescaling leaves the target invariant, whether or not the group is a true one") {
  constexpr double kSpread = 1.5;
  targets::Target target = targets::funnel(5, kSpread);
  Objective objective(target, nullptr);
  Rng rng(4, 0);
  std::normal_distribution<double> normal;
  Position position(5);
  Position proposal(5);
  for (const Group& group :
       {Group{0, 0.5, true, {1, 2, 3, 4}}, Group{4, -1, true, {0, 1, 2}}, Group{0, -1, false, {1, 2, 3}}}) {
    std::array<std::vector<double>, 2> uniforms;
    double acceptance_sum = 0;
    for (int i = 0; i < 20000; ++i) {
      position.point[0] = kSpread * normal(rng);
      for (int j = 1; j < 5; ++j) position.point[j] = std::exp(position.point[0] / 2) * normal(rng);
      objective.evaluate(position);
      for (int t = 0; t < 4; ++t) acceptance_sum += rescale_group(group, objective, rng, position, proposal);
      uniforms[0].push_back(targets::normal_cdf(position.point[0] / kSpread));
      uniforms[1].push_back(targets::normal_cdf(position.point[1] * std::exp(-position.point[0] / 2)));
    }
    CHECK(acceptance_sum > 10000);
    for (const std::vector<double>& values : uniforms) CHECK(compute_ks_statistic(values) < kCriticalValue);
  }
}

TEST_CASE("the test of invariance catches injected bugs") {
  constexpr int kReplicates = 10000;
  CHECK(measure_invariance_error(kRefined, kReplicates, InjectedBug::None) < kCriticalValue);
  CHECK(measure_invariance_error({}, kReplicates, InjectedBug::BiasedChoiceInSubtree) > kCriticalValue);
  CHECK(measure_invariance_error({}, kReplicates, InjectedBug::KeptInvalidSubtree) > kCriticalValue);
  CHECK(measure_invariance_error(kRefined, kReplicates, InjectedBug::SkippedReverseCheck) > kCriticalValue);
}

}  // namespace
}  // namespace ppc::mcmc

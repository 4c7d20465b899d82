#include "runtime/mcmc/integrator.h"

#include <doctest/doctest.h>

#include <numbers>

#include "tests/inference/targets.h"

namespace ppc::mcmc {
namespace {

State sample_momentum(Integrator& integrator, std::size_t dimension, double coordinate,
                      std::uint64_t seed = 1) {
  Position position(dimension);
  std::ranges::fill(position.point, coordinate);
  integrator.evaluate(position);
  State state(dimension);
  Rng rng(seed, 0);
  integrator.sample_momentum(position, rng, state);
  return state;
}

TEST_CASE("leapfrog steps are reversible") {
  targets::Target target = targets::funnel(11, 1);
  Integrator integrator(target, nullptr);
  const State start = sample_momentum(integrator, 11, 0.3);
  State state = start;
  for (int i = 0; i < 10; ++i) integrator.leapfrog(state, 0.1);
  CHECK(std::abs(state.position.point[1] - 0.3) > 0.01);
  for (int i = 0; i < 10; ++i) integrator.leapfrog(state, -0.1);
  for (std::size_t i = 0; i < 11; ++i) {
    CHECK(state.position.point[i] == doctest::Approx(0.3).epsilon(1e-12));
    CHECK(state.momentum[i] == doctest::Approx(start.momentum[i]).epsilon(1e-12));
  }
}

TEST_CASE("the energy error falls as the square of the step") {
  targets::Target target = targets::funnel(3, 1);
  Integrator integrator(target, nullptr);
  const auto error = [&](int steps) {
    State state = sample_momentum(integrator, 3, 0.3);
    const double start = state.energy();
    for (int i = 0; i < steps; ++i) integrator.leapfrog(state, 1.0 / steps);
    return state.energy() - start;
  };
  CHECK(error(100) / error(200) == doctest::Approx(4).epsilon(0.01));
}

TEST_CASE("harmonic steps are exact on a standard normal") {
  targets::Target target = targets::funnel(1, 1);
  Integrator integrator(target, nullptr);
  integrator.is_harmonic = true;
  const State start = sample_momentum(integrator, 1, 0.3);
  State state = start;
  for (int i = 0; i < 2; ++i) integrator.leapfrog(state, 1.1);
  CHECK(state.position.point[0] ==
        doctest::Approx(0.3 * std::cos(2.2) + start.momentum[0] * std::sin(2.2)).epsilon(1e-12));
  CHECK(state.energy() == doctest::Approx(start.energy()).epsilon(1e-12));
}

TEST_CASE("a metric acts as the identity does on the whitened target") {
  // The dense form, then groups of axes with each remainder.
  for (const auto& [d, rank] : {std::pair{4UZ, 2}, {38, 1}, {38, 2}, {38, 7}, {38, 12}}) {
    std::vector<double> scale(d);
    for (std::size_t i = 0; i < d; ++i) scale[i] = 0.5 + 0.02 * static_cast<double>(i);
    std::vector<Direction> directions;
    for (int k = 1; k <= rank; ++k) {  // The basis of the discrete cosine transform is orthonormal.
      directions.push_back({std::vector<double>(d), k % 2 == 0 ? 0.04 * k : 9.0 / k});
      const auto size = static_cast<double>(d);
      for (std::size_t i = 0; i < d; ++i)
        directions.back().axis[i] =
            std::sqrt(2 / size) * std::cos(std::numbers::pi * k * (static_cast<double>(i) + 0.5) / size);
    }
    const auto a = [&](std::size_t i, std::size_t j) {
      double sum = i == j ? 1 : 0;
      for (const Direction& u : directions) sum += (std::sqrt(u.variance) - 1) * u.axis[i] * u.axis[j];
      return scale[i] * sum;
    };
    const auto times = [&](const double* v, bool transposed) {
      std::vector<double> product(d);
      for (std::size_t k = 0; k < d * d; ++k)
        product[k / d] += (transposed ? a(k % d, k / d) : a(k / d, k % d)) * v[k % d];
      return product;
    };
    targets::Target target = targets::funnel(d, 1);
    targets::Target whitened(d, [&](const double* y, double* h) {
      const double value = target.log_density_gradient(times(y, false), {h, d});
      std::ranges::copy(times(h, true), h);
      return value;
    });
    Integrator with_metric(target, nullptr);
    with_metric.metric = Metric(scale, directions);
    Integrator plain(whitened, nullptr);
    State x = sample_momentum(with_metric, d, 0);
    State y = sample_momentum(plain, d, 0);
    for (int i = 0; i < 5; ++i) {
      with_metric.leapfrog(x, 0.05);
      plain.leapfrog(y, 0.05);
    }
    CHECK(x.energy() == doctest::Approx(y.energy()).epsilon(1e-12));
    const std::vector<double> mapped = times(y.position.point.begin(), false);
    for (std::size_t i = 0; i < d; ++i)
      CHECK(x.position.point[i] == doctest::Approx(mapped[i]).epsilon(1e-12));
    double variance = 0;
    for (std::size_t j = 0; j < d; ++j) variance += a(1, j) * a(1, j);
    CHECK(with_metric.metric.diagonal()[1] == doctest::Approx(variance));
  }
}

TEST_CASE("an accepted refined step is reversible") {
  targets::Target target = targets::funnel(3, 3);
  Integrator integrator(target, nullptr);
  integrator.refinement = {.max_halvings = 6, .tolerance = 0.2};
  int refined = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    State state = sample_momentum(integrator, 3, -1, seed);
    integrator.take_gradient_count();
    const StepOutcome outcome = integrator.advance(State(state), state, 1);
    if (outcome == StepOutcome::Irreversible || outcome == StepOutcome::Exhausted) continue;
    refined += integrator.take_gradient_count() > 1 ? 1 : 0;
    REQUIRE(integrator.advance(State(state), state, -1) == outcome);
    CHECK(state.position.point[2] == doctest::Approx(-1).epsilon(1e-9));
  }
  CHECK(refined > 20);
}

}  // namespace
}  // namespace ppc::mcmc

#include "ppc/approximate.h"

#include <doctest/doctest.h>

#include <numbers>
#include <set>

#include "tests/inference/targets.h"

namespace ppc {
namespace {

using targets::Target;

double mean(const Approximation& approximation, const std::function<double(const std::vector<double>&)>& f) {
  double sum = 0;
  for (const ApproximateDraw& draw : approximation.draws) sum += f(draw.point);
  return sum / static_cast<double>(approximation.draws.size());
}

/// For a centred Gaussian the gradient is the Hessian times the point.
Approximation laplace_at_zero(Target target, int draws) {
  const auto hessian = [&](auto direction, auto product) { target.log_density_gradient(direction, product); };
  return laplace(target, std::vector<double>(target.dimension()), hessian, draws, {});
}

Approximation run_pathfinder_on(const Target& target, const PathfinderOptions& options) {
  std::vector densities(options.paths, target);
  return pathfinder([&](int path) -> Density& { return densities[path]; }, options);
}

Target rosenbrock() {
  return {2, [](const double* x, double* g) {
            const double off = x[1] - x[0] * x[0];
            g[0] = 2 * (1 - x[0]) + 400 * x[0] * off;
            g[1] = -200 * off;
            return -(1 - x[0]) * (1 - x[0]) - 100 * off * off;
          }};
}

TEST_CASE("every optimizer finds the maximum of the Rosenbrock density") {
  Target valley = rosenbrock();
  for (const Optimizer optimizer : {Optimizer::Lbfgs, Optimizer::Bfgs, Optimizer::Newton}) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      const Mode mode = optimize(valley, {.seed = seed, .optimizer = optimizer});
      CHECK(mode.converged);
      CHECK(mode.iterations < 100);
      CHECK(mode.point[0] == doctest::Approx(1).epsilon(1e-8));
    }
  }
  CHECK(optimize(valley, {.max_iterations = 3}).termination_reason == TerminationReason::MaxIterations);
}

TEST_CASE("each tolerance ends a search by itself") {
  Target valley = rosenbrock();
  const int thorough = optimize(valley, {}).iterations;
  for (const auto& [tolerances, termination_reason] :
       {std::pair(Tolerances{1e-4, 0, 0, 0, 0}, TerminationReason::ObjectiveTolerance),
        {{0, 1e11, 0, 0, 0}, TerminationReason::RelativeObjectiveTolerance},
        {{0, 0, 1e-2, 0, 0}, TerminationReason::GradientTolerance},
        {{0, 0, 0, 1e11, 0}, TerminationReason::RelativeGradientTolerance},
        {{0, 0, 0, 0, 1e-2}, TerminationReason::StepTolerance}}) {
    const Mode mode = optimize(valley, {.tolerances = tolerances});
    CHECK(mode.termination_reason == termination_reason);
    CHECK(mode.iterations < thorough);
  }
}

TEST_CASE("a search reports its start and every step, of which the first is as asked") {
  Target bowl(1, [](const double* x, double* g) {
    g[0] = 4 - x[0];
    return -0.5 * g[0] * g[0];
  });
  std::vector<double> iterates;
  const Mode mode = optimize(bowl, {.init_radius = 0, .first_step = 0.75, .on_iterate = [&](auto& at) {
                                      iterates.push_back(at.point[0]);
                                    }});
  REQUIRE(iterates.size() == mode.iterations + 1);
  CHECK(iterates[0] == 0);
  CHECK(iterates[1] == 3);
  CHECK(iterates.back() == doctest::Approx(4));
}

TEST_CASE("Pathfinder can give the draws of its paths, with or without importance ratios") {
  PathfinderOptions options;
  options.path_draws = 7;
  CHECK(run_pathfinder_on(rosenbrock(), options).draws.size() == 1000);
  options.resample = false;
  const Approximation evaluated = run_pathfinder_on(rosenbrock(), options);
  options.evaluate_draws = false;
  const Approximation unevaluated = run_pathfinder_on(rosenbrock(), options);
  REQUIRE(unevaluated.draws.size() == 28);
  CHECK(unevaluated.draws[7].path == 1);
  CHECK(unevaluated.draws[7].point == evaluated.draws[7].point);
  CHECK(std::isnan(unevaluated.draws[7].log_density));
  CHECK(std::isfinite(evaluated.draws[7].log_density));
}

TEST_CASE("optimize handles scales from a thousandth to a billion") {
  Target target(2, [](const double* x, double* g) {
    const std::array z{x[0] / 1e-3 - 3, x[1] / 1e9 - 3};
    g[0] = -z[0] / 1e-3;
    g[1] = -z[1] / 1e9;
    return 100 - 0.5 * (z[0] * z[0] + z[1] * z[1]);
  });
  const Mode mode = optimize(target, {});
  CHECK(mode.converged);
  CHECK(mode.point[1] == doctest::Approx(3e9).epsilon(1e-6));
}

TEST_CASE("optimize converges from a start with a huge gradient") {
  Target cliff(2, [](const double* x, double* g) {
    const double wall = std::exp(200 * (x[0] - 1.1));
    g[0] = -x[0] - 200 * wall;
    g[1] = 5 - x[1];
    return -0.5 * (x[0] * x[0] + g[1] * g[1]) - wall;
  });
  const auto on_start = [](int, std::span<double> point) {
    point[0] = 2;
    return std::nullopt;
  };
  CHECK(optimize(cliff, {.on_start = on_start}).point[1] == doctest::Approx(5));
}

TEST_CASE("optimize does not claim a mode where the density has none") {
  Target slope(1, [](const double* x, double* g) { return (g[0] = 1) * x[0]; });
  CHECK(!optimize(slope, {}).converged);
}

TEST_CASE("optimize does not take the neck of a funnel for a mode") {
  // Eight effects around a mean, and then their log scale. The density is unbounded as the scale tends to 0.
  Target hierarchy(10, [](const double* x, double* g) {
    const double precision = std::exp(-2 * x[9]);
    double log_density = -8 * x[9];
    g[8] = 0;
    g[9] = -8;
    for (int i = 0; i < 8; ++i) {
      const double off = x[i] - x[8];
      const double miss = 1 + 0.1 * i - x[i];
      log_density -= 0.5 * (precision * off * off + miss * miss);
      g[i] = miss - precision * off;
      g[8] += precision * off;
      g[9] += precision * off * off;
    }
    return log_density;
  });
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    CHECK(!optimize(hierarchy, {.seed = seed, .max_iterations = 1000}).converged);
    CHECK(!optimize(hierarchy, {.seed = seed, .max_iterations = 1000, .tolerances = Tolerances{}}).converged);
  }
}

TEST_CASE("the Laplace approximation of a Gaussian is that Gaussian") {
  const Approximation result = laplace_at_zero(targets::gaussian(2, 0.8, 10), 20000);
  CHECK(result.pareto_k == 0);
  CHECK(mean(result, [](auto& x) { return x[0] * x[1]; }) == doctest::Approx(8).epsilon(0.04));
  const double log_normalizer = std::log(2 * std::numbers::pi * 10 * 0.6);
  CHECK(result.draws[0].log_density - result.draws[0].log_approximation == doctest::Approx(log_normalizer));

  const Target ridge(
      2, [](const double* x, double* g) { return 0.5 * (g[0] = g[1] = -x[0] - x[1]) * (x[0] + x[1]); });
  CHECK_THROWS_WITH_AS(laplace_at_zero(ridge, 10), doctest::Contains("not negative definite"), Error);
}

TEST_CASE("Pathfinder recovers a correlated Gaussian, whatever the threads") {
  const Target target = targets::gaussian(4, 0.7, 3);
  const Approximation result = run_pathfinder_on(target, {{.seed = 1}, 4, 5000, 1});
  CHECK(result.pareto_k < 0.7);
  CHECK(std::abs(mean(result, [](auto& x) { return x[0]; })) < 0.08);
  CHECK(mean(result, [](auto& x) { return x[3] * x[3]; }) == doctest::Approx(729).epsilon(0.1));
  CHECK(mean(result, [](auto& x) { return x[0] * x[1]; }) == doctest::Approx(2.1).epsilon(0.1));
  CHECK(run_pathfinder_on(target, {{.seed = 1}, 4, 5000, 3}).draws.back().point == result.draws.back().point);
}

TEST_CASE("Pathfinder reports a poor fit, and can still give distinct starts") {
  const Approximation result = run_pathfinder_on(targets::funnel(40, 3), {{.seed = 1}, 4, 50, 1, true});
  CHECK(result.pareto_k > 0.7);
  std::set<double> seen;
  for (const ApproximateDraw& draw : result.draws) seen.insert(draw.point[0]);
  CHECK(seen.size() == 50);
}

}  // namespace
}  // namespace ppc

#include "runtime/mcmc/fisher_metric.h"

#include <doctest/doctest.h>

#include <numeric>
#include <random>

#include "ppc/random.h"
#include "tests/inference/targets.h"

namespace ppc::mcmc {
namespace {

/// Fits a metric to points that `make` derives from standard normal ones.
Metric fit(targets::Target target, int count, const std::function<void(Vector&)>& make) {
  Rng rng(3, 0);
  std::normal_distribution<double> normal;
  std::vector<Position> draws(count, Position(target.dimension()));
  Window window;
  for (Position& draw : draws) {
    for (double& x : draw.point) x = normal(rng);
    make(draw.point);
    draw.log_density = target.log_density_gradient(draw.point, draw.gradient);
    window.push_back(&draw);
  }
  return fit_fisher_metric({&window, 1}, Metric(target.dimension()));
}

TEST_CASE("the Fisher metric recovers a correlated Gaussian from points that are not its draws") {
  const Metric metric =
      fit(targets::gaussian(2, 0.99, 1000), 2000, [](Vector& x) { x[1] = 1000 * (x[0] + 0.5 * x[1]) + 70; });
  CHECK(metric.rank() == 2);
  CHECK(metric.diagonal()[0] == doctest::Approx(1).epsilon(0.005));
  CHECK(metric.diagonal()[1] == doctest::Approx(1e6).epsilon(0.005));
}

TEST_CASE("the Fisher metric does not take noise for correlation") {
  // Independent coordinates, each the log of an exponential variable, with fewer draws than dimensions.
  constexpr std::size_t kDimension = 200;
  const targets::Target skewed(kDimension, [](const double* x, double* g) {
    for (std::size_t i = 0; i < kDimension; ++i) g[i] = 1 - std::exp(x[i]);
    return 0;
  });
  const Metric metric = fit(skewed, 150, [](Vector& point) {
    for (double& x : point) x = std::log(-std::log(targets::normal_cdf(x)));
  });
  CHECK(metric.rank() == 0);
}

TEST_CASE("the Fisher metric finds one stiff direction among many dimensions") {
  constexpr std::size_t kDimension =
      300;  // The sd of the mean of the coordinates is reduced by a factor of 10.
  const auto mean = [](const double* x) { return std::accumulate(x, x + kDimension, 0.0) / kDimension; };
  const targets::Target stiff(kDimension, [&](const double* x, double* g) {
    const double pull = 99 * mean(x);
    for (std::size_t i = 0; i < kDimension; ++i) g[i] = -x[i] - pull;
    return 0;
  });
  const Metric metric = fit(stiff, 240, [&](Vector& point) {
    const double shift = 0.9 * mean(point.begin());
    for (double& x : point) x -= shift;
  });
  CHECK(metric.rank() == 1);
}

TEST_CASE("a coordinate with a constant gradient is scaled by its variance") {
  const targets::Target flat(1, [](const double*, double* g) { return g[0] = 0; });
  CHECK(fit(flat, 2000, [](Vector& x) { x[0] *= 5; }).diagonal()[0] == doctest::Approx(25).epsilon(0.1));
}

}  // namespace
}  // namespace ppc::mcmc

#include <doctest/doctest.h>

#include <random>

#include "runtime/mcmc/autocorrelation.h"
#include "runtime/mcmc/exchange_move.h"
#include "runtime/mcmc/independence_move.h"
#include "tests/inference/targets.h"
#include "tests/support/uniformity.h"

namespace ppc::mcmc {
namespace {

/// Independent normals that differ in mean and standard deviation, so that no swap is a symmetry.
struct UnequalNormals {
  static constexpr std::size_t kSize = 6;

  static double get_mean(std::size_t i) { return 0.4 * static_cast<double>(i) - 1; }
  static double get_sd(std::size_t i) { return 0.8 + 0.15 * static_cast<double>(i); }

  Position draw_position() {
    Position position(kSize);
    for (std::size_t i = 0; i < kSize; ++i) position.point[i] = get_mean(i) + get_sd(i) * normal(rng);
    objective.evaluate(position);
    return position;
  }

  /// Applies `move` to exact draws, and returns the largest Kolmogorov-Smirnov statistic of any coordinate.
  double measure_invariance_error(const auto& move) {
    constexpr int kReplicateCount = 20000;
    std::array<std::vector<double>, kSize> uniforms;
    Position proposal(kSize);
    int moved_count = 0;
    for (int k = 0; k < kReplicateCount; ++k) {
      Position position = draw_position();
      const double start = position.log_density;
      for (int repeat = 0; repeat < 3; ++repeat) move.apply(objective, rng, position, proposal);
      moved_count += position.log_density != start ? 1 : 0;
      for (std::size_t i = 0; i < kSize; ++i)
        uniforms[i].push_back(targets::normal_cdf((position.point[i] - get_mean(i)) / get_sd(i)));
    }
    REQUIRE(moved_count > kReplicateCount / 4);
    double error = 0;
    for (const std::vector<double>& values : uniforms)
      error = std::max(error, test::compute_ks_statistic(values));
    return error;
  }

  targets::Target target{kSize, [](const double* x, double* gradient) {
                           double sum = 0;
                           for (std::size_t i = 0; i < kSize; ++i) {
                             const double z = (x[i] - get_mean(i)) / get_sd(i);
                             sum -= 0.5 * z * z;
                             gradient[i] = -z / get_sd(i);
                           }
                           return sum;
                         }};
  Objective objective{target, nullptr};
  Rng rng{1, 0};
  std::normal_distribution<double> normal;
};

constexpr double kMaxMoveStatistic = 2.2;  // Exceeded with probability 0.0001.

TEST_CASE_FIXTURE(UnequalNormals, "an independence move leaves the target invariant, however poor its fit") {
  const IndependenceMove move{.coordinates = {4, 1}, .mean = {0, 0.2}, .factor = {1.5, 0.6, 0, 0.7}};
  CHECK(measure_invariance_error(move) < kMaxMoveStatistic);
}

TEST_CASE_FIXTURE(UnequalNormals,
                  "an exchange move leaves the target invariant, whatever its signs and weights") {
  const ExchangeMove move{{{{0, 1}, 1, 1}, {{2, 3}, -1, 5}, {{4, 5}, 1, 2}}};
  CHECK(measure_invariance_error(move) < kMaxMoveStatistic);
}

TEST_CASE("an independence move is found only for coordinates that are nearly independent of the rest") {
  constexpr std::size_t kSize = 400;
  for (const double spread : {0.0, 1.0}) {
    targets::Target target = spread > 0 ? targets::funnel(kSize, spread) : targets::gaussian(kSize);
    Objective objective(target, nullptr);
    Rng rng(1, 0);
    std::normal_distribution<double> normal;
    std::vector<Position> draws(100, Position(kSize));
    Window window;
    for (Position& draw : draws) {
      for (double& x : draw.point) x = normal(rng);
      for (std::size_t i = 1; i < kSize; ++i) draw.point[i] *= std::exp(spread * draw.point[0] / 2);
      objective.evaluate(draw);
      window.push_back(&draw);
    }
    CHECK(find_independence_move(window, {0}, objective, rng).coordinates.size() == (spread > 0 ? 0 : 1));
  }
}

TEST_CASE("the largest autocorrelation is that of the slowest coordinate") {
  Rng rng(1, 0);
  std::normal_distribution<double> normal;
  std::vector<Points> chains(4);
  for (Points& draws : chains) {
    double slow = normal(rng);
    for (int k = 0; k < 5000; ++k) {
      slow = 0.8 * slow + 0.6 * normal(rng);
      draws.push_back({normal(rng), slow});
    }
  }
  CHECK(std::abs(find_max_autocorrelation(chains) - 0.8) < 0.02);
  CHECK(find_max_autocorrelation({}) == 1);

  // A reflection has no positive autocorrelation, but never changes the magnitude.
  const std::vector<Points> reflections{{{1}, {-1}, {1}, {-1}}, {{3}, {-3}, {3}, {-3}}};
  CHECK(find_max_autocorrelation(reflections) == 0);
  CHECK(find_max_autocorrelation(fold_draws(reflections)) == 1);
}

}  // namespace
}  // namespace ppc::mcmc

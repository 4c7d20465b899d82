// The optimised gradient must agree with the unoptimised one, and with forward mode, on any program.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "ppc/error.h"
#include "ppc/model.h"
#include "ppc/random.h"
#include "tests/optimizer/random_program.h"

namespace ppc::test {
namespace {

struct Outcome {
  enum class Kind { Accepted, Rejected, Fatal };
  Kind kind = Kind::Accepted;
  std::vector<double> numbers;  ///< The gradient, then the log density.
};

Outcome evaluate(Evaluator& evaluator, const std::vector<double>& point) {
  Outcome outcome{.numbers = point};
  try {
    const double lp = evaluator.log_density_gradient(point, outcome.numbers);
    outcome.numbers.push_back(lp);
    if (!std::ranges::all_of(outcome.numbers, [](double x) { return std::isfinite(x); }))
      return {Outcome::Kind::Rejected};
  } catch (const Error&) {
    return {Outcome::Kind::Fatal};
  }
  return outcome;
}

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double scale = 1;
  double difference = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    scale = std::max(scale, std::abs(a[k]));
    difference =
        std::isnan(a[k]) != std::isnan(b[k]) ? INFINITY : std::max(difference, std::abs(a[k] - b[k]));
  }
  return difference / scale;
}

void compare_second_derivatives(Evaluator& unoptimized, Evaluator& optimized,
                                const std::vector<double>& point, double tolerance) {
  const std::vector<double> direction(point.rbegin(), point.rend());
  std::vector<double> expected(point.size());
  std::vector<double> actual(point.size());
  if (!unoptimized.hessian_product(point, direction, expected) ||
      !optimized.hessian_product(point, direction, actual))
    return;
  REQUIRE(largest_difference(expected, actual) < 100 * tolerance);
}

/// Returns the number of points at which values were compared.
int compare_levels(std::uint64_t seed) {
  const RandomProgram random = make_random_program(seed);
  INFO("seed ", seed, ", N = ", random.data.at("N").reals[0], "\n", random.source);
  const Program program = Program::from_source(random.source);
  const auto unoptimized = Model(program, random.data, {.optimize = false}).evaluator();
  Rng rng(seed, 1);
  const int vector_width = 1 << (rng() % 4);
  const int thread_count = 1 + static_cast<int>(rng() % 2);
  const bool compares_hessians = rng() % 12 == 0;
  const bool compares_forward_mode = rng() % 4 == 0;
  const bool optimizes_forward_mode = rng() % 2 == 0;
  INFO("vector width ", vector_width, ", ", thread_count, " threads");
  const auto optimized =
      Model(program, random.data, {.vector_width = vector_width}).evaluator({}, thread_count);
  // Adding a parameter to 1e9 rounds it to about seven digits, and collapsed rows round it otherwise.
  const double tolerance = random.source.contains("1e9 +") ? 1e-5 : 1e-9;

  int compared = 0;
  for (int trial = 0; trial < 3; ++trial) {
    std::vector<double> point(unoptimized->dimension());
    for (double& x : point) x = std::uniform_real_distribution(-1.0, 1.0)(rng);
    const Outcome expected = evaluate(*unoptimized, point);
    const Outcome actual = evaluate(*optimized, point);
    // Where a point has both faults, the optimised code may meet the rejection first.
    if (expected.kind == Outcome::Kind::Fatal && actual.kind == Outcome::Kind::Rejected) continue;
    REQUIRE(actual.kind == expected.kind);
    if (expected.kind != Outcome::Kind::Accepted) continue;

    std::vector<double> nearby = point;
    for (double& x : nearby) x *= 1 + std::uniform_real_distribution(-1e-13, 1e-13)(rng);
    const Outcome moved = evaluate(*unoptimized, nearby);
    if (moved.kind != expected.kind || largest_difference(expected.numbers, moved.numbers) > tolerance)
      continue;
    REQUIRE(largest_difference(expected.numbers, actual.numbers) < tolerance);
    ++compared;

    if (compares_hessians) compare_second_derivatives(*unoptimized, *optimized, point, tolerance);
    if (!compares_forward_mode) continue;
    std::vector<double> direction(point.size());
    direction[trial] = 1;
    std::vector<double> forward = expected.numbers;
    forward[trial] =
        (optimizes_forward_mode ? optimized : unoptimized)->directional_derivative(point, direction);
    REQUIRE(largest_difference(expected.numbers, forward) < tolerance);
  }
  return compared;
}

void compare_programs(std::uint64_t count) {
  const std::uint64_t first = doctest::getContextOptions()->rand_seed;
  std::uint64_t compared = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) compared += compare_levels(seed);
  CHECK(compared > 2 * count);
}

}  // namespace

TEST_CASE("random programs give the same answers with and without optimisation") { compare_programs(120); }

// ppc_tests --no-skip --test-case='a thousand*' --rand-seed=FIRST
TEST_CASE("a thousand random programs" * doctest::skip()) { compare_programs(1000); }

}  // namespace ppc::test

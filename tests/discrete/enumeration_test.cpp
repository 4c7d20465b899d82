// The marginal density, its gradient and the draws of the integers must agree with brute-force enumeration.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <boost/math/distributions/chi_squared.hpp>
#include <cmath>
#include <map>
#include <ranges>

#include "ppc/random.h"
#include "tests/discrete/random_discrete_program.h"
#include "tests/support/messages.h"
#include "tests/support/models.h"

namespace ppc::test {
namespace {

constexpr DensityTerms kAllTerms{.drop_constants = false};

struct EnumeratedMarginal {
  double log_density = -INFINITY;
  std::vector<double> gradient;
  std::map<std::vector<double>, double> probabilities;  ///< Of each possible state.
};

EnumeratedMarginal enumerate_states(Evaluator& joint, const RandomDiscreteProgram& program,
                                    const std::vector<double>& point) {
  EnumeratedMarginal marginal{.gradient = std::vector(point.size(), 0.0)};
  std::map<std::vector<double>, std::vector<double>> gradients;
  std::vector<double> state(std::from_range, std::views::keys(program.bounds));
  double largest = -INFINITY;
  for (std::size_t carry = 0; carry < state.size();) {
    std::vector<double> extended = point;
    extended.append_range(state);
    std::vector<double> gradient(extended.size());
    if (const double lp = joint.log_density_gradient(extended, gradient); lp > -INFINITY) {
      marginal.probabilities[state] = lp;
      gradients[state] = gradient;
      largest = std::max(largest, lp);
    }
    for (carry = 0; carry < state.size() && ++state[carry] > program.bounds[carry].second; ++carry)
      state[carry] = program.bounds[carry].first;
  }
  double total = 0;
  for (const auto& [possible, lp] : marginal.probabilities) total += std::exp(lp - largest);
  marginal.log_density = largest + std::log(total);
  for (auto& [possible, value] : marginal.probabilities) {
    value = std::exp(value - marginal.log_density);
    for (std::size_t k = 0; k < point.size() && value > 0; ++k)
      marginal.gradient[k] += value * gradients[possible][k];
  }
  return marginal;
}

std::vector<double> draw_point(Rng& rng, std::size_t dimension) {
  std::vector<double> point(dimension);
  for (double& x : point) x = std::uniform_real_distribution(-1.5, 1.5)(rng);
  return point;
}

/// Returns the number of points at which the density was positive.
int compare_with_enumeration(std::uint64_t seed) {
  const RandomDiscreteProgram program = make_random_discrete_program(seed);
  INFO("seed ", seed, "\n", program.source.substr(program.source.find("int<lower=low")), program.data);
  const auto joint = make_model(program.joint_source, program.data, {.optimize = false}).evaluator(kAllTerms);
  const std::array evaluators{make_model(program.source, program.data, {.optimize = false}).evaluator(),
                              make_model(program.source, program.data).evaluator()};
  Rng rng(seed, 1);
  int positive_count = 0;
  for (int repeat = 0; repeat < 2; ++repeat) {
    const std::vector<double> point = draw_point(rng, evaluators[0]->dimension());
    const EnumeratedMarginal expected = enumerate_states(*joint, program, point);
    positive_count += expected.probabilities.empty() ? 0 : 1;
    for (const auto& evaluator : evaluators) {
      std::vector<double> gradient(point.size());
      double actual = -INFINITY;
      const std::string error =
          catch_error_message([&] { actual = evaluator->log_density_gradient(point, gradient); });
      INFO("optimized ", evaluator == evaluators[1], " ", error);
      if (expected.probabilities.empty()) {
        CHECK(!(actual > -INFINITY));
        CHECK((error.empty() || error.contains("has probability zero")));
        continue;
      }
      REQUIRE(actual == doctest::Approx(expected.log_density).epsilon(1e-10));
      for (std::size_t k = 0; k < point.size(); ++k)
        REQUIRE(gradient[k] == doctest::Approx(expected.gradient[k]).epsilon(1e-7));
    }
  }
  return positive_count;
}

void compare_seeds_with_enumeration(int count) {
  const std::uint64_t first = doctest::getContextOptions()->rand_seed;
  int positive_count = 0;
  for (int k = 0; k < count; ++k) positive_count += compare_with_enumeration(first + k);
  CHECK(positive_count > 3 * count / 2);
}

/// Returns the p-value of Pearson's test, with the states of low probability pooled.
double test_frequencies(std::map<std::vector<double>, int> counts,
                        const std::map<std::vector<double>, double>& probabilities, int draw_count) {
  std::vector<std::pair<double, double>> cells(1);
  for (const auto& [state, probability] : probabilities) {
    if (cells.back().first >= 20) cells.emplace_back();
    cells.back().first += probability * draw_count;
    cells.back().second += counts[state];
    counts.erase(state);
  }
  CHECK_MESSAGE(counts.empty(), "an impossible state was drawn");
  cells.front().first += cells.size() > 1 ? cells.back().first : 0;
  cells.front().second += cells.size() > 1 ? cells.back().second : 0;
  cells.pop_back();
  double statistic = 0;
  for (const auto& [expected, actual] : cells) statistic += std::pow(actual - expected, 2) / expected;
  if (cells.size() < 2) return 1;
  return cdf(complement(boost::math::chi_squared(static_cast<double>(cells.size() - 1)), statistic));
}

}  // namespace

TEST_CASE("random programs with integer parameters agree with enumeration") {
  compare_seeds_with_enumeration(60);
}

// ppc_tests --no-skip --test-case='a thousand programs with integer*' --rand-seed=FIRST
TEST_CASE("a thousand programs with integer parameters" * doctest::skip()) {
  compare_seeds_with_enumeration(1000);
}

TEST_CASE("the integers are drawn from their joint conditional distribution") {
  constexpr int kDrawCount = 8000;
  int tested_count = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const RandomDiscreteProgram program = make_random_discrete_program(seed);
    INFO("seed ", seed);
    const Model model = make_model(program.source, program.data, {.optimize = seed % 2 == 0});
    Rng rng(seed, 2);
    const std::vector<double> point = draw_point(rng, model.dimension());
    const auto joint =
        make_model(program.joint_source, program.data, {.optimize = false}).evaluator(kAllTerms);
    const EnumeratedMarginal expected = enumerate_states(*joint, program, point);
    if (expected.probabilities.empty()) continue;
    ++tested_count;
    const auto evaluator = model.evaluator();
    std::vector<double> values(model.column_count());
    std::map<std::vector<double>, int> counts;
    for (int draw = 0; draw < kDrawCount; ++draw) {
      REQUIRE(!evaluator->generate(point, rng, values));
      ++counts[{values.end() - std::ssize(program.bounds), values.end()}];
    }
    CHECK(test_frequencies(counts, expected.probabilities, kDrawCount) > 1e-4);
  }
  CHECK(tested_count >= 9);
}

}  // namespace ppc::test

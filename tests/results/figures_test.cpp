#include "runtime/report/figures.h"

#include <doctest/doctest.h>

#include <array>
#include <cmath>

namespace ppc::report {
namespace {

using doctest::Approx;

/// Returns evenly spaced quantiles of a distribution.
std::vector<double> make_quantiles(const auto& inverse_cdf) {
  std::vector<double> draws(4000);
  for (std::size_t i = 0; i < draws.size(); ++i)
    draws[i] = inverse_cdf((static_cast<double>(i) + 0.5) / 4000);
  return draws;
}

TEST_CASE("a density matches the distribution up to a bound") {
  const Distribution uniform = make_figures(make_quantiles([](double p) { return 2 * p; }), 1).distribution;
  CHECK(!uniform.bars);
  for (const double height : uniform.heights) CHECK(height == Approx(0.5).epsilon(0.01));

  const Distribution logistic =
      make_figures(make_quantiles([](double p) { return std::log(p / (1 - p)); }), 1).distribution;
  for (std::size_t i = 0; i < logistic.heights.size(); ++i) {
    const double x = logistic.first + static_cast<double>(i) * logistic.step;
    CHECK(std::abs(logistic.heights[i] - 0.25 / std::pow(std::cosh(x / 2), 2)) < 0.01);
  }
}

TEST_CASE("a far outlier does not widen the grid of a density") {
  std::vector<double> draws = make_quantiles([](double p) { return p; });
  draws[0] = 1e9;
  CHECK(make_figures(draws, 1).distribution.step < 0.1);
}

TEST_CASE("integers get bars, and their ties leave the ranks flat") {
  const Figures figures = make_figures(std::array<double, 8>{3, 3, 3, 5, 5, 3, 3, 3}, 2);
  CHECK(figures.distribution.bars);
  CHECK(figures.distribution.first == 3);
  CHECK(figures.distribution.heights == std::vector{0.75, 0.0, 0.25});
  for (const double fraction : figures.ranks) CHECK(fraction == Approx(1.0 / kRankBins));
}

TEST_CASE("disjoint chains have disjoint ranks") {
  const std::vector<double> ranks = make_figures(make_quantiles([](double p) { return p; }), 2).ranks;
  for (std::size_t bin = 0; bin < kRankBins; ++bin) {
    CHECK(ranks[bin] == Approx(bin < kRankBins / 2 ? 0.1 : 0));
    CHECK(ranks[kRankBins + bin] == Approx(bin < kRankBins / 2 ? 0 : 0.1));
  }
}

TEST_CASE("numbers pack into 16 bits, however large, and what is not finite is marked") {
  CHECK(pack(std::array{-1e308, 1e308, HUGE_VAL}).codes == "AAD//v//");
  const Packed skewed = pack(std::array{1.0, 100.0, 10000.0});
  CHECK(skewed.logarithmic);
  CHECK(skewed.codes == "AAB////+");
}

}  // namespace
}  // namespace ppc::report

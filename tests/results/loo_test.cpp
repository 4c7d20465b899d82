#include "ppc/loo.h"

#include <doctest/doctest.h>

#include <cmath>
#include <random>

namespace ppc {
namespace {

/// Returns the normal log likelihood of six observations, the last an outlier, about an autoregressive mean.
Fit make_fit(std::size_t chains, int length, double correlation, double scale) {
  std::minstd_rand engine(12345);  // NOLINT(bugprone-random-generator-seed)
  Fit fit{.files = {chains, "chain.csv"},
          .names = {"l[1]", "l[2]", "l[3]", "l[4]", "l[5]", "l[6]"},
          .draws = {6, chains},
          .transitions = std::vector<TransitionStatistics>(chains)};
  for (std::size_t chain = 0; chain < chains; ++chain) {
    double mean = 0;
    for (int i = 0; i < length; ++i) {
      const double u = static_cast<double>(engine()) / std::minstd_rand::modulus;
      mean = correlation * mean + 0.1 * std::log(u / (1 - u));
      std::array row{-0.4, 0.1, 0.5, 1.2, -2.0, 6.0};
      for (double& y : row) y = -0.5 * std::pow((y - mean) / scale, 2) - std::log(scale);
      fit.draws.append(chain, row);
    }
  }
  return fit;
}

doctest::Approx approximate(double x) { return doctest::Approx(x).epsilon(1e-8).scale(0); }

void check_loo(const Fit& fit, const std::array<double, 4>& totals, const std::vector<double>& pareto_k) {
  const Loo loo = psis_loo(fit);
  CHECK(loo.elpd.value == approximate(totals[0]));
  CHECK(loo.elpd.se == approximate(totals[1]));
  CHECK(loo.effective_parameters.value == approximate(totals[2]));
  CHECK(loo.effective_parameters.se == approximate(totals[3]));
  for (std::size_t i = 0; i < pareto_k.size(); ++i) CHECK(loo.pareto_k[i] == approximate(pareto_k[i]));
}

// The expected values are from R's loo 2.9.0 on the same draws: loo(x, r_eff = relative_eff(exp(x))).
TEST_CASE("PSIS-LOO agrees with R's loo") {
  check_loo(make_fit(4, 1000, 0.6, 1), {-22.27077796, 18.50366486, 2.261087379, 1.896978661},
            {0.1578815761, 0.1507805895, 0.07874068197, 0.1049381642, 0.2446203832, 0.5417181692});
  check_loo(make_fit(3, 301, -0.3, 1), {-21.89052034, 18.22644688, 1.621684061, 1.364278282},
            {0.2247766584, 0.2762160429, 0.2730601225, 0.2954220364, 0.2919829195, 0.6211394189});
  check_loo(make_fit(1, 60, 0.2, 1), {-21.76404621, 18.10049251, 1.528960106, 1.27331886},
            {0.4246235606, 0.2569195052, 0.36443591, 0.3689384989, 0.4593076748, 0.6097978598});
  const Fit too_short = make_fit(2, 8, 0.2, 1);
  check_loo(too_short, {-21.89122563, 18.3071182, 1.199007844, 1.008315331}, {});
  CHECK(psis_loo(too_short).pareto_k == std::vector(6, HUGE_VAL));
}

TEST_CASE("a comparison agrees with loo_compare") {
  const std::vector<std::string> names{"narrow", "wide"};
  const Comparison comparison =
      compare(names, std::array{make_fit(4, 1000, 0.6, 1), make_fit(4, 1000, 0.6, 2)});
  CHECK(comparison.runs[0].name == "wide");
  CHECK(comparison.runs[0].loo.elpd.value == approximate(-9.4958107618));
  CHECK(comparison.runs[0].difference.value == 0);
  CHECK(comparison.runs[1].difference.value == approximate(-12.774967202));
  CHECK(comparison.runs[1].difference.se == approximate(14.071663787));
  CHECK(comparison.findings.empty());
}

TEST_CASE("a comparison reports when it is unreliable") {
  const std::vector<std::string> names{"a", "b"};
  std::array fits{make_fit(4, 1000, 0.6, 1), make_fit(1, 60, 0.2, 1)};
  fits[0].settings["data_fingerprint"] = "1";
  fits[1].settings["data_fingerprint"] = "2";
  const std::vector<Finding> findings = compare(names, fits).findings;
  REQUIRE(findings.size() == 3);
  CHECK(findings[0].kind == "different_data");
  CHECK(findings[1].kind == "poor_fit");
  // With 60 draws the limit is 1 - 1 / log10(60), or 0.44.
  CHECK(findings[2].variables == std::vector<std::string>{"l[6]", "l[5]"});

  fits[1].draws.append(0, std::array{0.0, std::nan(""), 0.0, 0.0, 0.0, 0.0});
  CHECK_THROWS_WITH(std::ignore = compare(names, fits), doctest::Contains("l[2] is nan in draw 61"));
  fits[1].names.pop_back();
  CHECK_THROWS_WITH(std::ignore = compare(names, fits),
                    doctest::Contains("a has 6 observations and b has 5"));
}

}  // namespace
}  // namespace ppc

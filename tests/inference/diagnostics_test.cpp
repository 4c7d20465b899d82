#include "ppc/diagnostics.h"

#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <random>

#include "ppc/random.h"
#include "ppc/stan_csv.h"

namespace ppc {
namespace {

/// Four autoregressive chains, each `shift` above the last.
Summary summarize(int length, double correlation, double shift, bool discrete = false) {
  std::minstd_rand engine(12345);  // NOLINT(bugprone-random-generator-seed)
  DrawTable table(1, 4);
  for (int chain = 0; chain < 4; ++chain) {
    double x = 0;
    for (int i = 0; i < length; ++i) {
      x = correlation * x + (static_cast<double>(engine()) / std::minstd_rand::modulus - 0.5);
      const double value = x + shift * chain;
      table.append(chain, std::array{discrete ? std::floor(3 * value) : value});
    }
  }
  return table.summarize(1).front();
}

void check(const Summary& s, const std::vector<double>& expected) {
  const std::array actual{s.mean,         s.mcse, s.sd,       s.quantiles[0],
                          s.quantiles[2], s.rhat, s.ess_bulk, s.ess_tail};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CAPTURE(i);
    CHECK(actual[i] == doctest::Approx(expected[i]).epsilon(1e-7).scale(0));
  }
}

// The expected values are those of CmdStan 2.39's stansummary on the same draws.
TEST_CASE("summaries agree with stansummary") {
  check(summarize(1000, 0.7, 0), {0.00950835812, 0.0153679912, 0.40544993, -0.789936513, 0.777764593,
                                  1.00346244, 690.661341, 1056.53179});
  check(summarize(1000, -0.6, 0), {0.00184475725, 0.00306536093, 0.367948541, -0.695396683, 0.690776003,
                                   1.00006368, 14408.24, 3599.58024});
  check(summarize(500, 0.5, 0, true),
        {-0.475, 0.0397473124, 1.03000265, -2, 1, 1.00494532, 667.894811, 933.947397});
  check(summarize(301, 0.3, 0.2),
        {0.312396242, 0.167710034, 0.375681693, -0.368227165, 1.00320088, 1.28902256, 11.0583055});
  check(summarize(4000, 0.99, 2),
        {3.06265356, 1.37128813, 2.72268385, -1.96364919, 8.32309081, 1.48569015, 8.30158921});
}

// Here stansummary reports half the number of draws.
TEST_CASE("the tail ESS is small when some chain never visits a tail") {
  CHECK(summarize(4000, 0.99, 2).ess_tail < 400);
}

TEST_CASE("columns that cannot be diagnosed give NaN") {
  DrawTable table(3, 1);
  for (int i = 0; i < 20; ++i) {
    table.append(
        0, std::array{0.1, i == 7 ? std::nan("") : i, i == 7 ? std::numeric_limits<double>::infinity() : i});
  }
  const std::vector<Summary> summaries = table.summarize(1);
  for (const Summary& summary : summaries) CHECK(std::isnan(summary.rhat));
  CHECK(summaries[0].mean == 0.1);
  CHECK(summaries[0].sd == 0);
  CHECK(std::isnan(summaries[1].quantiles[1]));
  CHECK(summaries[2].quantiles[1] == 10.5);
}

TEST_CASE("each failed check gets its warning, and a healthy run none") {
  const std::vector<std::string> names{"a", "b[2]"};
  const Summary healthy = summarize(1000, 0, 0);
  std::vector<TransitionStatistics> transition_statistics(1);
  for (int i = 0; i < 100; ++i) transition_statistics[0].add({.depth = 3, .energy = i % 2 * 1.0}, 10);
  CHECK(transition_statistics[0].ebfmi() == doctest::Approx(99 / 25.0));
  CHECK(diagnose(transition_statistics, names, std::array{healthy, healthy}).findings.empty());

  for (int i = 0; i < 100; ++i)
    transition_statistics[0].add({.depth = 8 + i % 3, .divergent = i < 2, .energy = 1.0 * i}, 10);
  const std::vector<Finding> warnings =
      diagnose(transition_statistics, names, std::array{healthy, summarize(301, 0.3, 0.2)}).findings;
  REQUIRE(warnings.size() == 5);
  CHECK(warnings[0].text().starts_with("warning: 2 of 200 transitions diverged"));
  CHECK(warnings[1].text().starts_with("note: 33 of 200 transitions stopped at the maximum tree depth"));
  CHECK(warnings[2].text().starts_with("warning: E-BFMI is under 0.3 in chain 1"));
  CHECK(warnings[3].text().starts_with("warning: R-hat is over 1.01 for b[2] (1.289)."));
  CHECK(warnings[4].text().starts_with("warning: the effective sample size is under 100 for b[2] (11)."));
}

/// Summarizes 4000 independent draws of exp(`spread` × a standard normal).
Summary lognormal(double spread) {
  Rng rng(1, 0);
  std::normal_distribution<double> normal;
  DrawTable table(1, 4);
  for (int i = 0; i < 4000; ++i) table.append(i % 4, std::array{std::exp(spread * normal(rng))});
  return table.summarize(1).front();
}

TEST_CASE("an sd that heavy tails leave imprecise gets a note") {
  const Summary nearly_normal = lognormal(0.01);
  CHECK(nearly_normal.mcse_sd / nearly_normal.sd ==
        doctest::Approx(1 / std::sqrt(2 * 4000)).epsilon(0.1).scale(0));
  const Verdict verdict =
      diagnose(std::vector<TransitionStatistics>(4), std::vector<std::string>{"light", "heavy"},
               std::array{nearly_normal, lognormal(1.5)});
  REQUIRE(verdict.findings.size() == 1);
  CHECK(verdict.findings[0].kind == "heavy_tails");
  CHECK(verdict.findings[0].variables == std::vector<std::string>{"heavy"});
  CHECK(verdict.ok());
}

TEST_CASE("divergences are attributed to the parameters that they are correlated with") {
  DrawTable table(3, 1);
  std::vector<TransitionStatistics> transition_statistics(1);
  for (int i = 0; i < 1000; ++i) {
    table.append(0, std::array{std::sin(i), 1.0 * i, 7.0});
    transition_statistics[0].add({.divergent = i < 20, .energy = i % 2 * 1.0}, 10);
  }
  const std::vector<double> correlations = locate_divergences(table, transition_statistics, 1);
  CHECK(correlations[0] == 0);
  CHECK(correlations[1] == doctest::Approx(-0.98));
  CHECK(correlations[2] == 0);
  const Finding finding = diagnose(transition_statistics, std::vector<std::string>{"a", "tau", "c"},
                                   table.summarize(1), correlations)
                              .findings.at(0);
  CHECK(finding.variables == std::vector<std::string>{"tau"});
  CHECK(finding.problem.ends_with("They gather at low tau."));
}

TEST_CASE("a stored help text regains its option references") {
  const Hint help{"raise ", OptionReference{Option::MaxDraws}, " and ", OptionReference{Option::Draws}};
  CHECK(parse_finding_help(help.format()) == help);
  CHECK(parse_finding_help("pass --my-flag") == Hint("pass --my-flag"));
}

TEST_CASE("complex columns become pairs in JSON") {
  const std::vector<std::string> columns{"z.1.real", "z.1.imag", "z.2.real", "z.2.imag"};
  CHECK(format_values_json(columns, std::array{1.0, 2.0, 3.0, 4.5}) == "{\n  \"z\": [[1, 2], [3, 4.5]]\n}\n");
}

TEST_CASE("columns are named in Stan syntax") {
  CHECK(element_name("m.1.20") == "m[1,20]");
  CHECK(element_name("t.1:2.3") == "t[1].2[3]");
  CHECK(element_name("z.2.real") == "z[2].real");
  CHECK(element_name("x1") == "x1");
}

}  // namespace
}  // namespace ppc

#include "ppc/sample.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "tests/inference/run.h"

namespace ppc {
namespace {

using targets::coordinates;
using targets::Run;
using targets::Target;

constexpr std::array kAdaptations{Adaptation::Pooled, Adaptation::Stan};
double indicator(bool event) { return event ? 1 : 0; }

TEST_CASE("long runs have the moments and tails of a correlated Gaussian") {
  for (const Adaptation adaptation : kAdaptations) {
    const Run run(targets::gaussian(3, 0.8, 10), {.seed = 1, .draws = 20000, .adaptation = adaptation},
                  [](auto x) {
                    return std::vector{x[0], x[0] * x[0], x[2] * x[2], x[0] * x[1], indicator(x[1] > 20)};
                  });
    run.check_means({0, 1, 1e4, 8, targets::normal_cdf(-2)});
  }
}

TEST_CASE("long runs have the moments and tails of skewed and heavy-tailed distributions") {
  // A Student t with 2 degrees of freedom, the log of a gamma(2), and the logit of a beta(2, 3).
  const Target target(3, [](const double* x, double* g) {
    const double p = 1 / (1 + std::exp(-x[2]));
    g[0] = -3 * x[0] / (2 + x[0] * x[0]);
    g[1] = 2 - std::exp(x[1]);
    g[2] = 2 - 5 * p;
    return -1.5 * std::log(2 + x[0] * x[0]) + 2 * x[1] - std::exp(x[1]) + 2 * std::log(p) +
           3 * std::log1p(-p);
  });
  for (const Adaptation adaptation : kAdaptations) {
    const Run run(target, {.seed = 2, .draws = 20000, .adaptation = adaptation}, [](auto x) {
      const double p = 1 / (1 + std::exp(-x[2]));
      return std::vector{indicator(x[0] > 4), std::exp(x[1]), indicator(std::exp(x[1]) > 5), p, p * p};
    });
    run.check_means({0.5 - 2 / std::sqrt(18.0), 2, 6 * std::exp(-5.0), 0.4, 0.2});
  }
}

TEST_CASE("the default sampler reaches the neck of Neal's funnel") {
  const Run run(targets::funnel(10, 3), {.seed = 3, .draws = 25000},
                [](auto x) { return std::vector{indicator(x[0] < -5), x[0]}; });
  run.check_means({0.0478, 0});
  CHECK(run.summaries[0].mcse < 0.003);
}

TEST_CASE("a steep tail is handled by refinement, and does not reduce the step size") {
  // The log of a gamma(0.2), whose tail is exponential on the left and doubly exponential on the right.
  const Target wall(1, [](const double* x, double* g) {
    g[0] = 0.2 - std::exp(x[0]);
    return 0.2 * x[0] - std::exp(x[0]);
  });
  const Run run(wall, {.seed = 1, .draws = 10000}, [](auto x) { return std::vector{x[0], std::exp(x[0])}; });
  run.check_means({-5.28904, 0.2});  // The first is digamma(0.2).
  for (const TransitionStatistics& statistics : run.transition_statistics)
    CHECK(statistics.divergences.empty());
  for (const std::int64_t gradients : run.gradients) CHECK(gradients < 50000);
}

TEST_CASE("the default sampler adapts to strong correlation and unequal scales") {
  const Run run(targets::gaussian(20, 0.99, 1.5), {.seed = 4});
  for (const Summary& summary : run.summaries) CHECK(std::min(summary.ess_bulk, summary.ess_tail) > 1500);
  for (const std::int64_t gradients : run.gradients) CHECK(gradients < 25000);
}

TEST_CASE("draws depend on the seed, and not on the threads") {
  for (const Adaptation adaptation : kAdaptations) {
    const auto mean = [&](std::uint64_t seed, int threads) {
      const SampleOptions options{.threads = threads, .seed = seed, .draws = 120, .adaptation = adaptation};
      return Run(targets::funnel(4, 1), options).summaries[0].mean;
    };
    CHECK(mean(5, 1) == mean(5, 3));
    CHECK(mean(5, 1) != mean(6, 1));
  }
}

TEST_CASE("a given warm-up is honoured exactly, and every gradient is reported") {
  for (const Adaptation adaptation : kAdaptations) {
    for (const int warmup : {0, 1, 2, 19, 20, 21, 99, 150, 777}) {
      const int chains = 1 + warmup % 3;
      const Run run(targets::funnel(3, 3),
                    {.chains = chains, .warmup = warmup, .draws = 7, .adaptation = adaptation});
      for (int chain = 0; chain < chains; ++chain) {
        CHECK(run.report.chains[chain].warmup == warmup);
        CHECK(run.report.chains[chain].draws == 7);
        CHECK(run.gradients[chain] == run.densities[chain].calls);
      }
    }
  }
}

TEST_CASE("chains in different modes warm up for longer, stay apart, and are reported") {
  const Target two_modes(1, [](const double* x, double* g) {
    const double centre = x[0] < 0 ? -50 : 50;
    const double precision = x[0] < 0 ? 1 : 400;
    g[0] = precision * (centre - x[0]);
    return 0.5 * (std::log(precision) - precision * (x[0] - centre) * (x[0] - centre));
  });
  const auto on_start = [](int chain, std::span<double> point) {
    point[0] = chain % 2 == 0 ? -49 : 49;
    return std::nullopt;
  };
  const Run run(two_modes, {.seed = 1}, coordinates, {.on_start = on_start});
  CHECK(run.report.chains[0].warmup > 500);
  CHECK(run.summaries[0].quantiles[0] < -50);
  CHECK(run.summaries[0].quantiles[2] > 50);
  const Verdict verdict = diagnose(run.transition_statistics, std::vector<std::string>{"x"}, run.summaries);
  REQUIRE(!verdict.ok());
  CHECK(verdict.findings[0].text().starts_with("warning: R-hat is over 1.01 for x"));
}

TEST_CASE("cancelling keeps the draws so far, from every chain") {
  std::atomic<bool> cancel = false;
  std::vector densities(4, targets::gaussian(2));
  const auto on_draw = [&](const Draw& draw) { cancel = !draw.warmup && draw.iteration == 300; };
  const SampleReport report = sample([&](int chain) -> Density& { return densities[chain]; },
                                     {.threads = 1, .cancel = &cancel}, {.on_draw = on_draw});
  CHECK(report.cancelled);
  CHECK(report.chains.front().draws == 301);
  CHECK(report.chains.back().draws == 300);
}

TEST_CASE("errors propagate from the sampler") {
  const Target nowhere(2, [](const double*, double*) { return std::nan(""); });
  CHECK_THROWS_AS(Run(nowhere, {}), InitializationError);
  const Target failing(1, [](const double* x, double* g) {
    g[0] = -x[0];
    return x[0] < 3 ? -0.5 * x[0] * x[0] : throw Error("index out of range");
  });
  CHECK_THROWS_WITH_AS(Run(failing, {.threads = 2}), "error: index out of range", Error);
  CHECK_THROWS_WITH_AS(Run(failing, {.target_acceptance = 1}), doctest::Contains("target acceptance"), Error);
  CHECK_THROWS_WITH_AS(Run(failing, {.max_depth = 0}), doctest::Contains("maximum depth"), Error);
}

}  // namespace
}  // namespace ppc

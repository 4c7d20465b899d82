#include <doctest/doctest.h>

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <numbers>
#include <utility>

#include "ppc/posterior.h"
#include "ppc/random.h"
#include "runtime/mcmc/region.h"
#include "tests/inference/run.h"
#include "tests/support/models.h"

namespace ppc {
namespace {

using targets::Target;

/// x[0] ~ normal(`location`, 0.02), and the other coordinates are a stationary autoregression.
struct Component {
  double log_weight = 0;
  double location = 0;
  double scale = 1;
  double correlation = 0;
};

/// Returns the density of `component`, which integrates to its weight.
Target create_component(std::size_t dimension, Component component) {
  return {dimension, [=, series = targets::gaussian(dimension - 1, component.correlation)](
                         const double* x, double* gradient) mutable {
            constexpr double kLocationSd = 0.02;
            const auto size = static_cast<double>(dimension - 1);
            std::vector<double> scaled(x + 1, x + dimension);
            for (double& value : scaled) value /= component.scale;
            const double log_density = series.log_density_gradient(scaled, {gradient + 1, dimension - 1});
            for (std::size_t i = 1; i < dimension; ++i) gradient[i] /= component.scale;
            const double z = (x[0] - component.location) / kLocationSd;
            gradient[0] = -z / kLocationSd;
            return component.log_weight + log_density - 0.5 * z * z - std::log(kLocationSd) -
                   size * std::log(component.scale) -
                   0.5 * (size - 1) * std::log1p(-component.correlation * component.correlation) -
                   0.5 * (size + 1) * std::log(2 * std::numbers::pi);
          }};
}

/// Returns a density that is `left` for negative x[0] and `right` otherwise, with modes at x[0] = -1 and 1.
Target create_mixture(std::size_t dimension, Component left, Component right) {
  left.location = -1;
  right.location = 1;
  return {dimension, [dimension, components = std::array{create_component(dimension, left),
                                                         create_component(dimension, right)}](
                         const double* x, double* gradient) mutable {
            return components[x[0] < 0 ? 0 : 1].log_density_gradient({x, dimension}, {gradient, dimension});
          }};
}

/// Samples `target`. If `first_starts[k]` is given, chain k starts with that x[0] and zeros elsewhere.
Posterior sample_target(const Target& target, const SampleOptions& sample_options,
                        std::vector<std::optional<double>> first_starts = {}) {
  RunOptions options;
  static_cast<SampleOptions&>(options) = sample_options;
  first_starts.resize(options.chains);
  std::vector densities(options.chains, target);
  const auto on_start = [&](int chain, std::span<double> point) {
    if (const std::optional<double> start = std::exchange(first_starts[chain], std::nullopt)) {
      std::ranges::fill(point, 0);
      point[0] = *start;
    }
    return std::nullopt;
  };
  return sample_posterior([&](int chain) -> Density& { return densities[chain]; }, options,
                          {.on_start = on_start});
}

const Finding* find_finding(const Posterior& posterior, std::string_view kind) {
  const auto finding = std::ranges::find(posterior.verdict.findings, kind, &Finding::kind);
  return finding == posterior.verdict.findings.end() ? nullptr : &*finding;
}

const Summary& get_first_coordinate(const Posterior& posterior) { return posterior.summaries[1]; }

TEST_CASE("the mass bounds contain the true mass in any dimension, under a metric that ignores correlation") {
  for (const std::size_t dimension : {2, 30, 500}) {
    for (const double correlation : {0.0, 0.9}) {
      Target target = create_component(dimension, {.log_weight = -7, .scale = 3, .correlation = correlation});
      Rng rng(1, dimension);
      boost::random::normal_distribution<double> normal;
      std::vector draws(40, mcmc::Position(dimension));
      mcmc::Window window;
      for (mcmc::Position& draw : draws) {
        draw.point[0] = 0.02 * normal(rng);
        draw.point[1] = 3 * normal(rng);
        for (std::size_t i = 2; i < dimension; ++i)
          draw.point[i] =
              correlation * draw.point[i - 1] + 3 * std::sqrt(1 - correlation * correlation) * normal(rng);
        draw.log_density = target.log_density_gradient(draw.point, draw.gradient);
        window.push_back(&draw);
      }
      const auto [lower, upper] = mcmc::estimate_log_mass(window, mcmc::Metric(dimension));
      CAPTURE(dimension);
      CHECK(lower < -7);
      CHECK(upper > -7);
      if (correlation == 0) CHECK(upper - lower < 4 + 0.35 * static_cast<double>(dimension));
    }
  }
}

TEST_CASE("a mode with 1% of the mass or more keeps its chains and is reported, whatever its height") {
  const double minor = std::log(0.01);
  const std::array mixtures{std::tuple(200, Component{}, Component{minor, 0, 1, 0.9}),
                            std::tuple(200, Component{0, 0, 1, 0.9}, Component{minor}),
                            std::tuple(20, Component{}, Component{minor, 0, 0.01}),
                            std::tuple(20, Component{}, Component{minor, 0, 100}),
                            std::tuple(2, Component{}, Component{})};
  for (const auto& [dimension, left, right] : mixtures) {
    const Posterior posterior =
        sample_target(create_mixture(dimension, left, right), {.seed = 1, .draws = 30}, {-1, 1, -1, 1});
    CAPTURE(dimension);
    CHECK(find_finding(posterior, "restart") == nullptr);
    CHECK(get_first_coordinate(posterior).quantiles.front() < -0.9);
    CHECK(get_first_coordinate(posterior).quantiles.back() > 0.9);
    const Finding* finding = find_finding(posterior, "multimodal");
    REQUIRE(finding != nullptr);
    CHECK(finding->serious);
    CHECK(finding->variables == std::vector<std::string>{"x[1]"});
  }
}

TEST_CASE("a mode that no chain is in is reported, for one chain and a short warm-up too") {
  const Target mixture = create_mixture(10, {}, {.log_weight = std::log(0.05), .scale = 0.3});
  for (const int chains : {1, 4}) {
    for (const std::optional<int> warmup : {std::optional<int>(), {10}, {60}, {200}}) {
      for (const double start : {-1.0, 1.0}) {
        const Posterior posterior =
            sample_target(mixture, {.chains = chains, .seed = 2, .warmup = warmup, .draws = 30},
                          {start, start, start, start});
        INFO(chains, " chains, warm-up ", warmup.value_or(-1), ", start ", start);
        CHECK(find_finding(posterior, "multimodal") != nullptr);
        const std::vector<SecondaryMode>& modes = posterior.chains[0].report.secondary_modes;
        REQUIRE(modes.size() == 1);
        CHECK(!modes[0].contains_chain);
        CHECK(modes[0].value == doctest::Approx(-start).epsilon(0.02));
        CHECK(modes[0].min_log_mass_ratio < -start * std::log(0.05));
        CHECK(modes[0].max_log_mass_ratio > -start * std::log(0.05));
      }
    }
  }
}

TEST_CASE("chains leave a mode with negligible mass, whether it is the lower or the higher one") {
  for (const Component negligible : {Component{-40}, Component{-2000}, Component{-40, 0, 1e-6}}) {
    const Target mixture = create_mixture(5, {}, negligible);
    for (const auto& [chains, trapped_count] : {std::pair(4, 1), std::pair(4, 4), std::pair(1, 1)}) {
      std::vector<std::optional<double>> starts(trapped_count, 1);
      starts.resize(chains, -1);
      const Posterior posterior = sample_target(mixture, {.chains = chains, .seed = 3, .draws = 50}, starts);
      INFO("log weight ", negligible.log_weight, ", ", trapped_count, " of ", chains, " chains");
      CHECK(get_first_coordinate(posterior).mean == doctest::Approx(-1).epsilon(0.01));
      CHECK(find_finding(posterior, "multimodal") == nullptr);
      for (int chain = trapped_count; chain < chains; ++chain)
        CHECK(posterior.chains[chain].report.restarts == 0);
      const Finding* finding = find_finding(posterior, "restart");
      REQUIRE(finding != nullptr);
      CHECK(!finding->serious);
      CHECK(finding->problem.contains(" at iteration "));
    }
  }
}

TEST_CASE("merged fits keep a second mode that only a stored verdict records") {
  const Target mixture = create_mixture(3, {}, {});
  Posterior first = sample_target(mixture, {.chains = 1, .seed = 1, .draws = 50}, {-1});
  Posterior second = sample_target(mixture, {.chains = 1, .seed = 2, .draws = 50}, {-1});
  for (Posterior* part : {&first, &second}) part->chains[0].report.secondary_modes.clear();
  CHECK(find_finding(merge(std::array<const Posterior*, 2>{&first, &second}), "multimodal") != nullptr);
}

TEST_CASE("the mode search does not depend on the thread count") {
  const Target mixture = create_mixture(5, {}, {-40});
  const auto sample_values = [&](int threads) {
    return sample_target(mixture, {.threads = threads, .seed = 4, .draws = 20}, {1, 1, 1, 1}).values;
  };
  CHECK(sample_values(1) == sample_values(3));
}

TEST_CASE("unimodal posteriors cause no restart and no secondary mode") {
  const Target banana(2, [](const double* x, double* gradient) {
    const double residual = x[1] - x[0] * x[0];
    gradient[0] = -x[0] + 8 * x[0] * residual;
    gradient[1] = -4 * residual;
    return -0.5 * x[0] * x[0] - 2 * residual * residual;
  });
  for (const Target& target :
       {targets::funnel(10, 3), targets::funnel(40, 3), banana, targets::positive_half(targets::gaussian(3)),
        targets::gaussian(30, 0.99, 1.3)}) {
    for (std::uint64_t seed = 1; seed <= 8; ++seed) {
      const Posterior posterior =
          sample_target(target, {.chains = seed % 4 == 0 ? 1 : 4, .threads = 1, .seed = seed, .draws = 1});
      INFO("dimension ", target.dimension(), ", seed ", seed);
      CHECK(find_finding(posterior, "restart") == nullptr);
      CHECK(find_finding(posterior, "multimodal") == nullptr);
    }
  }
}

TEST_CASE("draws in the neck of a funnel are part of the transient, though their log density is typical") {
  mcmc::WarmupHistory history;
  const mcmc::Metric metric(1);
  history.begin_window(60, 100, metric);
  const auto record_draws = [&](int begin, int end, double gradient) {
    mcmc::Position position(1);
    position.gradient[0] = gradient;
    for (int i = begin; i < end; ++i) history.record_transition(i, {.moved = true}, position);
  };
  record_draws(60, 85, 50);
  record_draws(85, 100, 1);
  const mcmc::GradientLimit limit{metric.scale(), 4};
  CHECK(history.get_draws_after_transient(limit).size() == 15);
  CHECK(!history.is_stationary(limit));
  history.begin_window(100, 160, metric);
  record_draws(100, 160, 1);
  CHECK(history.get_draws_after_transient(history.compute_gradient_limit(metric.scale())).size() == 75);
  CHECK(history.is_stationary(limit));
}

TEST_CASE("no draw is saved while a chain is leaving the neck of a funnel with negligible mass") {
  // The prior pins mu at 0. From the starts, sigma first absorbs the offset of 400 while tau stays small.
  const Model model = test::make_model(R"(
    transformed data {
      matrix[12, 20] y;
      for (j in 1:20) for (i in 1:12) y[i, j] = 400 + 50 * sin(2.4 * j) + 40 * sin(1.7 * i + 0.9 * j);
    }
    parameters { real mu; real<lower=0> tau, sigma; vector[20] effect; }
    model {
      mu ~ normal(0, 0.001);
      [tau, sigma] ~ normal(0, 100);
      effect ~ normal(0, tau);
      for (j in 1:20) y[:, j] ~ normal(mu + effect[j], sigma);
    })");
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    RunOptions options;
    options.seed = seed;
    options.draws = 300;
    const Posterior posterior = sample_posterior(model, options);
    CAPTURE(seed);
    // The log density of a Gaussian in 23 dimensions has an sd of 3.4.
    CHECK(posterior.summaries[0].sd == doctest::Approx(3.4).epsilon(0.15));
    CHECK(find_finding(posterior, "short_warmup") == nullptr);
  }
}

TEST_CASE("the verdict names a chain that stays far below the others") {
  DrawTable log_densities(1, 3);
  for (int draw = 0; draw < 100; ++draw) {
    for (std::size_t chain = 0; chain < 3; ++chain)
      log_densities.append(chain, std::array{std::sin(draw) - (chain == 1 ? 500 : 0)});
  }
  Verdict verdict;
  check_warmup({.chains = std::vector<ChainReport>(3)}, log_densities, 5, verdict);
  REQUIRE(verdict.findings.size() == 1);
  CHECK(verdict.findings[0].kind == "short_warmup");
  CHECK(verdict.findings[0].problem.ends_with("in chain 6 (-500)."));
}

TEST_CASE("the verdict names a warm-up that ends while a chain is still rising") {
  // With one leapfrog step per transition, a chain approaches the mode gradually.
  const Target target = targets::gaussian(2);
  const auto sample_from = [&](std::optional<int> warmup, Adaptation adaptation) {
    return sample_target(target,
                         {.seed = 5,
                          .warmup = warmup,
                          .draws = 300,
                          .adaptation = adaptation,
                          .max_depth = 1,
                          .step_size = 0.5},
                         {0, 1e4});
  };
  const Posterior truncated = sample_from(5, Adaptation::None);
  const Finding* finding = find_finding(truncated, "short_warmup");
  REQUIRE(finding != nullptr);
  CHECK(finding->serious);
  CHECK(finding->problem.contains("after 5 transitions"));
  CHECK(finding->problem.contains("chain 2 "));
  CHECK(!finding->problem.contains("chain 1 "));
  CHECK(find_finding(sample_from(std::nullopt, Adaptation::Pooled), "short_warmup") == nullptr);
}

}  // namespace
}  // namespace ppc

#include "runtime/mcmc/rescaling.h"

#include <doctest/doctest.h>

#include <numeric>
#include <random>

#include "runtime/mcmc/warmup.h"
#include "tests/inference/targets.h"

namespace ppc::mcmc {
namespace {

constexpr std::size_t kDimension = 12;

/// The groups found in exact draws of a model whose x[0] and x[1] are standard normal, and whose other
/// coordinates are normal(10 x[1], exp(`exponent` x[0])).
std::vector<Group> find_hierarchy_groups(double exponent) {
  targets::Target target(kDimension, [=](const double* x, double* g) {
    const double precision = std::exp(-2 * exponent * x[0]);
    double sum = -0.5 * (x[0] * x[0] + x[1] * x[1]);
    g[0] = -x[0];
    g[1] = -x[1];
    for (std::size_t i = 2; i < kDimension; ++i) {
      const double offset = x[i] - 10 * x[1];
      sum -= 0.5 * offset * offset * precision + exponent * x[0];
      g[0] += exponent * (offset * offset * precision - 1);
      g[1] += 10 * offset * precision;
      g[i] = -offset * precision;
    }
    return sum;
  });
  Objective objective(target, nullptr);
  Rng rng(1, 0);
  std::normal_distribution<double> normal;
  std::vector<Position> draws(100, Position(kDimension));
  Window window;
  for (Position& draw : draws) {
    Vector& x = draw.point;
    for (double& value : x) value = normal(rng);
    for (std::size_t i = 2; i < kDimension; ++i) x[i] = 10 * x[1] + std::exp(exponent * x[0]) * x[i];
    objective.evaluate(draw);
    window.push_back(&draw);
  }
  return find_groups({&window, 1}, objective, rng);
}

TEST_CASE("a centred group is found from its standard deviation, variance or precision") {
  std::vector<std::size_t> members(kDimension - 2);
  std::iota(members.begin(), members.end(), 2);
  for (const double exponent : {1.0, 0.5, -0.5}) {
    const std::vector<Group> groups = find_hierarchy_groups(exponent);
    REQUIRE(groups.size() == 1);
    CHECK(groups[0].scale == 0);
    CHECK(groups[0].exponent == doctest::Approx(exponent));
    CHECK(groups[0].members == members);
  }
}

TEST_CASE("a Gaussian has no groups") { CHECK(find_hierarchy_groups(0).empty()); }

TEST_CASE("a non-centred group is found if the data determine its effects") {
  for (const double noise : {0.05, 50.0}) {
    // x[0] ~ normal(0, 1), and the effects exp(x[0]) x[i] are each observed once, at 1 or -1.
    targets::Target target(kDimension, [=](const double* x, double* g) {
      double sum = -0.5 * x[0] * x[0];
      g[0] = -x[0];
      for (std::size_t i = 1; i < kDimension; ++i) {
        const double residual = ((i % 2 == 0 ? 1 : -1) - std::exp(x[0]) * x[i]) / noise;
        const double pull = residual / noise * std::exp(x[0]);
        sum -= 0.5 * (x[i] * x[i] + residual * residual);
        g[0] += pull * x[i];
        g[i] = pull - x[i];
      }
      return sum;
    });
    const SampleOptions options{.threads = 1};
    const SampleCallbacks callbacks;
    std::vector<Chain> chains;
    chains.emplace_back(0, target, options, callbacks).find_start();
    run_pooled_warmup(chains, options);
    const std::vector<Group>& groups = chains[0].groups;
    REQUIRE(groups.size() == (noise < 1 ? 1 : 0));
    for (const Group& group : groups) CHECK((!group.centred && group.members.size() == kDimension - 1));
  }
}

}  // namespace
}  // namespace ppc::mcmc

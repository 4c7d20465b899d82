// `optimize` must report convergence only at a maximum.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>

#include "ppc/methods.h"
#include "tests/inference/targets.h"
#include "tests/support/models.h"
#include "tests/support/workspace.h"

namespace ppc::test {
namespace {

using doctest::Approx;

constexpr std::string_view kPredictors = R"(transformed data {
  vector[8] x = [-3, -2, -1, 0, 0, 1, 2, 3]';
  vector[8] dummy = [0, 0, 0, 0, 0, 0, 1, 1]';
  array[8] int separated = {0, 0, 0, 1, 1, 1, 1, 1};
  array[8] int tied = {0, 0, 0, 0, 1, 1, 1, 1};
  array[8] int mixed = {0, 1, 0, 0, 1, 0, 1, 1};
})";

Model make_density(std::string_view parameters, std::string_view statements) {
  return make_model(
      fmt::format("{} parameters {{ {} }} model {{ {} }}", kPredictors, parameters, statements));
}

TEST_CASE("every optimizer escapes a saddle point") {
  const Model model = make_density("real a, b;", "a ~ normal(0, 3); b ~ normal(0, 3); 1 ~ normal(a * b, 1);");
  for (const Optimizer optimizer : {Optimizer::Lbfgs, Optimizer::Bfgs, Optimizer::Newton}) {
    for (const std::optional<Tolerances> tolerances : {std::optional<Tolerances>(), {Tolerances{}}}) {
      const Optimum mode =
          optimize(model, {.init_radius = 0, .optimizer = optimizer, .tolerances = tolerances}, {});
      CHECK(mode.converged);
      CHECK(mode.point[0] * mode.point[1] == Approx(8.0 / 9));
    }
  }
}

TEST_CASE("optimize escapes minima, degenerate saddle points and badly scaled ones") {
  for (const auto& [statements, maximum] : std::initializer_list<std::pair<std::string_view, double>>{
           {"target += -square(dot_self(v) - 1);", 0},
           {"target += -square(prod(v) - 1);", 0},
           {"target += v[1]^3 - v[1]^4 - dot_self(v[2:3]);", 27.0 / 256},
           {"target += -square(1e5 * v[1]) - square(1 - 1e-4 * v[2] * v[3]);", 0}}) {
    const Model model = make_density("vector[3] v;", statements);
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
      CAPTURE(statements);
      const Optimum mode = optimize(model, {.seed = seed, .init_radius = 0}, {});
      CHECK(mode.converged);
      CHECK(mode.log_density == Approx(maximum));
    }
  }
}

TEST_CASE("one direction of ascent among 5000 is found with few gradients") {
  constexpr int kDimension = 5000;
  int gradient_count = 0;
  targets::Target target(kDimension, [&](const double* x, double* g) {
    ++gradient_count;
    double log_density = 0;
    for (int i = 2; i < kDimension; ++i) log_density += 0.5 * x[i] * (g[i] = -(1 + i % 7) * x[i]);
    const double residual = 1 - x[0] * x[1];
    g[0] = residual * x[1] - x[0] / 9;
    g[1] = residual * x[0] - x[1] / 9;
    return log_density - 0.5 * residual * residual - (x[0] * x[0] + x[1] * x[1]) / 18;
  });
  const Mode mode = optimize(target, {.init_radius = 0});
  CHECK(mode.converged);
  CHECK(mode.point[0] * mode.point[1] == Approx(8.0 / 9));
  CHECK(gradient_count < 1000);
}

TEST_CASE("a supremum at infinity is not a mode") {
  for (const std::string_view statements : {
           "separated ~ bernoulli_logit(a + b * x);",
           "separated ~ bernoulli_logit(a + b * 1000 * x);",
           "separated ~ bernoulli(Phi(a + b * x));",
           "tied ~ bernoulli_logit(a + b * x);",
           "mixed ~ bernoulli_logit(a + b * dummy);",
           "{3, 1, 2, 5, 2, 1, 0, 0} ~ poisson_log(a + b * dummy);",
           "target += atan(a) - b^2;",
           "{2, 2, 3, 3} ~ ordered_logistic([0, 0, 0, 0]', [a, a + exp(b)]');",
           "tied ~ bernoulli_logit(a + exp(b) * (x + 2));",
           "a ~ normal(1e4, 10); target += -1 / (1 + b^2);",
       }) {
    const Model model = make_density("real a, b;", statements);
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
      CAPTURE(statements);
      CAPTURE(seed);
      const Optimum result = optimize(model, {.seed = seed, .init_radius = 0.5}, {});
      CHECK(!result.converged);
      CHECK(!optimize(model, {.seed = seed, .init_radius = 0.5, .tolerances = Tolerances{}}, {}).converged);
      const auto start_at_result = [&](int, std::span<double> point) {
        std::ranges::copy(result.point, point.begin());
        return std::nullopt;
      };
      CHECK(!optimize(model, {.on_start = start_at_result}, {}).converged);
    }
  }
}

TEST_CASE("cutpoints diverge if the outer categories are empty") {
  const Model model =
      make_density("ordered[4] c; real b;", "{2, 2, 3, 3, 4, 2, 4, 3} ~ ordered_logistic(b * x, c);");
  for (std::uint64_t seed = 0; seed < 5; ++seed)
    CHECK(!optimize(model, {.seed = seed}, {.jacobian = false}).converged);
}

TEST_CASE("a diverging parameter is named, and one that approaches its bound is not") {
  const Model model = make_density("real a; real<lower=0> b; real<lower=0> scale;",
                                   "mixed ~ bernoulli_logit(a + b * dummy); scale ~ exponential(1);");
  const Optimum result = optimize(model, {}, {.jacobian = false});
  REQUIRE(result.termination_reason == TerminationReason::SupremumAtInfinity);
  CHECK(result.findings.at(0).variables == std::vector<std::string>{"b"});
}

TEST_CASE("maxima on a declared bound, a ridge or a plateau are modes") {
  for (const auto& [parameters, statements] :
       std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"real<lower=0> s; real a;", "s ~ exponential(1); x ~ normal(a, 1 + s + 3);"},
           {"real<upper=2> a;", "a ~ normal(3, 1);"},
           {"real<lower=0, upper=1> p;", "5 ~ binomial(5, p);"},
           {"simplex[3] p;", "{4, 0, 2} ~ multinomial(p);"},
           {"simplex[6] p;", "{4, 0, 2, 0, 0, 1} ~ multinomial(p);"},
           {"simplex[5] p;", "target += dot_product(p, [3, 1, 2, 0, 1]);"},
           {"ordered[2] c;", "[1, -1] ~ normal(c, 1);"},
           {"real a, b, unused;", "x ~ normal(a + b, 1);"},
           {"real<lower=0> a, b;", "2 ~ normal(a * b, 1);"},
           {"real a; real<lower=0, upper=1> p;", "2 ~ normal(a * p, 1);"},
           {"real a;", "target += -square(fmax(0, 3 - a));"},
           {"real a, b;", "separated ~ bernoulli_logit(a + b * x); [a, b] ~ normal(0, 1000);"}}) {
    const Model model = make_density(parameters, statements);
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
      CAPTURE(statements);
      CHECK(optimize(model, {.seed = seed}, {.jacobian = false}).converged);
    }
  }
}

TEST_CASE_FIXTURE(Workspace, "optimize and laplace fail on separated data, in the CmdStan stand-in too") {
  write("separated.stan",
        "parameters { real b; } model { {0, 0, 1, 1} ~ bernoulli_logit(b * [-2, -1, 1, 2]'); }");
  CHECK(shell("ppc optimize separated.stan --seed 1") == 3);
  check_contains(err, "as b diverges");
  CHECK(shell("ppc laplace separated.stan --seed 1") == 1);
  REQUIRE(shell("ppc stand-in cmdstan home && make -C home $PWD/separated") == 0);
  CHECK(shell("./separated optimize random seed=1") == 1);
  check_contains(err, "no maximum");
}

}  // namespace
}  // namespace ppc::test

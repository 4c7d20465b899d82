#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>

#include "tests/derived/support.h"
#include "tests/support/uniformity.h"

namespace ppc::test {
namespace {

struct ReplicateCase {
  const char* model;
  const char* name;
  const char* generated;  ///< Declares the variable `name` by hand, with the same order of draws.
  const char* functions = "";
};

constexpr ReplicateCase kReplicateCases[] = {
    {"y ~ normal(a + b[1] * x, s);", "y_rep", "array[N] real y_rep = normal_rng(a + b[1] * x, s);"},
    {"log_y ~ normal_id_glm(X, a, b, s);", "log_y_rep",
     "array[N] real log_y_rep = normal_rng(a + X * b, s);"},
    {"k ~ binomial_logit(5, a * x);", "k_rep", "array[N] int k_rep = binomial_rng(5, inv_logit(a * x));"},
    {"k ~ normal(a, s);", "k_rep", "array[N] real k_rep = normal_rng(rep_vector(a, N), s);"},
    {"y[some] ~ normal(a, s);", "y_rep", "vector[N] y_rep = y; for (n in some) y_rep[n] = normal_rng(a, s);"},
    {"tail(y, 2) ~ normal(a, s);", "y_rep",
     "vector[N] y_rep = y; for (n in 3:4) y_rep[n] = normal_rng(a, s);"},
    {"y[2:N] ~ normal(a * y[1:N - 1], s);", "y_rep",
     "vector[N] y_rep = y; for (n in 2:N) y_rep[n] = normal_rng(a * y_rep[n - 1], s);"},
    {"y[2:] ~ normal(X[2:] * b - y[:N - 1] ./ exp(x[2:]), exp(a * y[:N - 1] / 10));", "y_rep",
     "vector[N] y_rep = y; for (n in 2:N) y_rep[n] = normal_rng(X[n] * b - y_rep[n - 1] / exp(x[n]), exp(a * "
     "y_rep[n - 1] / 10));"},
    {"y[2:] ~ normal_id_glm(X[2:], a * y[:N - 1], b, s);", "y_rep",
     "vector[N] y_rep = y; for (n in 2:N) y_rep[n] = normal_rng(a * y_rep[n - 1] + X[n] * b, s);"},
    {"real m = y[1]; for (n in 2:N) { y[n] ~ normal(m, s); m = a * y[n]; }", "y_rep",
     "vector[N] y_rep = y; for (n in 2:N) y_rep[n] = normal_rng((n == 2 ? 1 : a) * y_rep[n - 1], s);"},
    {"x ~ normal(a, s); vector[N] mu = b[1] * x; y ~ normal(mu, s);", "y_rep",
     "array[N] real x_rep = normal_rng(rep_vector(a, N), s); "
     "array[N] real y_rep = normal_rng(b[1] * to_vector(x_rep), s);"},
    {"Y ~ multi_normal(b, s * identity_matrix(2));", "Y_rep",
     "array[N] vector[2] Y_rep; for (n in 1:N) Y_rep[n] = multi_normal_rng(b, s * identity_matrix(2));"},
    {"for (n in 1:N) X[n] ~ multi_normal(b, identity_matrix(2));", "X_rep",
     "matrix[N, 2] X_rep; for (n in 1:N) X_rep[n] = multi_normal_rng(b, identity_matrix(2))';"},
    {"to_vector(X) ~ normal(a, s);", "X_rep",
     "matrix[N, 2] X_rep; for (j in 1:2) for (n in 1:N) X_rep[n, j] = normal_rng(a, s);"},
    {"k ~ multinomial_logit(a * x);", "k_rep", "array[N] int k_rep = multinomial_logit_rng(a * x, sum(k));"},
    {"target += weibull_lpdf(y[:2] | 2, s); target += weibull_lccdf(y[3:] | 2, s);", "y_rep",
     "array[N] real y_rep = weibull_rng(2, rep_vector(s, N));"},
    {"for (n in 1:N) y[n] ~ own(a);", "y_rep", "vector[N] y_rep; for (n in 1:N) y_rep[n] = own_rng(a);",
     "real own_lpdf(real v, real m) { return -abs(v - m); } real own_rng(real m) { return "
     "double_exponential_rng(m, 1); }"},
    {"target += reduce_sum(part, k, 1, a * x);", "k_rep", "array[N] int k_rep = poisson_log_rng(a * x);",
     "real part(array[] int v, int first, int last, vector m) { return poisson_log_lpmf(v | m[first:last]); "
     "}"},
};

TEST_CASE("a derived replicate has the draws of the hand-written one") {
  for (const ReplicateCase& test : kReplicateCases) {
    INFO(std::string(test.model));
    const Model derived =
        make_shared_model(fmt::format("model {{ {} }}", test.model), {.replicate = true}, test.functions);
    const Model written =
        make_shared_model(fmt::format("generated quantities {{ {} }}", test.generated), {}, test.functions);
    check_close(generate_values(derived, 3).at(test.name), generate_values(written, 3).at(test.name));
  }
}

TEST_CASE("a truncated replicate follows the truncated distribution, also far in a tail") {
  const auto get_tail = [](double v) { return 0.5 * std::erfc(v / std::numbers::sqrt2); };
  const auto check_uniform = [](const std::string& statement, const std::function<double(double)>& cdf) {
    INFO(statement);
    std::vector<double> draws =
        generate_values(make_shared_model("model {" + statement + "}", {.replicate = true}), 500).at("y_rep");
    std::ranges::transform(draws, draws.begin(), cdf);
    CHECK(compute_ks_statistic(draws) < 1.95);  // The 0.1% point.
  };
  check_uniform("y ~ normal(0, 1) T[1.5, ];", [&](double v) { return get_tail(v) / get_tail(1.5); });
  check_uniform("y ~ normal(0, 1) T[20, 20.1];",
                [&](double v) { return (get_tail(v) - get_tail(20.1)) / (get_tail(20) - get_tail(20.1)); });
  check_uniform("target += normal_lpdf(y | 0, 1) - N * normal_lcdf(-9 | 0, 1);",
                [&](double v) { return get_tail(-v) / get_tail(9); });
  check_uniform("y ~ exponential(1) T[, 0.001];",
                [](double v) { return std::expm1(-v) / std::expm1(-0.001); });

  // Above 11, the masses of a Poisson with rate 2 fall by 2 / 13, 2 / 14 and so on, so 12 has 0.848 of their
  // sum.
  const std::vector<double> counts =
      generate_values(make_shared_model("model { k ~ poisson(2) T[12, ]; }", {.replicate = true}), 500)
          .at("k_rep");
  CHECK(std::ranges::min(counts) == 12);
  CHECK(std::abs(static_cast<double>(std::ranges::count(counts, 12)) / 2000 - 0.848) < 0.03);
}

TEST_CASE("a replicate that would not be a draw from the model is an error") {
  const std::pair<const char*, const char*> cases[] = {
      {"model { log(y) ~ normal(a, s); }", "give it a name in transformed data"},
      {"model { y ~ wiener(1, 0.1, 0.5, a); }", "`wiener`, which has no `_rng` function"},
      {"model { for (n in 1:N) y[n] ~ own(a); }", "define `real own_rng(real m)`"},
      {"model { for (n in 1:N) target += log_mix(0.5, normal_lpdf(y[n] | a, s), normal_lpdf(y[n] | 0, s)); }",
       "combines several densities"},
      {"model { for (n in 1:N) if (k[n] > 1) k[n] ~ poisson(s); }", "own value decides"},
      {"model { vector[N - 1] mu = a * y[:N - 1]; y[2:] ~ normal(mu, s); }",
       "reads it before it is simulated"},
      {"model { y ~ normal(a * x, s); x ~ normal(0, s); }", "reads it before it is simulated"},
      {"transformed parameters { vector[N - 1] mu = a * y[:N - 1]; } model { y[2:] ~ normal(mu, s); }",
       "from its observed values"},
      {"model { log_y[2:] ~ normal(a * log(y[:N - 1]), s); }", "since it is computed from `y`"},
      {"model { y[1] ~ normal(a * x, s); }", "scored by several distributions"},
      {"model { target += normal_lpdf(y | a, s) - normal_lccdf(0 | 1, s); }",
       "not a truncation of its density"},
      {"model { y ~ normal(a, s); } generated quantities { real y_rep; }", "cannot derive `y_rep`"},
      // This one is found only when it runs.
      {"model { for (n in 1:N - 1) y[n] ~ normal(y[n + 1], s); }", "y_rep[2] is nan"}};
  for (const auto& [tail, expected] : cases) {
    check_contains(catch_error_message([&] {
                     generate_values(make_shared_model(
                         tail, {.replicate = true}, "real own_lpdf(real v, real m) { return -abs(v - m); }"));
                   }),
                   {"model.stan:8:", expected});
  }
}

TEST_CASE("integer parameters are replicated from their draws, and have no derived log likelihood") {
  const auto bind = [](Derivation derivation) {
    return make_model(R"(
      data { real y; } parameters { real a; int<lower=0, upper=1> z; }
      model { a ~ std_normal(); z ~ bernoulli(0.25); y ~ normal(100 * z, 1); })",
                      R"({"y": 99})", {.derivation = derivation});
  };
  CHECK(std::ranges::min(generate_values(bind({.replicate = true}), 100).at("y_rep")) > 90);
  const Values prior = generate_values(bind({.replicate = true, .prior = true}), 1000);
  CHECK(std::abs(std::ranges::count(prior.at("z"), 1) - 250) < 50);
  CHECK(std::ranges::equal(prior.at("y_rep"), prior.at("z"),
                           [](double y, double z) { return std::abs(y - 100 * z) < 6; }));
  check_contains(catch_error_message([&] { bind({.log_lik = true}); }),
                 {"integer parameter `z`", "marginal"});
}

TEST_CASE("outcomes may be absent where nothing reads them") {
  const auto bind = [](const std::string& generated, Derivation derivation) {
    return make_model(R"(
      data { int N; vector[N] x; vector<lower=0>[N] y; }
      transformed data { vector[N] log_y; for (n in 1:size(y)) log_y[n] = log(y[n]); }
      parameters { real a; }
      model { a ~ std_normal(); log_y ~ normal(a * x, 1e-9); } )" +
                          generated,
                      R"({"x": [10, 20]})", {.derivation = derivation});
  };
  const Model predictor = bind("", {.replicate = true});
  CHECK(generate_values(predictor).at("log_y_rep")[1] == doctest::Approx(2));
  CHECK(!predictor.data().contains("y"));
  check_contains(catch_error_message([&] { predictor.evaluator()->log_density(std::array{0.5}, {}); }),
                 "y is missing from the data, so the model can predict but cannot be fitted");
  CHECK(bind("", {.prior = true}).evaluator()->log_density(std::array{2.0}, {}) == -2);

  check_contains(catch_error_message([&] { bind("", {.log_lik = true, .replicate = true}); }),
                 "y is missing from the data");
  check_contains(
      catch_error_message([&] { bind("generated quantities { real top = max(log_y); }", {.prior = true}); }),
      "`log_y` is read here, but the outcome is missing");
}

}  // namespace
}  // namespace ppc::test

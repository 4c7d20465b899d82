// Large structures, which enumeration cannot check, against their closed forms.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ppc/random.h"
#include "tests/support/models.h"

namespace ppc::test {
namespace {

constexpr std::string_view kSeriesData = R"(
  data { int T; }
  transformed data {
    vector[T] y;
    for (t in 1:T) y[t] = sin(t * t) + 2 * (t % 17 < 9);
  })";

Model make_series_model(std::string_view blocks, int length, ModelOptions options = {}) {
  return make_model(fmt::format("{}\n{}", kSeriesData, blocks), fmt::format(R"({{"T": {}}})", length),
                    std::move(options));
}

/// Compares the derivatives at both levels, at `point` and at `point` times each of `scales`.
void check_marginal(std::string_view latent, std::string_view marginal, int length,
                    std::initializer_list<double> scales = {1}) {
  const auto reference = make_series_model(marginal, length).evaluator({.drop_constants = false});
  for (const bool optimize : {false, true}) {
    const auto evaluator = make_series_model(latent, length, {.optimize = optimize}).evaluator();
    REQUIRE(evaluator->dimension() == reference->dimension());
    for (const double scale : scales) {
      INFO("optimize ", optimize, ", scale ", scale);
      std::vector<double> point(evaluator->dimension());
      std::ranges::generate(point, [&, x = 0.0]() mutable { return scale * std::cos(++x); });
      std::vector<double> expected(point.size());
      std::vector<double> actual(point.size());
      CHECK(evaluator->log_density_gradient(point, actual) ==
            doctest::Approx(reference->log_density_gradient(point, expected)).epsilon(1e-11));
      for (std::size_t k = 0; k < point.size(); ++k)
        CHECK(actual[k] == doctest::Approx(expected[k]).epsilon(1e-7));
    }
  }
}

constexpr std::string_view kLatentChain = R"(
  parameters { vector[2] mu; real<lower=0> sigma; array[2] simplex[2] step; array[T] int<lower=1, upper=2> z; }
  model {
    for (t in 2:T) z[t] ~ categorical(step[z[t - 1]]);
    y ~ normal(mu[z], sigma);
  })";

constexpr std::string_view kLatentMixture = R"(
  parameters { vector[3] mu; simplex[3] weight; array[T] int<lower=1, upper=3> z; }
  model { z ~ categorical(weight); y ~ normal(mu[z], 1); })";

std::ptrdiff_t count_instructions(std::string_view blocks, int length) {
  std::string text;
  const Model model = make_series_model(
      blocks, length, {.dump_after = {"lower"}, .dump = [&](std::string_view ir) { text += ir; }});
  std::vector<double> gradient(model.dimension());
  model.evaluator()->log_density_gradient(std::vector<double>(model.dimension()), gradient);
  return std::ranges::count(text, '\n');
}

}  // namespace

TEST_CASE("a long chain of integers gives the forward algorithm") {
  check_marginal(kLatentChain, R"(
    parameters { vector[2] mu; real<lower=0> sigma; array[2] simplex[2] step; }
    model {
      matrix[2, T] emission;
      for (t in 1:T) for (k in 1:2) emission[k, t] = normal_lpdf(y[t] | mu[k], sigma);
      target += log(2) + hmm_marginal(emission, [step[1]', step[2]'], [0.5, 0.5]');
    })",
                 700, {1, 5});
}

TEST_CASE("many short chains, in which the data exclude some states, give the forward algorithm") {
  check_marginal(R"(
    parameters { vector[2] beta; real<lower=0, upper=1> p; array[T, 6] int<lower=0, upper=1> z; }
    model {
      for (i in 1:T) for (t in 1:6) {
        z[i, t] ~ bernoulli_logit(t > 1 && z[i, max(t - 1, 1)] ? beta[1] : beta[2] * y[i]);
        (sin(i * t * t) > 0.5) ~ bernoulli(p * z[i, t]);
      }
    })",
                 R"(
    parameters { vector[2] beta; real<lower=0, upper=1> p; }
    model {
      for (i in 1:T) {
        real absent = 1;
        real present = 0;
        for (t in 1:6) {
          int is_seen = sin(i * t * t) > 0.5;
          real next = present * inv_logit(beta[1]) + absent * inv_logit(beta[2] * y[i]);
          absent = (1 - is_seen) * (absent + present - next);
          present = next * (is_seen ? p : 1 - p);
        }
        target += log(absent + present);
      }
    })",
                 200);
}

TEST_CASE("a state that underflows and later dominates keeps its weight") {
  check_marginal(R"(
    parameters { vector[2] mu; array[T] int<lower=0, upper=1> z; }
    model {
      for (t in 2:T) z[t] ~ bernoulli(z[t - 1]);
      for (t in 1:T) (t < T %/% 3 ? -6 : 6) ~ normal(3 * mu[1 + z[t]], 1);
    })",
                 R"(
    parameters { vector[2] mu; }
    model {
      vector[2] lp = zeros_vector(2);
      for (t in 1:T) for (k in 1:2) lp[k] += normal_lpdf(t < T %/% 3 ? -6 : 6 | 3 * mu[k], 1);
      target += log_sum_exp(lp);
    })",
                 300, {1, -1});
}

TEST_CASE("a count is summed at any rate") {
  check_marginal(R"(
    parameters { real log_rate; real<lower=0, upper=1> p; int<lower=0, upper=900> N; }
    model { N ~ poisson_log(log_rate); 7 ~ binomial(N, p); })",
                 R"(
    parameters { real log_rate; real<lower=0, upper=1> p; }
    model { 7 ~ poisson_log(log_rate + log(p)); })",
                 1, {-3, 1, 11});
}

TEST_CASE("a change point in a long series is summed") {
  check_marginal(R"(
    parameters { vector[2] mu; int<lower=1, upper=T> s; }
    model { for (t in 1:T) y[t] ~ student_t(4, t < s ? mu[1] : mu[2], 1); })",
                 R"(
    parameters { vector[2] mu; }
    model {
      vector[T] lp = zeros_vector(T);
      for (t in 2:T) lp[t] = lp[t - 1] + student_t_lpdf(y[t - 1] | 4, mu[1], 1) - student_t_lpdf(y[t - 1] | 4, mu[2], 1);
      target += log_sum_exp(lp) + student_t_lpdf(y | 4, mu[2], 1);
    })",
                 2000);
}

TEST_CASE("indicators of coefficients are summed at any scale of the noise") {
  check_marginal(R"(
    parameters { vector[6] beta; real<lower=0> sigma; array[6] int<lower=0, upper=1> z; }
    model { for (t in 7:T) y[t] ~ normal(dot_product(y[t - 6:t - 1], beta .* to_vector(z)), sigma); })",
                 R"(
    parameters { vector[6] beta; real<lower=0> sigma; }
    model {
      vector[64] lp = zeros_vector(64);
      for (state in 0:63) {
        vector[6] z;
        for (j in 1:6) z[j] = (state %/% to_int(2 ^ (j - 1))) % 2;
        for (t in 7:T) lp[state + 1] += normal_lpdf(y[t] | dot_product(y[t - 6:t - 1], beta .* z), sigma);
      }
      target += log_sum_exp(lp);
    })",
                 40, {1, -14});
}

TEST_CASE("a tree of integers from a parent index is summed") {
  check_marginal(R"(
    parameters { real<lower=0, upper=1> keep; real shift; array[T] int<lower=0, upper=1> z; }
    model {
      for (t in 2:T) z[t] ~ bernoulli(z[t %/% 2] ? keep : 1 - keep);
      y ~ normal(shift * to_vector(z), 1);
    })",
                 R"(
    parameters { real<lower=0, upper=1> keep; real shift; }
    model {
      array[T] vector[2] lp;
      for (t in 1:T) lp[t] = [normal_lpdf(y[t] | 0, 1), normal_lpdf(y[t] | shift, 1)]';
      for (t in reverse(linspaced_int_array(T - 1, 2, T)))
        for (k in 1:2) lp[t %/% 2, k] += log_mix(keep, lp[t, k], lp[t, 3 - k]);
      target += log_sum_exp(lp[1]);
    })",
                 200);
}

TEST_CASE("an integer may select the arguments of a solver, and the bound of a real") {
  check_marginal(R"(
    parameters { int<lower=1, upper=3> k; real<lower=k> x; }
    transformed parameters { int twice = 2 * k; }
    model { target += log_determinant(add_diag(rep_matrix(0.5, 8, 8), x)) - twice * x; })",
                 R"(
    parameters { real<lower=0> excess; }
    model {
      vector[3] lp;
      for (k in 1:3) lp[k] = 7 * log(k + excess) + log(k + excess + 4) - 2 * k * (k + excess);
      target += log_sum_exp(lp);
    })",
                 1);
}

TEST_CASE("a marginal has exact second derivatives") {
  const auto evaluator = make_series_model(kLatentMixture, 30).evaluator();
  const std::vector point{0.1, -0.4, 1.5, 0.3, -0.2};
  check_derivatives(*evaluator, point);
  std::vector<double> product(point.size());
  CHECK(evaluator->hessian_product(point, point, product));
  std::array<std::vector<double>, 2> gradients{product, product};
  for (const int side : {0, 1}) {
    std::vector<double> moved = point;
    for (double& x : moved) x *= side == 0 ? 1 - 1e-6 : 1 + 1e-6;
    evaluator->log_density_gradient(moved, gradients[side]);
  }
  for (std::size_t k = 0; k < point.size(); ++k)
    CHECK(product[k] == doctest::Approx((gradients[1][k] - gradients[0][k]) / 2e-6).epsilon(1e-6));
}

TEST_CASE("the code for integer parameters does not grow with the data") {
  for (const std::string_view blocks : {kLatentMixture, kLatentChain})
    CHECK(count_instructions(blocks, 5000) <= 1.1 * count_instructions(blocks, 500));
}

}  // namespace ppc::test

#include "ppc/transform.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <Eigen/LU>
#include <random>
#include <ranges>

#include "ppc/diagnostics.h"
#include "ppc/random.h"
#include "ppc/sample.h"
#include "runtime/mcmc/transformed_density.h"
#include "tests/optimizer/random_program.h"
#include "tests/support/models.h"

namespace ppc::test {
namespace {

using Point = std::vector<double>;

/// The program has the data `y`, `counts`, `X` and the crossed factors `g` and `h`, and three scales.
Model make_latent_model(std::string_view parameters, std::string_view statements, int row_count = 36) {
  return make_model(fmt::format(R"(
    transformed data {{
      int N = {}, G = N %/% 4, H = N %/% 4 - 1;
      vector[N] y;
      matrix[N, 8] X;
      array[N] int counts, g, h;
      for (n in 1:N) {{
        y[n] = normal_rng(0, 1);
        counts[n] = poisson_rng(3);
        g[n] = 1 + n % G;
        h[n] = categorical_rng(rep_vector(1.0 / H, H));
        for (k in 1:8) X[n, k] = normal_rng(0, 1);
      }}
    }}
    parameters {{ real<lower=0> sigma, tau, kappa; {} }}
    model {{ sigma ~ lognormal(0, 0.5); tau ~ normal(0, 1); kappa ~ lognormal(0, 0.5); {} }})",
                                row_count, parameters, statements));
}

Point draw_point(std::size_t dimension, Rng& rng) {
  Point point(dimension);
  for (double& x : point) x = std::uniform_real_distribution(-0.8, 0.8)(rng);
  return point;
}

std::unique_ptr<Transform> fit_at_random_points(Density& density, Rng& rng) {
  return density.fit_transform(
      std::array{draw_point(density.dimension(), rng), draw_point(density.dimension(), rng)});
}

void check_inverse(Transform& transform, const Point& coordinates) {
  Point point(coordinates.size());
  REQUIRE(std::isfinite(transform.apply(coordinates, point)));
  transform.invert(point);
  for (std::size_t i = 0; i < point.size(); ++i)
    REQUIRE(point[i] == doctest::Approx(coordinates[i]).epsilon(1e-5));
}

/// Returns, by central differences, the gradient of `weights` · point plus the log determinant. A last
/// element is the log determinant of the Jacobian matrix.
Eigen::VectorXd differentiate_numerically(Transform& transform, const Point& coordinates,
                                          const Point& weights, double step) {
  const auto size = std::ssize(coordinates);
  Eigen::VectorXd above(size);
  Eigen::VectorXd below(size);
  Eigen::MatrixXd jacobian(size, size);
  Eigen::VectorXd result(size + 1);
  for (Eigen::Index i = 0; i < size; ++i) {
    Point shifted = coordinates;
    shifted[i] += step;
    double change = transform.apply(shifted, std::span(above.data(), size));
    shifted[i] -= 2 * step;
    change -= transform.apply(shifted, std::span(below.data(), size));
    jacobian.col(i) = (above - below) / (2 * step);
    result[i] = change / (2 * step) + jacobian.col(i).dot(Eigen::VectorXd::Map(weights.data(), size));
  }
  result[size] = jacobian.partialPivLu().matrixLU().diagonal().cwiseAbs().array().log().sum();
  return result;
}

struct Estimate {
  double value;
  double tolerance;
};

/// Checks `pull_back`. Returns the error of the log determinant, which must not depend on `coordinates`.
Estimate check_jacobian(Transform& transform, const Point& coordinates, Rng& rng) {
  const std::size_t size = coordinates.size();
  const Point weights = draw_point(size, rng);
  Point gradient = weights;
  Point point(size);
  const double log_jacobian = transform.apply(coordinates, point);
  transform.pull_back(gradient);
  const Eigen::VectorXd expected = differentiate_numerically(transform, coordinates, weights, 1e-5);
  // A second step measures the error of the differences, which is large if the precision is ill-conditioned.
  const Eigen::VectorXd tolerances =
      1e-5 * (1 + expected.array().abs()) +
      10 * (expected - differentiate_numerically(transform, coordinates, weights, 1e-6)).array().abs();
  for (std::size_t i = 0; i < size; ++i) REQUIRE(std::abs(gradient[i] - expected[i]) < tolerances[i]);
  return {expected[size] - log_jacobian, tolerances[size]};
}

void check_bijection(Transform& transform, std::size_t dimension, Rng& rng) {
  check_inverse(transform, draw_point(dimension, rng));
  const Estimate first = check_jacobian(transform, draw_point(dimension, rng), rng);
  const Estimate second = check_jacobian(transform, draw_point(dimension, rng), rng);
  REQUIRE(std::abs(first.value - second.value) < first.tolerance + second.tolerance);
}

/// Returns how far the gradient in the whitened coordinates is from a standard normal's, at a random point.
double measure_whitening_error(Density& density, const Transform& transform, Rng& rng) {
  mcmc::TransformedDensity transformed(density);
  transformed.transform = transform.clone();
  const Point coordinates = draw_point(density.dimension(), rng);
  Point gradient(coordinates.size());
  REQUIRE(std::isfinite(transformed.log_density_gradient(coordinates, gradient)));
  double error = 0;
  for (const int i : transform.get_whitened_coordinates())
    error = std::max(error, std::abs(gradient[i] + coordinates[i]));
  return error;
}

struct LatentCase {
  const char* parameters;
  const char* statements;
  std::string description;
  int row_count = 36;
};

void check_case(const LatentCase& latent_case, double min_error, double max_error) {
  INFO(std::string(latent_case.statements));
  Rng rng(1, 0);
  const auto evaluator =
      make_latent_model(latent_case.parameters, latent_case.statements, latent_case.row_count).evaluator();
  const std::unique_ptr<Transform> transform = fit_at_random_points(*evaluator, rng);
  REQUIRE(transform != nullptr);
  CHECK(transform->describe() == latent_case.description);
  check_bijection(*transform, evaluator->dimension(), rng);
  const double error = measure_whitening_error(*evaluator, *transform, rng);
  CHECK(error >= min_error);
  CHECK(error < max_error);
}

TEST_CASE("normal latents are whitened exactly at any scales, however the program is written") {
  const std::vector<LatentCase> cases{
      {"real mu; vector[G] a;", "mu ~ normal(0, 2); a ~ normal(mu, tau); y ~ normal(a[g], sigma);",
       "`mu`, `a` given `sigma`, `tau`"},
      {"vector[G] a; vector[H] b;",
       "a ~ std_normal(); b ~ normal(0, kappa); for (n in 1:N) y[n] ~ normal(tau * a[g[n]] + b[h[n]], "
       "sigma);",
       "`a`, `b` given `sigma`, `tau`, `kappa`"},
      {"cholesky_factor_corr[2] L; matrix[2, G] z;",
       "matrix[2, G] u = diag_pre_multiply([tau, kappa], L) * z; to_vector(z) ~ std_normal();"
       "y ~ normal(u[1, g]' + u[2, g]' .* X[, 1], sigma);",
       "`z` given `sigma`, `tau`, `kappa`, `L`"},
      {"vector[N] level;", "level[2:N] ~ normal(level[1:N - 1], tau); y ~ normal(level, sigma);",
       "`level` given `sigma`, `tau`"},
      {"real<lower=-1, upper=1> phi; vector[N] z;",
       "vector[N] s; s[1] = tau * z[1]; for (t in 2:N) s[t] = phi * s[t - 1] + tau * z[t];"
       "z ~ std_normal(); y ~ normal(s, sigma);",
       "`z` given `sigma`, `tau`, `phi`"},
      {"vector[N] z;",
       "real s = 0; z ~ std_normal(); for (t in 1:N) { s += tau * z[t]; y[t] ~ normal(s, sigma); }",
       "`z` given `sigma`, `tau`"},
      {"real slope; vector[N] z;",
       "slope ~ std_normal(); z ~ std_normal();"
       "y ~ normal(cumulative_sum(slope + tau * cumulative_sum(z)), sigma);",
       "`slope`, `z` given `sigma`, `tau`"},
      {"vector[G] u;", "target += -0.5 * kappa * dot_self(u[g] - u[h]); y ~ normal(u[g], sigma);",
       "`u` given `sigma`, `kappa`"},
      {"vector<lower=0>[8] lambda; vector[8] z;",
       "lambda ~ cauchy(0, 1); z ~ std_normal(); y ~ normal(X * (z .* lambda * tau), sigma);",
       "`z` given `sigma`, `tau`, `lambda`"},
      {"vector[8] beta; vector[G] a;", "a ~ normal(0, tau); y ~ normal(X * beta + a[g], sigma);",
       "`a` given `sigma`, `tau`, `beta`", 400},
      {"real mu; vector[N] u;",
       "mu ~ normal(0, 2); u[2:N] ~ normal(u[1:N - 1], 1); sum(u) ~ normal(0, 0.1); y ~ normal(mu + tau * u, "
       "sigma);",
       "`mu`, `u` given `sigma`, `tau`", 110},
      {"vector[N] z;",
       "z ~ std_normal(); y ~ normal(tau * z, 1); y[1:3] ~ normal(X[, 1:3]' * (tau * z) + 1, sigma);",
       "`z` given `sigma`, `tau`", 110},
  };
  for (const LatentCase& latent_case : cases) check_case(latent_case, 0, 1e-7);
}

TEST_CASE("other latents are whitened approximately, by an exact change of variables") {
  const std::vector<LatentCase> cases{
      {"vector[G] a;", "a ~ normal(1, tau); counts ~ poisson_log(a[g]);", "`a` given `tau`"},
      {"vector[N] z;", "z ~ std_normal(); counts ~ neg_binomial_2_log(tau * cumulative_sum(z), kappa);",
       "`z` given `tau`"},
      {"vector<lower=-9, upper=9>[N] level;",
       "level[2:N] ~ normal(level[1:N - 1], tau); y ~ normal(level, sigma);", "`level` given `sigma`, `tau`"},
  };
  for (const LatentCase& latent_case : cases) check_case(latent_case, 1e-4, INFINITY);
}

TEST_CASE("a long recurrence costs in proportion to its length") {
  const auto get_cost = [](int length) {
    Rng rng(1, 0);
    const Model model = make_latent_model(
        "vector[N] z;", "z ~ std_normal(); y ~ normal(tau * cumulative_sum(z), sigma);", length);
    return fit_at_random_points(*model.evaluator(), rng)->get_relative_cost();
  };
  CHECK(get_cost(3000) < 1.5 * get_cost(300));
}

TEST_CASE("couplings that would fill the factor are dropped") {
  Rng rng(1, 0);
  const auto evaluator =
      make_latent_model("vector[G] a; vector[H] b;",
                        "a ~ normal(0, tau); b ~ normal(0, kappa); y ~ normal(a[g] + b[h], sigma);", 6000)
          .evaluator();
  const std::unique_ptr<Transform> transform = fit_at_random_points(*evaluator, rng);
  REQUIRE(transform != nullptr);
  CHECK(transform->get_relative_cost() < 5);
  CHECK(measure_whitening_error(*evaluator, *transform, rng) > 0.01);
  check_inverse(*transform, draw_point(evaluator->dimension(), rng));
}

TEST_CASE("the transform stays a bijection at extreme scales") {
  Rng rng(1, 0);
  const auto evaluator =
      make_latent_model("vector[N] a;", "a ~ normal(0, tau); y ~ normal(a, sigma);").evaluator();
  const std::unique_ptr<Transform> transform = fit_at_random_points(*evaluator, rng);
  for (const double log_sigma : {-1000.0, -40.0, -10.0, 40.0, 1000.0}) {
    Point coordinates = draw_point(evaluator->dimension(), rng);
    coordinates[0] = log_sigma;
    check_inverse(*transform, coordinates);
  }
}

TEST_CASE("a program without scales has no transform") {
  Rng rng(1, 0);
  const Model model = make_model("parameters { vector[9] x; } model { x ~ std_normal(); }");
  CHECK(fit_at_random_points(*model.evaluator(), rng) == nullptr);
}

TEST_CASE("latents are whitened beside solvers, decompositions and recursive functions") {
  const std::vector<std::pair<const char*, double>> cases{
      // The solution is linear in the initial state, so its Jacobian gives the exact precision.
      {"ode_rk45_tol(decay, x, 0, {1.0}, 1e-10, 1e-10, 10000)[1] ~ normal(1, sigma);", 1e-6},
      {"x ~ normal(1, sigma); scales ~ normal(sum_powers(tau, 3), 1);", 1e-7},
      {"x ~ normal(1, sigma); scales ~ normal(0, 1);"
       "target += log_determinant_spd(add_diag(rep_matrix(sigma, 9, 9), 1));",
       1e-7}};
  for (const auto& [statements, max_error] : cases) {
    INFO(std::string(statements));
    Rng rng(1, 0);
    const auto evaluator = make_model(fmt::format(R"(
      functions {{
        vector decay(real t, vector x) {{ return -x; }}
        real sum_powers(real x, int n) {{ return n == 0 ? 1 : 1 + x * sum_powers(x, n - 1); }}
      }}
      parameters {{ real<lower=0> tau, sigma; vector[9] x; }}
      model {{ vector[2] scales = [tau, sigma]'; x ~ normal(0, tau); {} }})",
                                                  statements))
                               .evaluator();
    const std::unique_ptr<Transform> transform = fit_at_random_points(*evaluator, rng);
    REQUIRE(transform != nullptr);
    check_bijection(*transform, evaluator->dimension(), rng);
    CHECK(measure_whitening_error(*evaluator, *transform, rng) < max_error);
  }
}

void check_random_transforms(std::uint64_t count) {
  const std::uint64_t first = doctest::getContextOptions()->rand_seed;
  std::uint64_t checked_count = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const RandomProgram random = make_random_program(seed);
    // Extreme magnitudes and roots of exact cancellations defeat finite differences.
    const auto is_in_source = [&](const char* text) { return random.source.contains(text); };
    if (std::ranges::any_of(std::array{"1e", "exp(-400", "pow(abs(", "sqrt(abs("}, is_in_source)) continue;
    INFO("seed ", seed, "\n", random.source);
    const auto evaluator =
        Model(Program::from_source(random.source), random.data, {.optimize = false}).evaluator();
    Rng rng(seed, 2);
    const std::unique_ptr<Transform> transform = fit_at_random_points(*evaluator, rng);
    if (!transform || evaluator->dimension() > 150) continue;
    check_bijection(*transform, evaluator->dimension(), rng);
    ++checked_count;
  }
  INFO("checked ", checked_count);
  CHECK(checked_count > count / 20);
}

TEST_CASE("the transforms of random programs are bijections with the right Jacobians") {
  check_random_transforms(150);
}

TEST_CASE("the transforms of many random programs" * doctest::skip()) { check_random_transforms(3000); }

TEST_CASE("chains alternate between predictors that explain the data equally well") {
  // The first two predictors are opposite, so either is equally likely to have the large scale.
  const Model model = make_model(R"(
    transformed data {
      matrix[30, 40] X;
      for (n in 1:30) for (k in 1:40) X[n, k] = normal_rng(0, 1);
      X[, 2] = -X[, 1];
      vector[30] y = 3 * X[, 1];
    }
    parameters { vector[40] z; vector<lower=0>[40] lambda; }
    model { z ~ std_normal(); lambda ~ cauchy(0, 1); y ~ normal(X * (1e-4 * z .* lambda), 1); })");
  DrawTable table(1, 4);
  const auto on_draw = [&](const Draw& draw) {
    if (!draw.warmup) table.append(draw.chain, std::array{draw.point[40] > draw.point[41] ? 1.0 : 0.0});
  };
  sample(model, {{.seed = 1, .draws = 300}}, {.on_draw = on_draw});
  const Summary summary = table.summarize(1).front();
  CHECK(summary.mcse < 0.03);
  CHECK(std::abs(summary.mean - 0.5) < 4.5 * summary.mcse);
}

TEST_CASE("warm-up reparameterizes a funnel, and reports draws in the program's coordinates") {
  const Model model = make_model(R"(parameters { real<lower=0> tau; vector[60] x; }
                                    model { tau ~ lognormal(0, 1.5); x ~ normal(0, tau); })");
  const auto evaluator = model.evaluator();
  const auto run = [&](const SampleOptions& options, std::vector<Point>& last_points, DrawTable& table) {
    const auto on_draw = [&](const Draw& draw) {
      if (draw.warmup) return;
      const double log_tau = draw.point[0];
      table.append(draw.chain,
                   std::array{log_tau, log_tau * log_tau, std::pow(draw.values[1] / draw.values[0], 2)});
      last_points[draw.chain].assign_range(draw.point);
      last_points[draw.chain].push_back(draw.transition.log_density);
    };
    return sample(model, {options}, {.on_draw = on_draw}).chains.front().reparameterization;
  };
  std::vector<Point> points(4);
  DrawTable table(3, 4);
  CHECK(run({.threads = 1, .seed = 1}, points, table) == "`x` given `tau`");
  for (const auto& [summary, expected] : std::views::zip(table.summarize(1), std::array{0.0, 2.25, 1.0})) {
    CHECK(std::abs(summary.mean - expected) < 4.5 * summary.mcse);
    CHECK(summary.ess_bulk > 700);
  }
  CHECK(points[0].back() == doctest::Approx(evaluator->probe_log_density(std::span(points[0]).first(61))));

  std::vector<Point> other_points(4);
  CHECK(!run({.threads = 3, .seed = 1}, other_points, table).empty());
  CHECK(other_points == points);
  CHECK(run({.seed = 1, .draws = 10, .adaptation = Adaptation::Stan}, other_points, table).empty());
}

}  // namespace
}  // namespace ppc::test

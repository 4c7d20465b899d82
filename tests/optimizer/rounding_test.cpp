// Arithmetic in a program rounds as written, at every optimisation level and vector width.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "ppc/model.h"
#include "ppc/random.h"

namespace ppc::test {
namespace {

constexpr int kRowCount = 203;

Data make_columns(const std::vector<double>& x, const std::vector<double>& y) {
  const std::int64_t row_count = std::ssize(x);
  return {{"N", {.reals = {static_cast<double>(row_count)}}},
          {"x", {.shape = {row_count}, .reals = x}},
          {"y", {.shape = {row_count}, .reals = y}}};
}

/// `x` and `y` are equal, distinct in every row and positive, except for a 0 in the first row.
Data make_equal_columns() {
  std::vector<double> x(kRowCount);
  for (int n = 0; n < kRowCount; ++n) x[n] = std::sqrt(n) / 7;
  return make_columns(x, x);
}

Program make_program(std::string_view blocks) {
  return Program::from_source(
      fmt::format("data {{ int N; vector[N] x; vector[N] y; }} parameters {{ real a; real b; }} {}", blocks));
}

struct Evaluation {
  double a, b, log_density;
  std::vector<double> gradient;
};

/// Evaluates a model block at ten points in (0.1, 0.9)^2, without optimisation and at several widths.
void for_each_evaluation(std::string_view statements, const std::function<void(const Evaluation&)>& check) {
  const Program program = make_program(fmt::format("model {{ {} }}", statements));
  for (const int width : {0, 1, 2, 8}) {
    INFO(statements, " at width ", width);
    const auto evaluator =
        Model(program, make_equal_columns(), {.optimize = width > 0, .vector_width = width}).evaluator();
    Rng rng(1, 0);
    std::uniform_real_distribution uniform(0.1, 0.9);
    for (int trial = 0; trial < 10; ++trial) {
      const std::vector point{uniform(rng), uniform(rng)};
      std::vector<double> gradient(2);
      const double log_density = evaluator->log_density_gradient(point, gradient);
      check({point[0], point[1], log_density, gradient});
    }
  }
}

void check_log_density(std::string_view statements, double expected) {
  for_each_evaluation(statements, [&](const Evaluation& at) { CHECK(at.log_density == expected); });
}

/// Checks `y ~ normal(a + x, b)` against a sum in extended precision. Returns whether the loop was collapsed.
bool check_regression(const std::vector<double>& x, const std::vector<double>& y) {
  std::string code;
  const Model model(make_program("model { y ~ normal(a + x, b); }"), make_columns(x, y),
                    {.dump_after = {"collapse_rows"}, .dump = [&](std::string_view text) { code = text; }});
  const std::vector point{1.0, 0.5};
  long double expected = 0;
  for (std::size_t n = 0; n < x.size(); ++n)
    expected -= std::pow((y[n] - (point[0] + x[n])) / point[1], 2) / 2 + std::log(point[1]);
  std::vector<double> gradient(2);
  CHECK(model.evaluator()->log_density_gradient(point, gradient) ==
        doctest::Approx(static_cast<double>(expected)).epsilon(1e-9));
  REQUIRE(code.contains("for "));
  return !code.contains(fmt::format("< {} ", x.size()));
}

}  // namespace

TEST_CASE("an exact cancellation gives exactly zero") {
  for (const std::string_view zero :
       {"1 - (a + x[n]) / (a + y[n])", "a * x[n] - a * y[n]", "b + a * x[n] - (a * y[n] + b)",
        "(a * x[n]) ^ 2 + (a * y[n]) ^ 2 - 2 * (a * x[n]) * (a * y[n])", "log(exp(1e-20 * (a + x[n])))"}) {
    check_log_density(fmt::format("for (n in 1:N) target += ({}) == 0;", zero), kRowCount);
    check_log_density(fmt::format("for (n in 1:N) target += 1e30 * ({});", zero), 0);
  }
}

TEST_CASE("a function gives one result inside and outside a vector loop") {
  for (const std::string_view function :
       {"exp", "log", "log1p", "log1p_exp", "lgamma", "Phi", "tanh", "cbrt"}) {
    check_log_density(fmt::format(R"(vector[N] d = {0}(a + x) - {0}(a + x[77]);
                                     for (n in 1:N) target += d[n] == 0;)",
                                  function),
                      1);
  }
}

TEST_CASE("additions outside a reduction keep their order") {
  check_log_density(R"(vector[N] d = x; d += a; d += b; d -= y;
                       for (n in 1:N) target += d[n] == y[n] + a + b - x[n];)",
                    kRowCount);
  check_log_density(R"(real d = 0;
                       for (n in 1:N) { real before = d; d += a * x[n]; d -= b; target += d == before + a * y[n] - b; })",
                    kRowCount);
  check_log_density(
      R"(real d = a; if (a > 0) { d += exp(b); d += exp(a); } target += d == a + exp(b) + exp(a);)", 1);
}

TEST_CASE("fma rounds once") {
  for_each_evaluation("target += 1e20 * fma(a, b, -a * b);", [](const Evaluation& at) {
    CHECK(at.log_density == 1e20 * std::fma(at.a, at.b, -(at.a * at.b)));
    CHECK(at.log_density != 0);
  });
}

TEST_CASE("the difference of two zeros is positive") {
  check_log_density("target += 1 / (0 - a * x[1]) > 0;", 1);
}

TEST_CASE("tiny arguments of log1p keep their relative accuracy in a sum") {
  double sum_of_x = 0;
  const Data data = make_equal_columns();
  for (const double x : data.at("x").reals) sum_of_x += x;
  for (const std::string_view statement :
       {"target += 1e20 * sum(log1p(1e-20 * a * x));", "target += -1e20 * log1m(1e-20 * a * x);",
        "target += exp(20 * log(10) + log1m_exp(sum(log1m(1e-20 * a * x))));"}) {
    for_each_evaluation(statement, [&](const Evaluation& at) {
      CHECK(at.log_density == doctest::Approx(at.a * sum_of_x).epsilon(1e-12));
    });
  }
}

TEST_CASE("a quotient of extreme values has a finite value and derivative") {
  for (const std::string_view quotient :
       {"exp(400 + a) / exp(400 + b)", "exp(-400 + a) / exp(-400 + b)", "exp(400 + a) * inv(exp(400 + b))",
        "exp(-400 + a) * inv(exp(-400 + b))"}) {
    const std::string statement = fmt::format("target += log({});", quotient);
    for_each_evaluation(statement, [](const Evaluation& at) {
      CHECK(at.log_density == doctest::Approx(at.a - at.b));
      CHECK(at.gradient[0] == doctest::Approx(1));
      CHECK(at.gradient[1] == doctest::Approx(-1));
    });
    const Model model(make_program("model { " + statement + " }"), make_equal_columns());
    CHECK(model.evaluator()->directional_derivative(std::vector{0.3, 0.6}, std::vector{0.0, 1.0}) ==
          doctest::Approx(-1));
  }
  check_log_density("target += (1e-310 * a) / (1e-310 * a * 4) < 1;", 1);
}

TEST_CASE("optimised generated quantities equal unoptimised ones to the last bit") {
  const Model model(make_program(R"(generated quantities {
    vector[N] quotient = a * x ./ (b + y) - a * x[2];
    vector[N] transcendental = exp(a * x) + log(b + y) .* tanh(a - x) + lgamma(b + x) - pow(x, a) + log(exp(b * x));
  })"),
                    make_equal_columns());
  const auto generate = [&](std::int64_t earlier_call_count) {
    const auto evaluator = model.evaluator();
    evaluator->skip_generations(earlier_call_count);
    Rng rng(1, 0);
    std::vector<double> values(2 + 2 * kRowCount);
    REQUIRE(!evaluator->generate(std::vector{0.3, 0.7}, rng, values));
    return values;
  };
  CHECK(generate(0) == generate(1'000'000));
}

TEST_CASE("rows collapse only where their moments are accurate, in any order") {
  std::vector<double> x(1000);
  const auto add_noise = [&] {
    std::vector<double> y = x;
    for (std::size_t n = 0; n < x.size(); ++n) y[n] += 1 + 0.3 * std::cos(3.0 * static_cast<double>(n));
    return y;
  };
  const auto fill_x = [&](double scale) {
    for (std::size_t n = 0; n < x.size(); ++n) x[n] = scale * std::sin(static_cast<double>(n));
  };
  for (const std::size_t outlier_row : {0, 500, 999}) {
    for (const double outlier : {1e4, 1e9, 1e14, -1e20}) {
      fill_x(1);
      x[outlier_row] = outlier;
      CHECK(check_regression(x, add_noise()) == (outlier == 1e4));
    }
  }
  for (const double scale : {1e3, 1e9, 1e15}) {
    fill_x(scale);
    CHECK(check_regression(x, add_noise()) == (scale == 1e3));
  }
}

}  // namespace ppc::test

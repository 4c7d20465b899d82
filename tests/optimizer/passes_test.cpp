// Each pass does its job on a small program. The random programs test that they change no answer.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "ppc/error.h"
#include "ppc/model.h"

namespace ppc::test {
namespace {

constexpr std::string_view kDeclarations = R"(
data { int N; vector[N] x; vector[N] y; vector[N] far; array[N] int g; array[N] int count; }
parameters { real a; real b; real<lower=0> s; vector[12] u; }
)";

Data make_data(int rows) {
  Data data{{"N", {.reals = {static_cast<double>(rows)}}}};
  for (int n = 0; n < rows; ++n) {
    for (const auto& [name, value] : {std::pair("x", std::sin(n)),
                                      {"y", std::cos(3 * n)},
                                      {"far", 1e4 + std::sin(5 * n)},
                                      {"g", 1 + n % 12},
                                      {"count", n % 7}}) {
      data[name].shape = {rows};
      data[name].reals.push_back(value);
    }
  }
  return data;
}

int count_lines(const std::string& code, std::string_view text, std::size_t depth) {
  int line_count = 0;
  std::istringstream lines(code);
  for (std::string line; std::getline(lines, line);)
    line_count += line.contains(text) && line.find_first_not_of(' ') >= 2 * (depth + 1) ? 1 : 0;
  return line_count;
}

struct Gradient {
  Gradient(std::string_view body, int rows, ModelOptions options = {}, int threads = 1) {
    if (options.optimize) options.dump_after = {"lower", "vectorize"};
    options.dump = [&](std::string_view dumped) {
      if (dumped.contains("function density("))
        (dumped.starts_with("// after lower") ? lowered_code : code) = dumped;
    };
    const Model model(Program::from_source(fmt::format("{} model {{ {} }}", kDeclarations, body)),
                      make_data(rows), options);
    std::vector<double> point(model.dimension());
    for (std::size_t k = 0; k < point.size(); ++k) point[k] = std::sin(static_cast<double>(k) + 1) / 2;
    values = point;
    lp = model.evaluator({}, threads)->log_density_gradient(point, values);
  }

  /// The lines of the final IR that contain `text`, at least `depth` regions deep.
  [[nodiscard]] int count(std::string_view text, std::size_t depth = 0) const {
    REQUIRE(!code.empty());
    return count_lines(code, text, depth);
  }

  /// Whether `text` is in the lowered IR and not in the final IR, at least `depth` regions deep.
  [[nodiscard]] bool eliminates(std::string_view text, std::size_t depth = 0) const {
    return count_lines(lowered_code, text, depth) > 0 && count(text, depth) == 0;
  }

  std::string lowered_code;
  std::string code;
  double lp = 0;
  std::vector<double> values;
};

void check_against_unoptimized(std::string_view body, int rows) {
  const Gradient optimized(body, rows);
  const Gradient unoptimized(body, rows, {.optimize = false});
  CHECK(optimized.lp == doctest::Approx(unoptimized.lp).epsilon(1e-10));
  for (std::size_t k = 0; k < unoptimized.values.size(); ++k)
    CHECK(optimized.values[k] == doctest::Approx(unoptimized.values[k]).epsilon(1e-9));
}

}  // namespace

TEST_CASE("a predictor built in steps fuses with its likelihood, and needs no buffer or second sweep") {
  const Gradient gradient(R"(vector[N] mu = rep_vector(0, N); mu += a; for (n in 1:N) mu[n] += b * x[n];
                             y ~ cauchy(mu, s);)",
                          1000);
  CHECK(gradient.count("< 1000") == 1);
  CHECK(gradient.eliminates("alloc real 1000"));
}

TEST_CASE("work on data alone and checks of data leave the gradient") {
  const Gradient gradient(
      "for (n in 1:N) target += poisson_log_lpmf(count[n] | a + log(2 + x[n]) * u[g[n] + count[n] * (g[n] < "
      "6)]);",
      100);
  CHECK(gradient.eliminates("lgamma"));
  CHECK(gradient.eliminates("= log ", 1));
  CHECK(gradient.eliminates("assert"));
  CHECK(gradient.count("= exp ", 1) == 1);
}

TEST_CASE("a failure in data-only work is raised only if execution reaches it") {
  CHECK(std::isfinite(Gradient("if (a > 100) target += x[N + 1]; target += a;", 20).lp));
  CHECK(Gradient("if (a < 100) reject(\"first\"); target += a * x[N + 1];", 20).lp == -INFINITY);
  CHECK_THROWS_AS(Gradient("target += a * x[N + 1];", 20), Error);
}

TEST_CASE("a check does not leave a loop that never runs") {
  CHECK(std::isfinite(Gradient("for (n in 1:(a > 100)) target += normal_lpdf(y[n] | 0, -s);", 20).lp));
}

TEST_CASE("a linear regression collapses to as many rows as its rank allows") {
  const std::string_view body = "y ~ normal(a + b * far + u[1] * x + u[2] * (2 * x), s);";
  CHECK(Gradient(body, 5000).eliminates("< 5000"));
  CHECK(Gradient(body, 5000).count("< 4 x4") == 1);
  check_against_unoptimized(body, 5000);
}

TEST_CASE("counts collapse to one row per group") {
  const std::string_view body = "count ~ poisson_log(a + u[g]);";
  CHECK(Gradient(body, 5000).count("< 12") > 0);
  CHECK(Gradient(body, 5000).count("= exp ", 1) == 1);
  CHECK(Gradient(body, 5000).eliminates("< 5000"));
  check_against_unoptimized(body, 5000);
}

TEST_CASE("the cells of nested loops collapse as rows do") {
  const std::string_view body =
      "for (i in 1:N) for (j in 1:N) for (k in 1:20) target += -exp(a * count[i] + b * (count[j] > k));";
  CHECK(Gradient(body, 40).count("< 14 x") == 1);
  CHECK(Gradient(body, 40).eliminates("< 40"));
  check_against_unoptimized(body, 40);
}

TEST_CASE("a table that one nest fills and another reads collapses too") {
  const std::string_view body = R"(matrix[N, 20] rate;
    for (i in 1:N) for (k in 1:20) rate[i, k] = exp(a * count[i] + b * (g[i] > k));
    for (i in 1:N) for (k in 1:20) target += -rate[i, k];)";
  CHECK(Gradient(body, 84).count("< 14 x") == 1);
  CHECK(Gradient(body, 84).eliminates("< 84"));
  check_against_unoptimized(body, 84);
}

TEST_CASE("a vector loop takes each row once, however many are left over") {
  for (const std::string_view count : {"N", "N - (a > 9)"}) {
    const std::string body = fmt::format("for (n in 1:{}) target += u[n] * (n + x[n]);", count);
    for (int rows = 0; rows <= 12; ++rows) {
      const Gradient gradient(body, rows, {.vector_width = 4});
      for (int n = 0; n < 12; ++n)
        CHECK(gradient.values[3 + n] == doctest::Approx(n < rows ? n + 1 + std::sin(n) : 0));
    }
  }
}

TEST_CASE("nested loops stay if one of them walks along a parameter") {
  const Gradient gradient("for (n in 1:N) for (k in 1:12) target += -exp(u[k] * x[n]);", 500);
  CHECK(gradient.count("< 500 ") == 1);
  CHECK(gradient.count("< 12 ", 1) == 1);
}

TEST_CASE("a group's rows run together, with its effect loaded once") {
  const std::string_view body = "y ~ cauchy(u[g] + b * x, s);";
  CHECK(Gradient(body, 1200).count("< 100 x", 1) == 1);
  CHECK(Gradient(body, 1200).count("arg0[", 1) == 1);
  CHECK(Gradient(body, 1200).count("arg0[", 2) == 0);
  check_against_unoptimized(body, 1200);
}

TEST_CASE("a costly function is applied before a gather") {
  const Gradient gradient("real h = 0; for (n in 1:N) h = h * x[n] + lgamma(2 + u[g[n]]); target += h;", 500);
  CHECK(gradient.code.find("lgamma") < gradient.code.find("< 500"));
  CHECK(gradient.count("lgamma") == 1);
}

TEST_CASE("a recurrence stays scalar and hands its value on in a cell") {
  const std::string_view body =
      "vector[N] h = x; for (n in 2:N) h[n] += tanh(a) * h[n - 1]; y ~ normal(h, s);";
  CHECK(Gradient(body, 300).count("< 299 {") == 2);
  check_against_unoptimized(body, 300);
}

TEST_CASE("costly work leaves a recurrence for vector loops on both sides") {
  const std::string_view body =
      "real h = 0; for (n in 1:N) { h = 0.5 * h + exp(a * x[n]); target += lgamma(h + 1); }";
  CHECK(Gradient(body, 300, {.vector_width = 4}).count("< 300 x") == 3);
  check_against_unoptimized(body, 300);
}

TEST_CASE("an infinity that never reaches the target does not spoil the gradient") {
  check_against_unoptimized(
      "vector[N] t = log(to_vector(count) * s); for (n in 2:N) if (count[n - 1] > 0) target += t[n - 1];",
      50);
}

TEST_CASE("a product of many factors neither overflows nor hides a bad one") {
  for (const std::string_view factor :
       {"1e200 * (s + x[n] ^ 2)", "1e-200 * (s + x[n] ^ 2)", "s * 10 ^ (300 * x[n])"}) {
    check_against_unoptimized(fmt::format("for (n in 1:N) target += log({});", factor), 1001);
  }
  check_against_unoptimized("for (n in 1:N) target += log_inv_logit(1e-3 * a * x[n]);", 20'001);
  for (const std::string_view factor : {"-s - x[n] ^ 2", "s * x[n] ^ 2"}) {
    CHECK(Gradient(fmt::format("for (n in 1:N) target += log({});", factor), 1024).lp == -INFINITY);
  }
}

TEST_CASE("the size of the code does not grow with the data") {
  const std::string_view body = "y ~ student_t(4, a + b * x, s);";
  CHECK(Gradient(body, 40'001).count("") == Gradient(body, 400'001).count(""));
}

TEST_CASE("threads share a long loop without changing a bit") {
  const std::string_view body = "y ~ student_t(4, a * u[g] + b * x, s);";
  const Gradient alone(body, 100'003);
  REQUIRE(alone.count("call run_chunks") == 1);
  for (const int threads : {2, 5}) {
    const Gradient shared(body, 100'003, {}, threads);
    CHECK(shared.lp == alone.lp);
    CHECK(shared.values == alone.values);
  }
  check_against_unoptimized(body, 100'003);
  CHECK(Gradient("y ~ cauchy(a, s + x * b * 100);", 100'003, {}, 3).lp == -INFINITY);
}

TEST_CASE("threads share the solves of a reduce_sum") {
  std::string code;
  const Model model(Program::from_source(R"(
    functions {
      vector decay(real t, vector level, real rate) { return -rate * level; }
      real part(array[] real rates, int first, int last, real start) {
        real total = 0;
        for (rate in rates) total += ode_rk45(decay, [start]', 0, {1.0}, rate)[1, 1];
        return total;
      }
    }
    parameters { real start; array[24] real rates; }
    model { target += reduce_sum(part, rates, 1, start); })"),
                    {}, {.dump_after = {"vectorize"}, .dump = [&](std::string_view text) { code = text; }});
  const std::vector<double> point(25, 0.5);
  std::vector<double> alone(25);
  std::vector<double> shared(25);
  const double lp = model.evaluator()->log_density_gradient(point, alone);
  CHECK(code.contains("call run_chunks"));
  CHECK(lp == doctest::Approx(12 * std::exp(-0.5)).epsilon(1e-5));
  CHECK(model.evaluator({}, 3)->log_density_gradient(point, shared) == lp);
  CHECK(shared == alone);
}

TEST_CASE("vector forms of lgamma and digamma agree with the scalar ones at every width") {
  const std::string_view body =
      "for (n in 1:N) target += lgamma(s * (x[n] + 0.9) * 10 ^ (count[n] - 2)) / 10 ^ count[n];";
  const Gradient unoptimized(body, 333, {.optimize = false});
  for (const int width : {1, 2, 4, 8}) {
    const Gradient optimized(body, 333, {.vector_width = width});
    CHECK(optimized.lp == doctest::Approx(unoptimized.lp).epsilon(1e-12));
    CHECK(optimized.values[2] == doctest::Approx(unoptimized.values[2]).epsilon(1e-11));
  }
}

}  // namespace ppc::test

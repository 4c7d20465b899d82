// The arguments and statements that a callback supports, and the contexts in which a solver may be called.
#include <doctest/doctest.h>

#include <atomic>
#include <cmath>
#include <thread>
#include <vector>

#include "ppc/error.h"
#include "ppc/random.h"
#include "tests/solvers/support.h"
#include "tests/support/models.h"

namespace ppc::test {
namespace {

constexpr std::string_view kFunctions = R"(
vector decay(real t, vector y, vector rates) { return -rates .* y; }
vector mixed(real t, vector y, int n, array[] real data_reals, tuple(array[] int, real) pair, matrix m,
             array[] row_vector rows_of) {
  return -(n * data_reals[pair.1[2]] * pair.2 + m[1, 2] + rows_of[2, 1]) * y;
}
real power_of(real x, int n) { return n == 0 ? 1 : x * power_of(x, n - 1); }
vector recursing(real t, vector y, real rate, int n) {
  if (n > 0) return recursing(t, y, rate, n - 1) * power_of(rate, 1);
  return -y;
}
vector looping(real t, vector y, real rate) {
  real total = 0;
  int n = 0;
  while (n < 3) {
    total += rate;
    n += 1;
  }
  return -total * y;
}
vector solving(real t, vector y, matrix a) { return -(a \ y); }
vector cubic(vector y, real x) { return y^3 - x; }
vector from_root(real t, vector y, real rate) {
  return -solve_newton_tol(cubic, [1]', 1e-14, 1e-13, 99, rate * y[1]^3);
}
real monomial(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) { return theta[1] * x; }
real inner(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) {
  return integrate_1d(monomial, 0, x, theta, rep_array(0.0, 0), x_i);
}
vector shot(vector y, real goal) {
  return ode_rk45_tol(decay, [1]', 0, {1.0}, 1e-12, 1e-12, 9999, y)[1] - goal;
}
real decayed(real rate, int n) {
  return n == 0 ? 0 : decayed(rate, n - 1) + ode_bdf(decay, [1]', 0, {n}, [rate]')[1, 1];
}
vector noisy(real t, vector y) {
  print("called");
  return -y;
})";

TEST_CASE("a callback takes arguments of any type") {
  check_against({kFunctions, R"(
    matrix[2, 2] m = to_matrix(p, 2, 2);
    result = ode_adams(mixed, [1]', 0, {0.2}, 2, times, ({1, 3}, p[1]), m', {p[1:2]', p[4] * [1, 2]})[1, 1];)"},
                "result = exp(-0.2 * (5 * p[1] + p[2] + p[4]));");
}

TEST_CASE("sizes may be large, or known only at run time") {
  for (const std::string size : {"13", "p[1] > 0 ? 13 : 2", "p[1] > 0 ? 1 : 2"}) {
    const std::string rates = "int n = " + size + "; vector[n] rates = p[1] * linspaced_vector(n, 1, 2);";
    check_against(
        {kFunctions,
         rates + "result = sum(ode_rk45_tol(decay, rates + p[2], 0, times, 1e-9, 1e-9, 999, rates)[2]);"},
        rates + "result = sum((rates + p[2]) .* exp(-rates));");
  }
}

TEST_CASE("a callback may recurse, loop and call kernels") {
  check_against({kFunctions, "result = ode_bdf(recursing, [1]', 0, times, p[1], 3)[2, 1];"},
                "result = exp(-p[1]^3);");
  check_against({kFunctions, "result = ode_bdf(looping, p[2:2], 0, times, p[1])[2, 1];"},
                "result = p[2] * exp(-3 * p[1]);");
  check_against({kFunctions, "result = sum(ode_bdf(solving, [1, 2]', 0, times, diag_matrix(p[1:2]))[2]);"},
                "result = exp(-1 / p[1]) + 2 * exp(-1 / p[2]);");
}

TEST_CASE("solvers nest") {
  check_against({kFunctions, "result = ode_bdf(from_root, p[2:2], 0, times, p[1])[2, 1];"},
                "result = p[2] * exp(-cbrt(p[1]));");
  check_against({kFunctions, "result = integrate_1d(inner, 0, p[4], {p[1]}, no_reals, no_ints);"},
                "result = p[1] * p[4]^3 / 6;");
  check_against({kFunctions, "result = solve_powell(shot, [1]', p[3])[1];"}, "result = -log(p[3]);");
}

TEST_CASE("a solver may be called in a loop, a branch or a recursion") {
  const std::string sum = "for (k in 1:3) result += exp(-k * p[1]);";
  check_against({kFunctions, "result = decayed(p[1], 3);"}, sum);
  check_against({kFunctions, R"(
    vector[1] y = [1]';
    for (k in 1:4) {
      if (k < p[4] + 1) {
        y = ode_bdf(decay, y, k - 1, {k}, p[1:1])[1];
        result += y[1];
      }
    })"},
                sum);
}

TEST_CASE("solvers run in transformed data and generated quantities") {
  const std::string source = "functions {" + std::string(kFunctions) + R"(}
    transformed data {
      vector[2] rates = [1, 2]';
      real known = ode_bdf(decay, [1, 1]', 0, {1.0}, rates)[1, 2];
    }
    parameters { real x; }
    generated quantities { real drawn = known + solve_newton_tol(cubic, [1]', 1e-12, 1e-12, 99, x)[1]; })";
  for (const bool optimize : {false, true}) {
    Rng rng(1, 0);
    std::array<double, 2> values{};
    const auto evaluator = make_model(source, "{}", {.optimize = optimize}).evaluator();
    CHECK_FALSE(evaluator->generate(std::array{27.0}, rng, values));
    CHECK(values[1] == doctest::Approx(std::exp(-2) + 3).epsilon(1e-8));
  }
}

TEST_CASE("a callback prints at each solve, even of data alone") {
  int line_count = 0;
  const SolverProgram program{kFunctions, "result = p[1] * ode_rk45(noisy, [1]', 0, times)[1, 1];"};
  const auto evaluator = program.compile({.print = [&](std::string_view) { ++line_count; }}).evaluator();
  std::array<double, 4> gradient{};
  evaluator->log_density_gradient(kPoint, gradient);
  const int first_line_count = line_count;
  evaluator->log_density_gradient(kPoint, gradient);
  CHECK(first_line_count > 0);
  CHECK(line_count == 2 * first_line_count);
}

TEST_CASE("a solve stops when it is cancelled") {
  for (const std::string method : {"rk45", "bdf"}) {
    std::atomic<bool> cancel = false;
    int line_count = 0;
    const auto print = [&](std::string_view) { cancel = ++line_count >= 5; };
    const SolverProgram program{kFunctions,
                                "result = p[1] * ode_" + method + "(noisy, [1]', 0, times)[1, 1];"};
    CHECK_THROWS_AS(program.compile({.print = print, .cancel = &cancel}).evaluator()->log_density(kPoint, {}),
                    Cancelled);
    CHECK(line_count <= 6);  // One call prints for each column of the Jacobian.
  }
}

TEST_CASE("threads solve concurrently") {
  const Model model = SolverProgram{kFunctions, R"(
    result = ode_bdf(from_root, p[2:2], 0, {0.1}, p[1])[1, 1] + solve_powell(shot, [1]', p[3])[1]
             + integrate_1d(inner, 0, p[4], {p[1]}, no_reals, no_ints);)"}
                          .compile();
  std::vector<std::array<double, 4>> gradients(4);
  const auto work = [&](std::size_t k) {
    const auto evaluator = model.evaluator();
    for (int repeat = 0; repeat < 5; ++repeat) evaluator->log_density_gradient(kPoint, gradients[k]);
  };
  {
    std::vector<std::jthread> threads;
    for (std::size_t k = 1; k < gradients.size(); ++k) threads.emplace_back(work, k);
  }
  work(0);
  CHECK(gradients[0][2] == doctest::Approx(-1 / kPoint[2]));
  for (const auto& gradient : gradients) CHECK(gradient == gradients[0]);
}

}  // namespace
}  // namespace ppc::test

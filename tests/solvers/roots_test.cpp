#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/solvers/support.h"

namespace ppc::test {
namespace {

// The first element of the Jacobian of `curves` is zero, so its factorization needs pivoting.
constexpr std::string_view kAlgebraicSystems = R"(
vector curves(vector y, vector theta) { return [y[2]^3 - theta[1], y[1] * y[2] - theta[2]]'; }
vector old_curves(vector y, vector theta, array[] real x_r, array[] int x_i) { return curves(y, theta); }
vector linear(vector y, matrix a, vector b) { return a * y - b; }
vector parabola(vector y, real lift) { return square(y) + lift; }
vector steep_parabola(vector y, real level) { return square(1e6 * y) - level; }
vector logarithm(vector y, real level) { return log(y) - level; }
vector too_short(vector y) { return y[2:]; }
vector rejecting(vector y) {
  if (y[1] < 2) reject("too low");
  return y;
})";

SolverProgram make_root_program(std::string_view call) {
  return {kAlgebraicSystems, fmt::format("result = sum({});", call)};
}

TEST_CASE("every algebraic solver finds where two curves cross") {
  for (const std::string_view call : {
           "solve_newton(curves, [1, 1]', p[1:2])",
           "solve_newton_tol(curves, p[3:4], 1e-12, 1e-12, 100, p[1:2])",
           "solve_powell(curves, [1, 1]', p[1:2])",
           "solve_powell_tol(curves, p[3:4], 1e-12, 1e-10, 100, p[1:2])",
           "algebra_solver(old_curves, [1, 1]', p[1:2], no_reals, no_ints)",
           "algebra_solver(old_curves, [1, 1]', p[1:2], no_reals, no_ints, 1e-12, 1e-10, 1e2)",
           "algebra_solver_newton(old_curves, [1, 1]', p[1:2], no_reals, no_ints)",
           "algebra_solver_newton(old_curves, [1, 1]', p[1:2], no_reals, no_ints, 1e-12, 1e-12, 1e2)",
       }) {
    check_against({kAlgebraicSystems, fmt::format("result = [1, 3] * {};", call)},
                  "result = p[2] / cbrt(p[1]) + 3 * cbrt(p[1]);", 1e-4);
  }
}

TEST_CASE("a root has derivatives with respect to a matrix, from a guess of zero") {
  constexpr std::string_view kMatrix = "matrix[3, 3] a = [[0.1, p[1], 2], [p[4], 1, p[2]], [1, 3, p[3]]];";
  for (const std::string_view method : {"newton", "powell"}) {
    check_against(
        {kAlgebraicSystems,
         fmt::format("{} result = [1, 2, 3] * solve_{}(linear, [0, 0, 0]', a, p[2:4]);", kMatrix, method)},
        fmt::format("{} result = [1, 2, 3] * (a \\ p[2:4]);", kMatrix), 1e-9);
  }
}

TEST_CASE("a failed search rejects the point") {
  for (const std::string_view method : {"newton", "powell"}) {
    const auto call = [&](std::string_view rest) {
      return make_root_program(fmt::format("solve_{}{}", method, rest));
    };
    check_rejects(call("(parabola, [3]', p[1])"), "no root was found");
    check_rejects(call("(logarithm, [-1]', p[1])"), "no root was found");
    check_rejects(call("_tol(parabola, [90]', 1e-9, 1e-9, 2, -p[1])"), "within the limit of 2 steps");
    check_rejects(call("(rejecting, p[4:4])"), "too low");
    check_rejects(call("(parabola, [0]', p[1] - 0.7)"), "the root has no derivative");
  }
}

TEST_CASE("the arguments of an algebraic solver are validated") {
  check_rejects(make_root_program("solve_newton(parabola, p / 0, -1)"),
                "(p / 0)[1] is inf, but must be finite");
  check_rejects(make_root_program("solve_newton_tol(parabola, p, -1, 1e-6, 9, -1)"),
                "the scaling step is -1");
  check_rejects(make_root_program("solve_powell_tol(parabola, p, 1e-6, -1, 9, -1)"),
                "the function tolerance is -1");
  check_rejects(make_root_program("solve_powell_tol(parabola, p, 1e-6, 1e-6, 0, -1)"), "the step limit is 0");
  check_ends_run(make_root_program("solve_powell(parabola, p[1:0], -1)"), "must not be empty");
  check_ends_run(make_root_program("solve_newton(too_short, p)"),
                 "too_short returned 3 values, but must return 4");
}

TEST_CASE("Newton's method shortens a step that ends where the function is NaN") {
  check_against(make_root_program("solve_newton(logarithm, [9]', p[1])"), "result = exp(p[1]);", 1e-3);
}

TEST_CASE("Newton's method finds a root that is smaller than its step tolerance") {
  check_against(make_root_program("1e6 * solve_newton(steep_parabola, [1e-3]', p[1])"),
                "result = sqrt(p[1]);", 2e-3);
}

}  // namespace
}  // namespace ppc::test

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/solvers/support.h"
#include "tests/support/models.h"

namespace ppc::test {
namespace {

constexpr std::string_view kSystems = R"(
vector spiral(real t, vector y, real damping, real turn) {
  return [-damping * y[1] - turn * y[2], turn * y[1] - damping * y[2]]';
}
array[] real old_spiral(real t, array[] real y, array[] real theta, array[] real x_r, array[] int x_i) {
  return to_array_1d(spiral(t, to_vector(y), theta[1], theta[2]));
}
vector spiral_at(real t, vector y0, real damping, real turn) {
  return exp(-damping * t) * [[cos(turn * t), -sin(turn * t)], [sin(turn * t), cos(turn * t)]] * y0;
}
vector forced(real t, vector y, real rate) { return rate * t * y; }
vector square_law(real t, vector y, real rate) { return rate * square(y); }
vector root_law(real t, vector y) { return -sqrt(y) - 1; }
vector expiring(real t, vector y, real end) { return sqrt(end - t) - y; }
vector too_long(real t, vector y) { return append_row(y, t); }
vector rejecting(real t, vector y) {
  if (t > 0.6) reject("too late");
  return -y;
}
vector robertson(real t, vector y, vector k) {
  real slow = 0.04 * k[1] * y[1] - 1e4 * k[2] * y[2] * y[3];
  real fast = 3e7 * k[3] * square(y[2]);
  return [-slow, slow - fast, fast]';
})";

constexpr std::string_view kWeighted = "for (k in 1:3) result += k * (y[k, 1] - 2 * y[k, 2]);";
constexpr std::string_view kSpiral =
    "array[3] vector[2] y; for (k in 1:3) y[k] = spiral_at(times[k], p[3:4], p[1], p[2]);";

/// Returns a program whose result is the first element of the solution.
SolverProgram make_ode_program(std::string_view call) {
  return {kSystems, fmt::format("result = {}[1, 1];", call)};
}

TEST_CASE("every ODE solver follows a spiral") {
  const auto check = [](std::string_view type, std::string_view call, double tolerance) {
    check_against({kSystems, fmt::format("{} y = {}; {}", type, call, kWeighted)},
                  fmt::format("{} {}", kSpiral, kWeighted), tolerance);
  };
  constexpr std::string_view kVectors = "array[3] vector[2]";
  for (const std::string_view method : {"rk45", "ckrk", "adams", "bdf"}) {
    check(kVectors, fmt::format("ode_{}(spiral, p[3:4], 0, times, p[1], p[2])", method), 1e-4);
    check(kVectors,
          fmt::format("ode_{}_tol(spiral, p[3:4], 0, times, 1e-12, 1e-12, 5000, p[1], p[2])", method), 1e-8);
  }
  check(kVectors,
        "ode_adjoint_tol_ctl(spiral, p[3:4], 0, times, 1e-11, [1e-11, 1e-12]', 1e-6, [1e-6, 1e-6]', 1e-6, "
        "1e-6, "
        "5000, 10, 1, 1, 2, p[1], p[2])",
        1e-7);
  constexpr std::string_view kOld =
      "integrate_ode{}(old_spiral, {{p[3], p[4]}}, 0, times, {{p[1], p[2]}}, no_reals, no_ints{})";
  check("array[3, 2] real", fmt::format(kOld, "", ""), 1e-4);
  check("array[3, 2] real", fmt::format(kOld, "_rk45", ", 1e-11, 1e-11, 1e4"), 1e-8);
  check("array[3, 2] real", fmt::format(kOld, "_adams", ""), 1e-6);
  check("array[3, 2] real", fmt::format(kOld, "_bdf", ", 1e-11, 1e-11, 1e4"), 1e-7);
}

TEST_CASE("the explicit methods take Stan's steps") {
  // From CmdStan 2.39, at tolerances so loose that different steps would change the result.
  const std::pair<std::string_view, double> cases[] = {
      {"ode_rk45_tol(spiral, p[3:4], 0, times, 1e-2, 1e-2, 99, p[1], p[2])[3, 1]", -0.03133101463269103},
      {"ode_ckrk_tol(spiral, p[3:4], 0, times, 1e-2, 1e-2, 99, p[1], p[2])[3, 1]", -0.02982262470348866},
      {"ode_rk45_tol(spiral, [1, 2]', p[3], {p[4]}, 1e-2, 1e-2, 99, p[1], p[2])[1, 1]", -0.6699880138177131},
  };
  for (const auto& [call, expected] : cases) {
    const auto evaluator = SolverProgram{kSystems, fmt::format("result = {};", call)}.compile().evaluator();
    std::array<double, kPoint.size()> gradient{};
    CHECK(evaluator->log_density_gradient(kPoint, gradient) == doctest::Approx(expected).epsilon(1e-12));
  }
}

TEST_CASE("an ODE's solution has derivatives with respect to its times") {
  for (const std::string_view method : {"rk45", "ckrk", "bdf"}) {
    check_against(
        {kSystems,
         fmt::format("array[3] vector[1] y = ode_{}_tol(forced, [2]', p[3], {{p[1], p[1], p[4]}}, 1e-11, "
                     "1e-11, 5000, p[2]); result = y[1, 1] + y[2, 1] + y[3, 1];",
                     method)},
        "result = 4 * exp(p[2] * (p[1]^2 - p[3]^2) / 2) + 2 * exp(p[2] * (p[4]^2 - p[3]^2) / 2);");
  }
}

TEST_CASE("an ODE may vary in its initial state alone, or not at all") {
  check_against(make_ode_program("ode_bdf(forced, p[1:1], 0, {1.0}, 3)"), "result = p[1] * exp(1.5);");
  check_against(make_ode_program("p[2] * ode_bdf(forced, [2]', 0, {1.0}, 3)"),
                "result = p[2] * 2 * exp(1.5);");
}

TEST_CASE("BDF solves a stiff system in few steps") {
  const auto solve = [](std::string_view method) {
    return SolverProgram{
        kSystems, fmt::format("result = ode_{}_tol(robertson, [1, 0, 0]', 0, {{40.0}}, 1e-12, 1e-14, 3000, "
                              "p[1:3] ./ [0.7, 1.3, 0.4]')[1, 1];",
                              method)};
  };
  for (const bool optimize : {false, true}) {
    const auto evaluator = solve("bdf").compile({.optimize = optimize}).evaluator();
    // From SciPy's Radau method.
    CHECK(evaluator->log_density(kPoint, {}) == doctest::Approx(0.71582706872).epsilon(1e-9));
    check_derivatives(*evaluator, kPoint);
  }
  check_rejects(solve("rk45"), "in ode_rk45_tol, time 40 was not reached within the limit of 3000 steps");
}

TEST_CASE("a failed integration rejects the point") {
  for (const std::string_view method : {"rk45", "ckrk", "adams", "bdf"}) {
    check_rejects(
        make_ode_program(fmt::format("ode_{}_tol(forced, p, 0, {{9.0}}, 1e-9, 1e-9, 3, p[1])", method)),
        "time 9 was not reached within the limit of 3 steps");
    check_rejects(make_ode_program(fmt::format("ode_{}(rejecting, p, 0, times)", method)), "too late");
    check_rejects(
        make_ode_program(fmt::format("ode_{}_tol(square_law, p, 0, times, 1e-6, 1e-6, 2000, p[2])", method)),
        "time 0.");
  }
  check_rejects(make_ode_program("ode_rk45(root_law, p[1:1], 0, {5.0})"),
                "element 1 of the state is not finite at time 5");
}

TEST_CASE("the arguments of an ODE solver are validated") {
  const auto check_arguments = [](std::string_view arguments, std::string_view expected) {
    check_rejects(make_ode_program(fmt::format("ode_rk45_tol(forced, {})", arguments)), expected);
  };
  check_arguments("p / 0, 0, times, 1e-6, 1e-6, 100, 1", "(p / 0)[1] is inf, but must be finite");
  check_arguments("p, log(-p[1]), times, 1e-6, 1e-6, 100, 1", "is nan, but must be finite");
  check_arguments("p, 0.5, times, 1e-6, 1e-6, 100, p[1]",
                  "times[1] is 0.5, but must be greater than the initial time, 0.5");
  check_arguments("p, 0, {2, p[1]}, 1e-6, 1e-6, 100, 1",
                  "is 0.7, but must be no less than the time before it, 2");
  check_arguments("p, 0, times, 0, 1e-6, 100, 1",
                  "the relative tolerance is 0, but must be positive and finite");
  check_arguments("p, 0, times, 1e-6, -1, 100, 1",
                  "the absolute tolerance is -1, but must be positive and finite");
  check_arguments("p, 0, times, 1e-6, 1e-6, 0, 1", "the step limit is 0, but must be positive");
  check_arguments("p, 0, times, 1e-6, 1e-6, 100, p[1] / 0", "is inf, but must be finite");
  check_ends_run(make_ode_program("ode_bdf(forced, p[1:0], 0, times, 1)"), "must not be empty");
  check_ends_run(make_ode_program("ode_bdf(forced, p, 0, no_reals, 1)"), "no_reals must not be empty");
  check_ends_run(make_ode_program("ode_bdf(too_long, p, 0, times)"),
                 "too_long returned 5 values, but must return 4");
  constexpr std::string_view kAdjoint =
      "ode_adjoint_tol_ctl(forced, p[1:1], 0, times, 1e-6, {}, 1e-6, [1e-6]', 1e-6, 1e-6, 99, 9, 1, {}, 1, "
      "1)";
  check_ends_run(make_ode_program(fmt::format(kAdjoint, "[1e-6]'", 3)),
                 "the forward solver is 3, but must be 1 or 2");
  check_ends_run(make_ode_program(fmt::format(kAdjoint, "[1e-6, 1e-6]'", 1)), "sizes must match");
}

TEST_CASE("a multistep method stops when its steps no longer advance the time") {
  for (const std::string_view method : {"adams", "bdf"}) {
    check_rejects(make_ode_program(fmt::format("ode_{}(expiring, [1, 2]', 0, {{5.0}}, 0.5)", method)),
                  "no step size met the tolerances");
  }
}

TEST_CASE("an ODE may run on any scale of time") {
  for (const std::string_view method : {"rk45", "ckrk", "adams", "bdf"}) {
    check_against(
        make_ode_program(fmt::format("ode_{}(square_law, p[1:1], 0, {{1e-18}}, -1e18 * p[2])", method)),
        "result = p[1] / (1 + p[1] * p[2]);", 1e-5);
  }
}

}  // namespace
}  // namespace ppc::test

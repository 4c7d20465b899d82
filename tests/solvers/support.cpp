#include "tests/solvers/support.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <limits>

#include "ppc/error.h"
#include "tests/support/messages.h"
#include "tests/support/models.h"

namespace ppc::test {
namespace {

constexpr std::string_view kProgram = R"(functions {{
{}
}}
transformed data {{
  array[0] real no_reals;
  array[0] int no_ints;
  array[3] real times = {{0.5, 1.0, 2.5}};
}}
parameters {{
  vector[4] p;
}}
model {{
  real result = 0;
  {}
  target += result;
}}
)";

using Vector = std::array<double, kPoint.size()>;

}  // namespace

Model SolverProgram::compile(ModelOptions options) const {
  return make_model(fmt::format(kProgram, functions, statements), "{}", std::move(options));
}

void check_against(const SolverProgram& program, std::string closed_form, double tolerance) {
  CAPTURE(program.statements);
  const auto near = [&](double x) { return doctest::Approx(x).epsilon(tolerance); };
  const Model oracle = SolverProgram{program.functions, std::move(closed_form)}.compile({.optimize = false});
  Vector expected{};
  const double value = oracle.evaluator()->log_density_gradient(kPoint, expected);
  const Vector direction{1, -2, 3, 0.5};
  for (const bool optimize : {false, true}) {
    CAPTURE(optimize);
    const auto evaluator = program.compile({.optimize = optimize}).evaluator();
    Vector gradient{};
    CHECK(evaluator->log_density_gradient(kPoint, gradient) == near(value));
    CHECK(evaluator->log_density(kPoint, {}) == near(value));
    double expected_derivative = 0;
    for (std::size_t k = 0; k < gradient.size(); ++k) {
      CAPTURE(k);
      CHECK(gradient[k] == near(expected[k]));
      expected_derivative += direction[k] * gradient[k];
    }
    CHECK(evaluator->directional_derivative(kPoint, direction) ==
          doctest::Approx(expected_derivative).epsilon(1e-9));
  }
}

void check_rejects(const SolverProgram& program, std::string_view expected) {
  CAPTURE(program.statements);
  for (const bool optimize : {false, true}) {
    const auto evaluator = program.compile({.optimize = optimize}).evaluator();
    Vector gradient{};
    CHECK_FALSE(evaluator->log_density_gradient(kPoint, gradient) > -std::numeric_limits<double>::infinity());
    if (!optimize) continue;
    check_contains(evaluator->explain_rejection(kPoint).value_or("accepted"), expected);
  }
}

void check_ends_run(const SolverProgram& program, std::string_view expected) {
  CAPTURE(program.statements);
  for (const bool optimize : {false, true}) {
    const auto evaluator = program.compile({.optimize = optimize}).evaluator();
    Vector gradient{};
    CHECK_THROWS_WITH_AS(evaluator->log_density_gradient(kPoint, gradient),
                         doctest::Contains(std::string(expected).c_str()), Error);
  }
}

}  // namespace ppc::test

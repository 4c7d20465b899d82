#include <doctest/doctest.h>

#include <cmath>

#include "ppc/error.h"
#include "tests/support/models.h"

namespace ppc {
namespace {

/// scale * sum over i and j of (10 i + j) m[i, j]^power
double weighted_powers(std::span<const HostArgument> arguments) {
  const HostArgument& m = arguments[0];
  const double power = arguments[1].values[0];
  const HostArgument& scale = arguments[2];
  if (!arguments[1].gradient.empty()) throw std::logic_error("an int needs no derivative");
  if (scale.values[0] < 0) throw std::domain_error("the scale is negative");
  if (scale.values[0] > 100) throw std::runtime_error("the host failed");
  double sum = 0;
  for (std::int64_t k = 0; k < std::ssize(m.values); ++k) {
    const std::int64_t weight = 10 * (k / m.shape[1] + 1) + k % m.shape[1] + 1;
    const double lower = static_cast<double>(weight) * std::pow(m.values[k], power - 1);
    sum += lower * m.values[k];
    if (!m.gradient.empty()) m.gradient[k] = scale.values[0] * power * lower;
  }
  if (!scale.gradient.empty()) scale.gradient[0] = sum;
  return scale.values[0] * sum;
}

constexpr auto kDeclaration = "real powers(matrix m, int power, real scale);";
constexpr auto kDefinition = R"(real powers(matrix m, int power, real scale) {
  real total = 0;
  for (i in 1:rows(m)) for (j in 1:cols(m)) total += (10 * i + j) * m[i, j] ^ power;
  return scale * total;
})";

Model make_model_with(const std::string& function, bool optimize = true) {
  const std::string source = "functions {" + function + R"(}
    transformed data { matrix[1, 2] fixed = [[2, 3]]; }
    parameters { matrix[2, 3] m; real s; }
    model { for (k in 2:3) target += -log(powers(m' * 2, k, s)) * powers(fixed, k, 0.01); })";
  return {Program::from_source(source, "model.stan", {.host_functions = {{"powers", weighted_powers}}}),
          {},
          {.optimize = optimize}};
}

TEST_CASE("a host function has the same derivatives as its Stan equivalent") {
  const std::vector point{0.3, 0.7, 1.1, 0.2, 0.9, 0.5, 1.5};
  const auto compute_results = [&](const Model& model) {
    const auto evaluator = model.evaluator();
    test::check_derivatives(*evaluator, point);
    std::vector<double> values(7 + 7 * 7);
    const double lp = evaluator->log_density_gradient(point, std::span(values).first(7));
    evaluator->hessian(point, std::span(values).subspan(7));
    values.push_back(lp);
    return values;
  };
  const std::vector<double> expected = compute_results(make_model_with(kDefinition));
  for (const bool optimize : {false, true}) {
    const std::vector<double> actual = compute_results(make_model_with(kDeclaration, optimize));
    for (std::size_t k = 0; k < actual.size(); ++k)
      CHECK(actual[k] == doctest::Approx(expected[k]).epsilon(1e-6));
  }
}

TEST_CASE("a host function rejects a point or ends the run, with its own message") {
  const auto evaluator = make_model_with(kDeclaration).evaluator();
  std::vector point{0.3, 0.7, 1.1, 0.2, 0.9, 0.5, -1.0};
  std::vector<double> gradient(7);
  CHECK(evaluator->log_density_gradient(point, gradient) == -INFINITY);
  CHECK(evaluator->explain_rejection(point).value_or("").contains("the scale is negative"));
  point.back() = 101;
  CHECK_THROWS_WITH_AS(evaluator->log_density_gradient(point, gradient), doctest::Contains("the host failed"),
                       Error);
}

TEST_CASE("a declaration without a matching host function is an error") {
  CHECK_THROWS_WITH_AS(make_model_with("real other(real x);"), doctest::Contains("never defined"), Error);
  CHECK_THROWS_WITH_AS(make_model_with("vector powers(real x);"), doctest::Contains("returns a real"), Error);
}

}  // namespace
}  // namespace ppc

#include "tests/support/models.h"

#include <doctest/doctest.h>

#include <vector>

#include <cmath>

#include "runtime/differences.h"

namespace ppc::test {

Model make_model(std::string source, std::string_view json, ModelOptions options) {
  return {Program::from_source(std::move(source)), parse_json_data(json, "data.json"), std::move(options)};
}

void check_derivatives(Evaluator& evaluator, std::span<const double> point, DensityTerms terms) {
  constexpr double kStep = 1e-5;
  std::vector<double> gradient(point.size());
  const double lp = evaluator.log_density_gradient(point, gradient);
  CHECK(lp == doctest::Approx(evaluator.log_density(point, terms)).epsilon(1e-11));
  for (std::size_t k = 0; k < point.size(); ++k) {
    CAPTURE(k);
    std::vector<double> direction(point.size());
    direction[k] = 1;
    CHECK(gradient[k] == doctest::Approx(evaluator.directional_derivative(point, direction)).epsilon(1e-10));

    const auto evaluate_shifted = [&](double step) {
      std::vector<double> shifted(point.begin(), point.end());
      shifted[k] += step;
      return evaluator.log_density(shifted, terms);
    };
    CHECK(gradient[k] ==
          doctest::Approx((evaluate_shifted(kStep) - evaluate_shifted(-kStep)) / (2 * kStep)).epsilon(1e-6));
  }

  std::vector<double> direction(point.size());
  for (std::size_t k = 0; k < point.size(); ++k) direction[k] = std::cos(static_cast<double>(k));
  std::vector<double> exact(point.size());
  std::vector<double> estimate(point.size());
  if (!evaluator.hessian_product(point, direction, exact)) return;
  hessian_product_by_differences(evaluator, point, direction, estimate);
  for (std::size_t k = 0; k < point.size(); ++k)
    CHECK(exact[k] == doctest::Approx(estimate[k]).epsilon(1e-6));
}

}  // namespace ppc::test

// Checks the log Jacobian of each constrained type, and its gradient, against finite differences.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "ppc/model.h"
#include "ppc/random.h"

namespace ppc::test {
namespace {

struct Transform {
  const char* declaration;  ///< The declaration of the parameter x.
  const char* coordinates;  ///< A container of as many elements of x as it has degrees of freedom.
  double constant = 0;      ///< The constant that Stan omits from the log Jacobian.
};

const Transform kTransforms[] = {
    {"real<lower=2> x", "[x]"},
    {"real<upper=2> x", "[x]"},
    {"real<offset=2, multiplier=3> x", "[x]"},
    {"vector<lower=[-1, 0, log(0), log(0)]', upper=[2, -log(0), 1, -log(0)]'>[4] x", "x"},
    {"ordered[3] x", "x"},
    {"positive_ordered[3] x", "x"},
    {"simplex[4] x", "x[1:3]"},
    {"sum_to_zero_vector[4] x", "x[1:3]", -0.5 * std::log(4)},
    {"sum_to_zero_matrix[3, 2] x", "x[1:2, 1]", -0.5 * std::log(3) - std::log(2)},
    {"column_stochastic_matrix[3, 2] x", "x[1:2]"},
    {"row_stochastic_matrix[2, 3] x", "x[:, 1:2]"},
    {"cholesky_factor_corr[4] x", "[x[2, 1], x[3, 1], x[3, 2], x[4, 1], x[4, 2], x[4, 3]]"},
    {"corr_matrix[4] x", "[x[2, 1], x[3, 1], x[3, 2], x[4, 1], x[4, 2], x[4, 3]]"},
    {"cholesky_factor_cov[3, 2] x", "append_row(x[:, 1], x[2:3, 2])"},
    {"cov_matrix[3] x", "[x[1, 1], x[2, 1], x[2, 2], x[3, 1], x[3, 2], x[3, 3]]"},
};

constexpr double kStep = 1e-5;

std::vector<double> shift_coordinate(std::vector<double> point, std::size_t coordinate, double distance) {
  point[coordinate] += distance;
  return point;
}

/// Returns the log absolute determinant, from the norms of the columns after Gram-Schmidt orthogonalisation.
double compute_log_determinant(std::vector<std::vector<double>> columns) {
  const auto dot = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  double total = 0;
  for (auto column = columns.begin(); column != columns.end(); ++column) {
    for (auto earlier = columns.begin(); earlier != column; ++earlier) {
      const double projection = dot(*column, *earlier) / dot(*earlier, *earlier);
      for (std::size_t k = 0; k < column->size(); ++k) (*column)[k] -= projection * (*earlier)[k];
    }
    total += 0.5 * std::log(dot(*column, *column));
  }
  return total;
}

void check_jacobian(const Transform& transform) {
  const std::string parameters = fmt::format("parameters {{ {}; }}", transform.declaration);
  const std::size_t size = Model(Program::from_source(parameters), {}).dimension();
  const std::string outputs =
      fmt::format("generated quantities {{ vector[{}] c = to_vector({}); }}", size, transform.coordinates);
  const Model model(Program::from_source(parameters + outputs), {});
  const auto evaluator = model.evaluator();
  const auto coordinates = [&](const std::vector<double>& point) {
    std::vector<double> values(model.column_names().size());
    Rng rng(1, 0);
    REQUIRE(!evaluator->generate(point, rng, values));
    return std::vector<double>(values.end() - static_cast<std::ptrdiff_t>(size), values.end());
  };

  std::vector<double> point(size);
  for (std::size_t k = 0; k < size; ++k) point[k] = std::sin(2.0 * k + 1);
  std::vector<double> gradient(size);
  std::vector<double> unused(size);
  const double log_jacobian = evaluator->log_density_gradient(point, gradient);
  std::vector<std::vector<double>> columns;
  for (std::size_t k = 0; k < size; ++k) {
    const std::vector<double> above = shift_coordinate(point, k, kStep);
    const std::vector<double> below = shift_coordinate(point, k, -kStep);
    const std::vector<double> start = coordinates(below);
    std::vector<double>& column = columns.emplace_back(coordinates(above));
    for (std::size_t i = 0; i < size; ++i) column[i] = (column[i] - start[i]) / (2 * kStep);
    const double difference =
        evaluator->log_density_gradient(above, unused) - evaluator->log_density_gradient(below, unused);
    CHECK(gradient[k] == doctest::Approx(difference / (2 * kStep)).epsilon(1e-7));
  }
  CHECK(log_jacobian + transform.constant == doctest::Approx(compute_log_determinant(columns)).epsilon(1e-7));
}

TEST_CASE("library transforms add their log Jacobians") {
  for (const Transform& transform : kTransforms) {
    INFO(std::string(transform.declaration));
    check_jacobian(transform);
  }
}

TEST_CASE("library transforms of arrays add a term for each member") {
  const Model model(Program::from_source(R"(
    parameters { array[2, 1] vector[2] y; }
    transformed parameters { array[2, 1] vector[2] x = unit_vector_jacobian(y); })"),
                    {});
  const std::vector<double> point{1, 2, 3, -4};
  std::vector<double> gradient(point.size());
  CHECK(model.evaluator()->log_density_gradient(point, gradient) == doctest::Approx(-15));
  CHECK(gradient == std::vector<double>{-1, -2, -3, 4});
}

}  // namespace
}  // namespace ppc::test

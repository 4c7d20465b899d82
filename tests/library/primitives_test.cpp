// Covers what the tables cannot: second derivatives, which Hessians use, and arguments that the library's
// checks reject.
#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "stdlib/kernels/call_primitive.h"
#include "stdlib/kernels/families.h"

namespace ppc::test {
namespace {

double call_with(const abi::Primitive& primitive, const std::vector<double>& x) {
  return abi::call_primitive(primitive.address, primitive.arity, x.data(), 1);
}

struct Point {
  std::string_view name;
  std::size_t first_real = 0;  ///< The arguments before it are flags and counts.
  std::vector<double> arguments;
};

TEST_CASE("second derivatives of primitives match differences of the first") {
  const std::vector<Point> points{
      {"log_gamma_tail", 1, {0, 2.5, 1.2}},
      {"log_gamma_tail", 1, {1, 3, 9}},
      {"log_beta_tail", 0, {2, 3, 0.4}},
      {"log_student_tail", 0, {-1.5, 4}},
      {"log_student_tail", 0, {0, 4}},
      {"log_beta_binomial_tail", 2, {3, 10, 2.5, 4}},
      {"log_beta_neg_binomial_tail", 2, {1, 90, 2, 4, 2.5}},
      {"log_skew_normal_integral", 0, {-4, 1.5}},
      {"log_mills_ratio_increment", 0, {-6, 0.5}},
      {"gauss_series", 0, {1.5, 2.2, 3.1, -5000}},
      {"log_bessel_i", 0, {0.7, 3}},
      {"gauss_series", 0, {1.5, 2.2, 3.1, -0.4}},
      {"log_von_mises_tail", 0, {0.3, 1, 2}},
      {"log_wiener", 1, {0, 0.7, 1.5, 0.4, 0.8, 0.6, 0.2, 0.15}},
  };
  for (const Point& point : points) {
    const abi::Primitive* primitive = abi::find_primitive(point.name);
    REQUIRE(primitive != nullptr);
    const auto evaluate_shifted = [&](std::size_t shifted_index, double shift, std::size_t path) {
      std::vector<double> x = point.arguments;
      x[shifted_index] += shift;
      x.push_back(static_cast<double>(path));
      return call_with(*primitive, x);
    };
    for (std::size_t i = point.first_real; i < point.arguments.size(); ++i) {
      for (std::size_t j = point.first_real; j < point.arguments.size(); ++j) {
        constexpr double kStep = 1e-5;
        INFO(point.name, " by arguments ", i + 1, " and ", j + 1);
        const double difference =
            (evaluate_shifted(j, kStep, i + 1) - evaluate_shifted(j, -kStep, i + 1)) / (2 * kStep);
        CHECK(evaluate_shifted(j, 0, 10 * (i + 1) + j + 1) == doctest::Approx(difference).epsilon(1e-7));
      }
    }
    CHECK(std::isnan(evaluate_shifted(0, 0, 222)));
  }
}

TEST_CASE("the primitives from Boost do not throw for any argument") {
  const std::vector<double> extremes{0,     1,     -1,     2,        1e-320,    -1e-320, 1e19,
                                     -1e19, 1e308, -1e308, HUGE_VAL, -HUGE_VAL, NAN};
  for (const abi::Primitive& primitive : abi::get_special_primitives()) {
    const bool takes_order = primitive.name == "polygamma" || primitive.name.starts_with("bessel");
    for (const double first : takes_order ? std::vector{1.0, 2.0, 3.0} : extremes) {
      for (const double second : extremes) {
        INFO(primitive.name, " at ", first, " and ", second);
        CHECK_NOTHROW(call_with(primitive, {first, second}));
      }
    }
  }
}

}  // namespace
}  // namespace ppc::test

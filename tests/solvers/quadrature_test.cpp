#include <doctest/doctest.h>
#include <fmt/core.h>

#include <latch>
#include <thread>

#include "tests/solvers/support.h"

namespace ppc::test {
namespace {

constexpr std::string_view kIntegrands = R"(
real bell(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) {
  return exp(normal_lpdf(x | theta[1], theta[2]));
}
real beta_kernel(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) {
  return x^(theta[1] - 1) * (x > 0.5 ? xc : 1 - x)^(theta[2] - 1);
}
real lacks_complement(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) {
  return is_nan(xc) * exp(-abs(x) * theta[1]);
}
real power(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) {
  return theta[1] * x_r[1] * x^x_i[1];
}
real fixed_peak(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) {
  return theta[1] * exp(normal_lpdf(x | x_i[1] + theta[2], 0.1));
}
real peak_on_background(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) {
  return exp(normal_lpdf(x | 3, 1)) + theta[1] * exp(normal_lpdf(x | theta[2], 0.01))
         + exp(normal_lpdf(x | x_r[1], 0.01));
}
real peak_and_poles(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) {
  return x^(theta[1] - 1) * (x > 0.5 ? xc : 1 - x)^(theta[2] - 1) + exp(normal_lpdf(x | theta[3], 1e-5));
}
real rejects_at_argument(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) {
  if (x == theta[1]) reject("undefined");
  return theta[1] * x;
}
real steps(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) {
  return floor(theta[1] * x);
})";

SolverProgram make_integral_program(std::string_view function, std::string_view lower, std::string_view upper,
                                    std::string_view rest = "{p[1], p[2]}, no_reals, no_ints") {
  return {kIntegrands, fmt::format("result = integrate_1d({}, {}, {}, {});", function, lower, upper, rest)};
}

constexpr std::string_view kBelow = "negative_infinity()";
constexpr std::string_view kAbove = "positive_infinity()";

TEST_CASE("integrate_1d takes finite and infinite limits on either side of zero") {
  const auto mass_below = [](std::string_view limit) -> std::string {
    return limit == kBelow ? "0" : limit == kAbove ? "1" : fmt::format("Phi(({} - p[1]) / p[2])", limit);
  };
  const std::pair<std::string_view, std::string_view> limits[] = {
      {"p[3]", "p[4]"}, {"-p[3]", "p[4]"}, {"p[3]", kAbove}, {"-p[3]", kAbove},
      {kBelow, "p[4]"}, {kBelow, "-p[3]"}, {kBelow, kAbove}, {"p[3]", "0.4"},
  };
  for (const auto& [lower, upper] : limits) {
    check_against(make_integral_program("bell", lower, upper),
                  fmt::format("result = {} - {};", mass_below(upper), mass_below(lower)), 1e-8);
  }
}

TEST_CASE("the complement resolves a pole at a limit, and is NaN if a limit is infinite") {
  check_against(make_integral_program("beta_kernel", "0", "1", "{p[1], p[3]}, no_reals, no_ints, 1e-12"),
                "result = beta(p[1], p[3]);", 1e-10);
  check_against(make_integral_program("lacks_complement", "-1", kAbove), "result = (2 - exp(-p[1])) / p[1];",
                1e-8);
}

TEST_CASE("integrate_1d finds a narrow peak whose location is not an argument") {
  const std::pair<std::string_view, std::string_view> limits[] = {
      {kBelow, kAbove}, {"0", kAbove}, {kBelow, "1e4"}, {"-1e6", "1e6"}};
  for (const auto& [lower, upper] : limits) {
    check_against(make_integral_program("fixed_peak", lower, upper, "{p[1], p[2]}, no_reals, {500}"),
                  "result = p[1];", 1e-7);
  }
}

TEST_CASE("integrate_1d finds narrow peaks at its arguments, beside other mass") {
  check_against(make_integral_program("bell", kBelow, kAbove, "{1e5 * p[1], p[2]}, no_reals, no_ints"),
                "result = 1;", 1e-6);
  for (const std::string_view upper : {kAbove, std::string_view("1000")}) {
    check_against(
        make_integral_program("peak_on_background", kBelow, upper, "{p[1], 50 + p[2]}, {-400.0}, no_ints"),
        "result = 2 + p[1];", 1e-6);
  }
}

TEST_CASE("the complement refers to the limits after a split at a peak") {
  for (const std::string_view location : {"0.31", "0.83"}) {
    check_against(make_integral_program("peak_and_poles", "0", "1",
                                        fmt::format("{{p[1], p[3], {}}}, no_reals, no_ints", location)),
                  "result = beta(p[1], p[3]) + 1;", 1e-7);
  }
}

TEST_CASE("an integrand may fail at an argument's value, or be zero everywhere") {
  check_against(make_integral_program("rejects_at_argument", "0", "2"), "result = 2 * p[1];", 1e-9);
  check_against(make_integral_program("power", "0", "2", "{p[1]}, {0.0}, {1}"), "result = 0;", 1e-12);
}

TEST_CASE("an integrand gets its data") {
  check_against(make_integral_program("power", "0", "p[4]", "{p[1]}, {5.0}, {2}"),
                "result = 5 * p[1] * p[4]^3 / 3;", 1e-9);
  check_against(make_integral_program("power", "0", "p[4]", "{2.0}, {5.0}, {2}"), "result = 10 * p[4]^3 / 3;",
                1e-9);
}

TEST_CASE("an integral that cannot be computed rejects the point") {
  check_rejects(make_integral_program("bell", "p[4]", "1"),
                "p[4] is 2.1, but must be no greater than the upper limit, 1");
  check_rejects(make_integral_program("bell", kAbove, kAbove), "both limits are inf");
  check_rejects(make_integral_program("bell", "0", "1", "{0, -p[2]}, no_reals, no_ints"), "must be positive");
  check_rejects(make_integral_program("power", "0", "1", "{p[1]}, {1.0}, {-2}"), "in integrate_1d, the");
  check_rejects(make_integral_program("power", "1", kAbove, "{p[1]}, {1.0}, {2}"),
                "has no finite integral from 1 to inf");
  check_rejects(make_integral_program("steps", "0", "9"), "above the tolerance");
}

// An integral that never converges uses every level of nodes, which Boost computes lazily.
TEST_CASE("threads may start to integrate at the same moment") {
  constexpr int kThreads = 8;
  const Model model = make_integral_program("steps", "0", "9", "{p[1]}, no_reals, no_ints, 1e-14").compile();
  std::array<std::string, kThreads> messages;
  std::latch ready(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (std::string& message : messages) {
    threads.emplace_back([&, evaluator = model.evaluator()] {
      (void)evaluator->explain_rejection(std::array{0.0, 0.0, 0.0, 0.0});  // Compiles, and needs few levels.
      ready.arrive_and_wait();
      message = evaluator->explain_rejection(kPoint).value_or("accepted");
    });
  }
  threads.clear();
  for (const std::string& message : messages) CHECK(message == model.evaluator()->explain_rejection(kPoint));
}

}  // namespace
}  // namespace ppc::test

#include "runtime/driver/rejection_cause.h"

#include <doctest/doctest.h>

#include <cmath>
#include <memory>

#include "ppc/evaluations.h"
#include "runtime/model/mismatch.h"
#include "tests/support/messages.h"
#include "tests/support/models.h"

namespace ppc::test {
namespace {

using Point = std::vector<double>;
using Kind = RejectionDetails::Kind;

std::string find_cause(const Model& model, const Point& draw, const Point& rejected) {
  REQUIRE(std::isfinite(model.evaluator()->probe_log_density(draw)));
  REQUIRE_FALSE(std::isfinite(model.evaluator()->probe_log_density(rejected)));
  const ChainReport report{.rejections = {.count = 1, .examples = {rejected}}};
  return find_rejection_cause(model, {&report, 1}, draw, nullptr);
}

std::string find_cause(const std::string& source, const Point& draw, const Point& rejected) {
  return find_cause(make_model(source), draw, rejected);
}

TEST_CASE("a missing bound is reported with the declaration that it needs") {
  check_contains(
      find_cause("parameters { real m; real s; } model { [1, 3, 2] ~ normal(m, s); }", {2, 1}, {40, -3}),
      {"model.stan:1:", "must be positive", "declaration of `s`", "`<lower=0>`"});
  check_contains(
      find_cause("parameters { vector[3] v; } model { v ~ normal(0, 9); 2 ~ normal(0, sqrt(v[2])); }",
                 {1, 4, 1}, {5, -1, 5}),
      {"`v[2]`", "`<lower=0>`"});
  check_contains(find_cause("parameters { real p; } model { 30 ~ binomial(100, p); }", {0.3}, {1.7}),
                 "`<lower=0, upper=1>`");
  check_contains(
      find_cause("parameters { real<lower=0> s; } model { s ~ uniform(0, 250); s ~ normal(1, 1); }", {0},
                 {9}),
      "`<upper=250>`");
}

TEST_CASE("a missing constraint between parameters is reported") {
  check_contains(
      find_cause(
          "parameters { vector[2] c; } model { c ~ normal([-3, 3], 0.1); 2 ~ ordered_logistic(0, c); }",
          {-3.0123456, 3.0123456}, {1, -1}),
      {"model.stan:1:", "`ordered`"});
  check_contains(find_cause("parameters { real a; real b; } model { {50, 80} ~ poisson(a + b * [1, 2]); }",
                            {20.123456, 30.123456}, {-90, 1}),
                 "link function");
}

TEST_CASE("a rounding failure inside the posterior is reported") {
  check_contains(
      find_cause("parameters { real x; } model { x ~ normal(30, 9); target += log(inv_logit(x) < 1); }", {30},
                 {50}),
      "the posterior extends");
}

TEST_CASE("overflow, underflow and rounding far from the posterior are not reported") {
  const std::string scale =
      "parameters { real m; real<lower=0> s; } model { s ~ normal(0, 5); [1, 3] ~ normal(m, s); }";
  for (const Point& rejected : {Point{2, 800}, {2, -800}, {1e200, 0}, {-1e9, 1e9}})
    CHECK(find_cause(scale, {2, 0}, rejected) == "");
  CHECK(find_cause("parameters { real x; } model { {0, 1} ~ bernoulli(inv_logit(x)); }", {0.1}, {45}) == "");
  CHECK(find_cause("parameters { real<lower=0, upper=1> p; } model { p ~ beta(2, 2); 0 ~ bernoulli(p); }",
                   {0.1}, {45}) == "");
  CHECK(find_cause("parameters { ordered[2] c; } model { c ~ normal(0, 1); 2 ~ ordered_logistic(0, c); }",
                   {-1, 0}, {3, -60}) == "");
  CHECK(find_cause(R"(parameters { real<lower=0> length; } model { length ~ lognormal(0, 0.3);
      [1, 2, 1, 0]' ~ multi_normal(zeros_vector(4), gp_exp_quad_cov({1.0, 2, 3, 4}, 1.0, length)); })",
                   {0}, {25}) == "");
}

TEST_CASE("a solver's error or failure far from the posterior is not reported") {
  const std::string source = R"(functions { vector decay(real t, vector y, real k) { return -k * y; } }
    parameters { real<lower=0> k; }
    model { {60, 40} ~ poisson(100 * to_vector(ode_rk45(decay, [1]', 0, {0.5, 1.0}, k)[:, 1])); })";
  const Model model = make_model(source);
  for (const double log_rate : {4.0, 4.5, 5.0, 5.5, 6.0, 6.5, 7.0, 16.0}) {
    if (!std::isfinite(model.evaluator()->probe_log_density(Point{log_rate})))
      CHECK(find_cause(model, {0}, {log_rate}) == "");
  }
}

/// Simulates a miscompilation. Optimised code calls a host function of data once, when it is compiled, and
/// the function's value changes after that. Only optimised code then rejects points under `bound`.
Model make_miscompiled_model(double bound) {
  const auto value = std::make_shared<double>(bound);
  const HostFunction get_bound = [value](std::span<const HostArgument>) { return *value; };
  const Model model(Program::from_source(R"(functions { real get_bound(real unused); }
      parameters { real x; } model { x ~ std_normal(); if (x < get_bound(0)) reject("too low"); })",
                                         "model.stan", {.host_functions = {{"get_bound", get_bound}}}),
                    {});
  model.evaluator()->probe_log_density(Point{0});
  *value = -INFINITY;
  return model;
}

TEST_CASE("a point that only optimised code rejects is an internal error") {
  const auto check_internal_error = [](const std::string& message) {
    check_contains(message, {"internal error", "-O0", "report it"});
    CHECK_FALSE(contains_text(message, "-inf"));
    CHECK_FALSE(contains_text(message, "declare"));
  };
  const Model model = make_miscompiled_model(-1);
  check_internal_error(model.evaluator()->explain_rejection(Point{-2}).value_or(""));
  check_internal_error(format_evaluations_json(model, {{-2}}, {}, {}));
  check_internal_error(sample(model, {{.seed = 1, .draws = 10}}, {}).rejection_cause);
  check_internal_error(catch_error_message([] { sample(make_miscompiled_model(100), {}, {}); }));
  CHECK_FALSE(model.evaluator()->explain_rejection(Point{2}));
}

TEST_CASE("a mismatch that floating-point arithmetic explains is not an internal error") {
  const auto classify = [](const model::LogDensityFunction& unoptimized,
                           const model::LogDensityFunction& optimized) {
    return model::classify_mismatch(Point{1}, unoptimized, optimized).kind;
  };
  const auto accept = [](std::span<const double>) { return 0.0; };
  const auto reject = [](std::span<const double>) { return -HUGE_VAL; };
  CHECK(classify(accept, reject) == Kind::InternalError);
  const auto overflow = [](std::span<const double> x) { return -1e308 * x[0] - 1e308 * x[0]; };
  CHECK(classify(accept, overflow) == Kind::FloatingPoint);
  const auto underflow = [](std::span<const double> x) { return std::log(std::exp(-740 * x[0])); };
  CHECK(classify(underflow, reject) == Kind::FloatingPoint);
  const auto on_boundary = [](std::span<const double> x) { return x[0] <= 1 ? 0 : -HUGE_VAL; };
  CHECK(classify(on_boundary, reject) == Kind::FloatingPoint);
}

}  // namespace
}  // namespace ppc::test

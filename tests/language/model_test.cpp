#include <doctest/doctest.h>

#include <cmath>
#include <thread>

#include "ppc/random.h"
#include "tests/support/messages.h"
#include "tests/support/models.h"

namespace ppc::test {
namespace {

Data parse_initial_values(std::string_view json) { return parse_json_data(json, "init.json"); }

constexpr const char* kNested = R"(
  parameters {
    real<lower=0> low;
    real<lower=low> high;
    array[2] simplex[2] shares;
    matrix<offset=1, multiplier=2>[1, 2] m;
    tuple(real<upper=0>, cov_matrix[2]) pair;
  })";

}  // namespace

TEST_CASE("unconstraining inverts the transforms") {
  const Model model = make_model(kNested);
  const auto evaluator = model.evaluator();
  std::vector<double> point(model.dimension());
  REQUIRE_FALSE(
      evaluator->unconstrain(parse_initial_values(R"({"low": 2, "high": 5, "shares": [[0.1, 0.9], [0.7, 0.3]],
      "m": [[3, 4]], "pair": {"1": -6, "2": [[2, 1], [1, 3]]}})"),
                             point));
  const std::vector<double> expected{2, 5, 0.1, 0.7, 0.9, 0.3, 3, 4, -6, 2, 1, 1, 3};
  std::vector<double> values(expected.size());
  Rng rng(1, 0);
  REQUIRE_FALSE(evaluator->generate(point, rng, values));
  for (std::size_t k = 0; k < values.size(); ++k) CHECK(values[k] == doctest::Approx(expected[k]));
}

TEST_CASE("partial initial values keep the other coordinates, which dependent bounds use") {
  const Model model = make_model(kNested);
  const auto evaluator = model.evaluator();
  std::vector<double> point(model.dimension(), std::log(3.0));
  REQUIRE_FALSE(evaluator->unconstrain(parse_initial_values(R"({"high": 5})"), point));
  CHECK(point[0] == std::log(3.0));
  CHECK(point[1] == doctest::Approx(std::log(2.0)));
  CHECK(point.back() == std::log(3.0));
  check_contains(evaluator->unconstrain(parse_initial_values(R"({"low": -1})"), point).value_or(""),
                 "low is -1");
  check_contains(catch_error_message(
                     [&] { evaluator->unconstrain(parse_initial_values(R"({"m": [1, 2, 3]})"), point); }),
                 "init.json: error: m is of size 3, but is declared to be of size 1 x 2");
}

TEST_CASE("the Jacobian can be omitted") {
  const Model model = make_model(R"(
    parameters { real<lower=0> s; }
    transformed parameters { jacobian += 10 * s; }
    model { target += -s; })");
  const std::vector<double> point{std::log(2.0)};
  CHECK(model.evaluator()->log_density(point, {.jacobian = false}) == doctest::Approx(-2));
  CHECK(model.evaluator()->log_density(point, {}) == doctest::Approx(18 + point[0]));
  check_derivatives(*model.evaluator({.jacobian = false}), point, {.jacobian = false});
}

TEST_CASE("failed generated quantities are NaN and explained, before and after they become hot") {
  const Model model = make_model(R"(
    transformed data { vector[200000] padding; }
    parameters { real x; }
    generated quantities { real u = uniform_rng(0, 1); if (u < 0.5) reject("drew ", u); })");
  const auto evaluator = model.evaluator();
  const std::vector<double> point{3};
  Rng rng(1, 0);
  int optimized_failure_count = 0;
  for (int draw = 0; draw < 60; ++draw) {
    std::vector<double> values(2);
    const auto failure = evaluator->generate(point, rng, values);
    CHECK(values[0] == 3);
    CHECK(failure.has_value() == std::isnan(values[1]));
    if (failure) check_contains(*failure, "drew 0.");
    if (failure) CHECK(format_diagnostic(evaluator->get_last_failure()) == *failure);
    if (failure && draw >= 30) ++optimized_failure_count;
  }
  CHECK(optimized_failure_count > 0);
}

TEST_CASE("transformed data draws follow the seed") {
  const auto draw = [](std::uint64_t seed) {
    std::string printed;
    std::ignore = make_model("transformed data { print(normal_rng(0, 1)); }", "{}",
                             {.seed = seed, .print = [&](std::string_view line) { printed = line; }});
    return printed;
  };
  CHECK(draw(1) == draw(1));
  CHECK(draw(1) != draw(2));
}

TEST_CASE("an infinite loop can be cancelled") {
  // The program sets the flag by printing, since a flag that is already set would cancel the compilation.
  std::atomic<bool> cancel = false;
  const ModelOptions options{.print = [&](std::string_view) { cancel = true; }, .cancel = &cancel};
  CHECK_THROWS_AS(
      std::ignore = make_model("transformed data { int n = 0; print(n); while (1) n += 1; }", "{}", options),
      Cancelled);
}

TEST_CASE("threads share one model, and an evaluator outlives it") {
  std::vector<std::unique_ptr<Evaluator>> evaluators;
  {
    const Model model = make_model("parameters { real x; } model { x ~ normal(1, 1); }");
    for (int k = 0; k < 4; ++k) evaluators.push_back(model.evaluator());
  }
  std::vector<double> gradients(evaluators.size());
  std::vector<std::jthread> threads;
  threads.reserve(gradients.size());
  for (std::size_t k = 0; k < gradients.size(); ++k) {
    threads.emplace_back([&, k] {
      evaluators[k]->log_density_gradient(std::vector{static_cast<double>(k)}, {&gradients[k], 1});
    });
  }
  threads.clear();
  CHECK(gradients == std::vector<double>{1, 0, -1, -2});
}

TEST_CASE("a point of the wrong size is rejected") {
  const Model model = make_model("parameters { real x; }");
  check_contains(catch_error_message([&] { model.evaluator()->log_density(std::vector{1.0, 2.0}, {}); }),
                 "has 2 elements");
}

}  // namespace ppc::test

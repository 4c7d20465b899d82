#include <doctest/doctest.h>

#include <set>

#include "ppc/random.h"
#include "tests/support/models.h"

namespace ppc {
namespace {

constexpr auto kRegression = R"(
  data { int N; vector[N] x; vector[N] y; array[N] int<lower=0, upper=1> z; real<lower=0> scale; }
  parameters { real a; real b; real<lower=0> sigma; }
  model { [a, b] ~ normal(0, scale); y ~ normal(a + b * x, sigma); z ~ bernoulli_logit(a * x); })";

Data simulate_data(Rng& rng, int rows) {
  std::normal_distribution normal;
  DataValue x{.shape = {rows}};
  DataValue y = x;
  DataValue z = x;
  for (int i = 0; i < rows; ++i) {
    x.reals.push_back(normal(rng));
    y.reals.push_back(x.reals.back() + normal(rng));
    z.reals.push_back(normal(rng) > 0 ? 1 : 0);
  }
  return {{"N", {.reals = {static_cast<double>(rows)}}},
          {"x", x},
          {"y", y},
          {"z", z},
          {"scale", {.reals = {std::exp(normal(rng))}}}};
}

/// Returns the gradient, followed by the log density.
std::vector<double> evaluate(const Model& model) {
  std::vector<double> results(3);
  const double lp = model.evaluator()->log_density_gradient(std::vector{0.3, -0.7, 0.2}, results);
  results.push_back(lp);
  return results;
}

TEST_CASE("new data give exactly the results of a fresh compile") {
  Rng rng(1, 1);
  const Program program = Program::from_source(kRegression);
  Model model(program, simulate_data(rng, 50));
  for (int round = 0; round < 40; ++round) {
    const Data data = simulate_data(rng, round % 8 == 7 ? round : 50);
    model = model.with_data(data, 0);
    REQUIRE(evaluate(model) == evaluate(Model(program, data)));
  }
}

TEST_CASE("new data of the same sizes and kind share their code") {
  Rng rng(2, 1);
  std::set<std::string> distinct_modules;
  const auto record_code = [&](std::string_view code) { distinct_modules.emplace(code); };
  const Model first(Program::from_source(kRegression), simulate_data(rng, 50),
                    {.dump_after = {"llvm"}, .dump = record_code});
  for (int round = 0; round < 20; ++round) evaluate(first.with_data(simulate_data(rng, 50), 0));
  CHECK(distinct_modules.size() == 2);  // The partially evaluated setup code, and the gradient.
}

TEST_CASE("new data have their own seed for transformed data") {
  const Model model = test::make_model("transformed data { real u = uniform_rng(0, 1); }");
  CHECK(model.with_data({}, 0).data_fingerprint() == model.data_fingerprint());
  CHECK(model.with_data({}, 1).data_fingerprint() != model.data_fingerprint());
}

}  // namespace
}  // namespace ppc

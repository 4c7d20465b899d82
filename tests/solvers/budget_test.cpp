#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "ppc/approximate.h"
#include "ppc/sample.h"
#include "runtime/mcmc/solver_budget.h"
#include "tests/solvers/support.h"
#include "tests/support/models.h"

namespace ppc::test {
namespace {

constexpr std::string_view kCallbackDefinitions = R"(
vector decay(real t, vector y, real rate) { return -rate * y; }
vector cubic(vector y, real value) { return y^3 - value; }
real power(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) { return x^theta[1]; }
real nested(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) {
  return ode_rk45(decay, [1]', 0, {1 + x}, theta[1])[1, 1];
})";

TEST_CASE("every solver stops at the work limit, and is unchanged within it") {
  for (const std::string call :
       {"ode_rk45(decay, [1]', 0, times, p[1])[3, 1]", "ode_ckrk(decay, [1]', 0, times, p[1])[3, 1]",
        "ode_bdf(decay, [1]', 0, times, p[1])[3, 1]", "ode_adams(decay, [1]', 0, times, p[1])[3, 1]",
        "solve_newton(cubic, [5]', p[1])[1]", "solve_powell(cubic, [5]', p[1])[1]",
        "integrate_1d(power, 0, 1, {p[1]}, no_reals, no_ints)",
        "integrate_1d(nested, 0, 1, {p[1]}, no_reals, no_ints)"}) {
    CAPTURE(call);
    const auto evaluator =
        SolverProgram{kCallbackDefinitions, "result = " + call + ";"}.compile().evaluator();
    const double expected = evaluator->probe_log_density(kPoint);
    evaluator->set_solver_limit(1'000'000);
    CHECK(evaluator->probe_log_density(kPoint) == expected);
    const std::int64_t work = evaluator->get_solver_work();
    REQUIRE(work > 4);
    evaluator->set_solver_limit(work);
    CHECK(evaluator->probe_log_density(kPoint) == expected);
    CHECK_FALSE(evaluator->exceeded_work_limit());
    evaluator->set_solver_limit(work / 2);
    CHECK(evaluator->probe_log_density(kPoint) == -INFINITY);
    CHECK(evaluator->exceeded_work_limit());
    CHECK(evaluator->get_solver_work() == work / 2 + 1);
  }
}

TEST_CASE("the solver work does not depend on the thread count") {
  const Model model = SolverProgram{kCallbackDefinitions, R"(for (i in 1:20000)
      result += ode_rk45(decay, [1]', 0, {1.0}, p[1] * (i == 15000 ? 1000 : 1))[1, 1];)"}
                          .compile();
  const auto measure_work = [&](int thread_count, std::int64_t limit) {
    const auto evaluator = model.evaluator({}, thread_count);
    evaluator->set_solver_limit(limit);
    evaluator->probe_log_density(kPoint);
    return evaluator->get_solver_work();
  };
  CHECK(measure_work(1, 1'000'000) > 1000);
  CHECK(measure_work(3, 1'000'000) == measure_work(1, 1'000'000));
  CHECK(measure_work(3, 500) == 501);
}

/// An explicit solver needs about 2 * `rate` callback evaluations. The solution does not affect the density.
Model make_stiff_model(const std::string& rate) {
  return make_model(R"(functions { vector decay(real t, vector y, real rate) { return -rate * y; } }
    parameters { real x; }
    model { x ~ std_normal(); if (ode_rk45(decay, [1]', 0, {1.0}, )" +
                    rate + ")[1, 1] > 2) reject(\"impossible\"); }");
}

TEST_CASE("the budget aborts an expensive point, and admits it after a bounded number of attempts") {
  const auto evaluator = make_stiff_model("exp(x)").evaluator();
  mcmc::SolverBudget budget(*evaluator);
  std::array<double, 1> gradient{};
  CHECK(budget.log_density_gradient(std::array{1.0}, gradient) == -0.5);
  int abort_count = 0;
  while (budget.log_density_gradient(std::array{11.0}, gradient) == -INFINITY) {
    REQUIRE(budget.exceeded_work_limit());
    REQUIRE(++abort_count < 40);
  }
  CHECK(abort_count > 10);
  CHECK(gradient[0] == -11);
}

std::vector<double> sample_draws(const Model& model, const ModelSampleOptions& options) {
  std::vector<double> draws(static_cast<std::size_t>(options.chains) * options.draws);
  const auto record_draw = [&](const Draw& draw) {
    if (draw.warmup) return;
    CHECK_FALSE(draw.transition.divergent);
    draws[draw.chain * options.draws + draw.iteration] = draw.point[0];
  };
  CHECK(sample(model, options, {.on_draw = record_draw}).rejection_cause.empty());
  return draws;
}

TEST_CASE("draws reach a region whose solves are over the budget, whatever the thread count") {
  const Model model = make_stiff_model("x > 1 ? 30000 : 1");
  ModelSampleOptions options{{.chains = 2, .threads = 1, .seed = 1, .warmup = 0, .draws = 400}};
  options.init_radius = 0;
  options.step_size = 0.7;
  const std::vector<double> draws = sample_draws(model, options);
  const auto tail_count = std::ranges::count_if(draws, [](double x) { return x > 1; });
  CHECK(tail_count / 800.0 == doctest::Approx(0.159).epsilon(0.05).scale(1));

  options.warmup = 50;
  options.draws = 20;
  const std::vector<double> expected = sample_draws(model, options);
  options.threads = 2;
  CHECK(sample_draws(model, options) == expected);
}

TEST_CASE("Pathfinder's final draws have no budget") {
  const auto evaluator = make_stiff_model("x > 2 ? 1e6 : 1").evaluator();
  PathfinderOptions options;
  options.paths = 1;
  options.path_draws = options.draws = 200;
  options.resample = false;
  const auto draws = pathfinder([&](int) -> Density& { return *evaluator; }, options).draws;
  CHECK(std::ranges::any_of(draws, [](const ApproximateDraw& draw) { return draw.point[0] > 2; }));
  for (const ApproximateDraw& draw : draws)
    CHECK(draw.log_density == doctest::Approx(-0.5 * draw.point[0] * draw.point[0]));
}

TEST_CASE("a given start is used even if its solve is over the budget") {
  ModelSampleOptions options{{.chains = 1, .seed = 1, .warmup = 0, .draws = 2}};
  options.init_radius = 0;
  options.step_size = 0.1;
  CHECK(sample_draws(make_stiff_model("50000 + x"), options).back() != 0);
}

}  // namespace
}  // namespace ppc::test

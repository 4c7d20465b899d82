// Each explicit option of the sampler is applied exactly, or rejected.
#include <algorithm>

#include "ppc/model.h"
#include "tests/inference/run.h"
#include "tests/support/models.h"

namespace ppc {
namespace {

using doctest::Approx;
using targets::Run;

const std::vector<double> kCovariance{1, 9, 9, 100};
targets::Target correlated() { return targets::gaussian(2, 0.9, 10); }

void check_near(const std::vector<double>& actual, const std::vector<double>& expected, double tolerance) {
  REQUIRE(actual.size() == expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i)
    CHECK(actual[i] == Approx(expected[i]).epsilon(tolerance).scale(0));
}

TEST_CASE("a chain's id chooses its start, its draws and its generated quantities") {
  const Model model = test::make_model(
      "parameters { real x; } model { x ~ std_normal(); } generated quantities { real y = std_normal_rng(); "
      "}");
  const auto last_rows = [&](int first_id, int chains) {
    std::vector<std::vector<double>> rows(chains);
    const auto on_draw = [&](const Draw& draw) {
      rows[draw.chain].assign(draw.values.begin(), draw.values.end());
    };
    sample(model,
           {{.chains = chains,
             .warmup = 0,
             .draws = 1,
             .adaptation = Adaptation::None,
             .first_chain_id = first_id,
             .step_size = 0.01}},
           {.on_draw = on_draw});
    return rows;
  };
  const auto together = last_rows(0, 4);
  for (int id = 0; id < 4; ++id) {
    CHECK(last_rows(id, 1)[0] == together[id]);
    for (const int column : {0, 1}) CHECK(together[id][column] != together[(id + 1) % 4][column]);
  }
}

TEST_CASE("without adaptation, each chain keeps the step size and the metric that it was given") {
  const Run run(correlated(),
                {.chains = 2,
                 .draws = 5000,
                 .adaptation = Adaptation::None,
                 .step_size = 0.7,
                 .metric = MetricForm::Dense,
                 .inverse_metrics = {kCovariance, {0.25, 16}}},
                [](auto x) { return std::vector{x[0] * x[0], x[0] * x[1]}; });
  run.check_means({1, 9});
  for (const std::vector<double>& steps : run.steps) CHECK(steps == std::vector(6000, 0.7));
  check_near(run.tunings[0].inverse_metric_dense, kCovariance, 1e-12);
  CHECK(run.tunings[1].inverse_metric_dense == std::vector{0.25, 0.0, 0.0, 16.0});
  CHECK(run.gradients[0] < 0.7 * static_cast<double>(run.gradients[1]));
}

TEST_CASE("the step size varies by the jitter that is given") {
  for (const Adaptation adaptation : {Adaptation::Pooled, Adaptation::Stan, Adaptation::None}) {
    for (const double jitter : {0.0, 0.5}) {
      const Run run(
          correlated(),
          {.chains = 1, .warmup = 0, .adaptation = adaptation, .step_size = 0.25, .step_jitter = jitter});
      const auto [min_step, max_step] = std::ranges::minmax(run.steps[0]);
      check_near({min_step, max_step}, {0.25 * (1 - jitter), 0.25 * (1 + jitter)}, 0.02);
    }
  }
}

TEST_CASE("adaptation begins at the step size and the metric that are given") {
  for (const Adaptation adaptation : {Adaptation::Pooled, Adaptation::Stan}) {
    const Run run(correlated(), {.chains = 1,
                                 .warmup = 10,
                                 .draws = 1,
                                 .adaptation = adaptation,
                                 .step_size = 0.3,
                                 .step_jitter = 0,
                                 .inverse_metrics = {{4, 25}}});
    CHECK(std::remainder(std::log2(run.steps[0][0] / 0.3), 1) == Approx(0));  // The search doubles or halves.
    CHECK(run.tunings[0].inverse_metric_diagonal == std::vector{4.0, 25.0});
  }
}

TEST_CASE("adaptation fits a metric of the form that is asked for") {
  const auto tuning = [](Adaptation adaptation, MetricForm form) {
    const Run run(correlated(), {.chains = 1, .warmup = 3000, .adaptation = adaptation, .metric = form});
    run.check_means({0, 0});
    return run.tunings[0];
  };
  for (const Adaptation adaptation : {Adaptation::Pooled, Adaptation::Stan}) {
    check_near(tuning(adaptation, MetricForm::Dense).inverse_metric_dense, kCovariance, 0.15);
    const Tuning diagonal = tuning(adaptation, MetricForm::Diagonal);
    CHECK(diagonal.metric_rank == 0);
    CHECK(diagonal.inverse_metric_dense.empty());
    CHECK(diagonal.inverse_metric_diagonal[1] > 50 * diagonal.inverse_metric_diagonal[0]);
  }
  CHECK(tuning(Adaptation::Stan, MetricForm::Unit).inverse_metric_diagonal == std::vector{1.0, 1.0});
}

TEST_CASE("Stan's scheme follows its constants") {
  constexpr StanAdaptationOptions kScheme{
      .init_buffer = 7, .window = 10, .term_buffer = 13, .gamma = 0.2, .kappa = 0.6, .t0 = 3};
  std::vector<double> points;
  std::vector<Transition> transitions;
  Tuning tuning;
  targets::Target normal = targets::gaussian(1);
  sample([&](int) -> Density& { return normal; },
         {.chains = 1, .warmup = 100, .draws = 0, .adaptation = Adaptation::Stan, .stan = kScheme},
         {.on_draw =
              [&](const Draw& draw) {
                points.push_back(draw.point[0]);
                transitions.push_back(draw.transition);
              },
          .on_tuned = [&](int, const Tuning& tuned) { tuning = tuned; }});

  // The windows end after 17, 37 and 87 transitions, so the last has 50 draws.
  double sum = 0;
  double squares = 0;
  for (const double x : std::span(points).subspan(37, 50)) {
    sum += x;
    squares += x * x;
  }
  const double variance = (squares - sum * sum / 50) / 49;
  CHECK(tuning.inverse_metric_diagonal[0] == Approx((50 * variance + 0.005) / 55));

  double shortfall = 0;
  double mean_log_step = 0;
  for (int t = 1; t <= 13; ++t) {
    shortfall += (0.8 - transitions[86 + t].acceptance - shortfall) / (t + 3);
    const double log_step = std::log(10 * transitions[87].step_size) - shortfall * std::sqrt(t) / 0.2;
    mean_log_step += std::pow(t, -0.6) * (log_step - mean_log_step);
  }
  CHECK(tuning.step_size == Approx(std::exp(mean_log_step)));
}

TEST_CASE("invalid options are rejected") {
  const auto check_rejected = [](const SampleOptions& options, const char* cause) {
    CHECK_THROWS_WITH_AS(Run(correlated(), options), doctest::Contains(cause), Error);
  };
  check_rejected({.first_chain_id = -1}, "first chain's id");
  check_rejected({.step_size = 0}, "step size must be positive");
  check_rejected({.step_jitter = 1.5}, "jitter");
  check_rejected({.metric = MetricForm::Unit}, "needs Stan's adaptation");
  check_rejected({.stan = {.window = 50}}, "need Stan's adaptation");
  check_rejected({.adaptation = Adaptation::Stan, .stan = {.window = 0}}, "window must be");
  check_rejected({.inverse_metrics = {{1, 1}, {1, 1}}}, "2 inverse metrics for 4 chains");
  check_rejected({.inverse_metrics = {kCovariance}}, "has 4 entries");
  check_rejected({.inverse_metrics = {{1, 0}}}, "positive definite");
  check_rejected({.metric = MetricForm::Dense, .inverse_metrics = {{1, 2, 2, 1}}}, "positive definite");
  check_rejected({.metric = MetricForm::Dense, .inverse_metrics = {{1, 0.5, 0, 1}}}, "not symmetric");
}

}  // namespace
}  // namespace ppc

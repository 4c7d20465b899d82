#include "ppc/model_checks.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "ppc/posterior.h"
#include "tests/support/models.h"
#include "tests/support/workspace.h"

namespace ppc::test {
namespace {

constexpr std::array kOutcomes{0.3, -0.5, 0.9, 0.1, -1.2, 0.6, 0.2, 7.0};

/// The mean of each group has the prior normal(0, `prior_sd`), and an outcome has sd 1. The last group has
/// one.
Model make_group_model(double prior_sd) {
  return make_model(fmt::format(R"(
    data {{ int N; vector[N] y; array[N] int g; }} parameters {{ vector[2] mu; }}
    model {{ mu ~ normal(0, {}); y ~ normal(mu[g], 1); }} generated quantities {{ real log_lik = 0; }})",
                                prior_sd),
                    R"({"y": [0.3, -0.5, 0.9, 0.1, -1.2, 0.6, 0.2, 7], "g": [1, 1, 1, 1, 1, 1, 1, 2]})");
}

/// Returns the exact log predictive density of outcome `n` in that model, without the outcomes `held_out`.
double compute_exact_elpd(std::size_t n, std::span<const std::size_t> held_out, double prior_sd) {
  double precision = 1 / (prior_sd * prior_sd);
  double sum = 0;
  for (std::size_t k = 0; k < 7 && n < 7; ++k) {
    if (std::ranges::contains(held_out, k)) continue;
    precision += 1;
    sum += kOutcomes[k];
  }
  const double variance = 1 + 1 / precision;
  return -0.5 *
         (std::pow(kOutcomes[n] - sum / precision, 2) / variance + std::log(2 * std::numbers::pi * variance));
}

TEST_CASE("K-fold cross-validation gives the conjugate predictive densities, whatever the threads") {
  const Model model = make_group_model(5);
  const RefitPlan plan = plan_kfold(model, {.fold_count = 3, .seed = 1});
  const SampleOptions options{.threads = 2, .draws = 4000};
  const CrossValidation result = summarize_cross_validation(plan, run_refits(model, plan.refits, options));
  REQUIRE(plan.refits.size() == 3);
  for (const Refit& refit : plan.refits) {
    CHECK((refit.held_out.size() == 2 || refit.held_out.size() == 3));
    for (const std::size_t n : refit.held_out)
      CHECK(std::abs(result.pointwise_elpd[n] - compute_exact_elpd(n, refit.held_out, 5)) <
            (n < 7 ? 0.03 : 0.15));
  }
  CHECK(std::isfinite(result.elpd.se));
  const RefitResult alone =
      run_refits(model, std::span(plan.refits).first(1), {.threads = 1, .draws = 4000}).front();
  CHECK(alone.values.front() == result.pointwise_elpd[plan.refits.front().held_out.front()]);

  const RefitPlan grouped = plan_kfold(model, {.groups = model.data().at("g").reals});
  REQUIRE(grouped.refits.size() == 2);
  CHECK(grouped.refits[0].held_out.size() * grouped.refits[1].held_out.size() == 7);
  check_contains(catch_error_message([&] { std::ignore = plan_kfold(model, {.groups = {1, 2}}); }),
                 "8 observations");
}

TEST_CASE("exact leave-one-out refits the observation that importance sampling cannot leave out") {
  const Model model = make_group_model(5);
  const Fit fit = sample_posterior(model, {}).fit();
  const RefitPlan plan = plan_exact_loo(model, fit, {});
  REQUIRE(plan.refits.size() == 1);
  const CrossValidation result =
      summarize_cross_validation(plan, run_refits(model, plan.refits, {.draws = 4000}));
  for (std::size_t n = 0; n < kOutcomes.size(); ++n)
    CHECK(std::abs(result.pointwise_elpd[n] - compute_exact_elpd(n, std::array{n}, 5)) <
          (n < 7 ? 0.05 : 0.15));
  CHECK(std::abs(plan.pointwise_elpd[7] - result.pointwise_elpd[7]) > 0.3);
}

TEST_CASE("calibration passes a correct program, and fails one whose simulation differs from its density") {
  const auto calibrate = [](double simulated_sd) {
    const Model model = make_model(fmt::format(R"(
      functions {{
        real own_lpdf(real y, real m) {{ return normal_lpdf(y | m, 1); }}
        real own_rng(real m) {{ return normal_rng(m, {}); }}
      }}
      data {{ matrix<upper=6>[2, 3] y; }} parameters {{ vector[2] mu; }}
      model {{ mu ~ normal(0, 3); for (i in 1:2) for (j in 1:3) y[i, j] ~ own(mu[i]); }})",
                                               simulated_sd),
                                   "{}", {.derivation = {.prior = true}});
    const SampleOptions options{.chains = 2, .seed = 1, .draws = 500};
    const RefitPlan plan = plan_calibration(model, 70, options);
    return summarize_calibration(model, plan, run_refits(model, plan.refits, options));
  };
  const Calibration right = calibrate(1);
  CHECK(right.quantities.size() == 3);
  CHECK(!std::ranges::contains(right.findings, "miscalibrated", &Finding::kind));
  CHECK(std::ranges::contains(right.findings, "skipped_simulations", &Finding::kind));
  CHECK(std::ranges::contains(calibrate(2.5).findings, "miscalibrated", &Finding::kind));
}

TEST_CASE("power-scaling tells a conflict and a weak likelihood from a harmless prior") {
  const auto get_diagnoses = [](double prior_sd) {
    const Model model = make_group_model(prior_sd);
    const Sensitivity result = compute_sensitivity(model, sample_posterior(model, {}).fit());
    return result.parameters[0].get_diagnosis() + "; " + result.parameters[1].get_diagnosis();
  };
  CHECK(get_diagnoses(100) == "; ");
  CHECK(get_diagnoses(1.5) == "; prior-data conflict");
  CHECK(get_diagnoses(0.01) == "weak likelihood; weak likelihood");
}

TEST_CASE_FIXTURE(Workspace, "the checks are commands") {
  write("model.stan", R"(data { int N; vector[N] y; array[N] int g; } parameters { real mu; }
                         model { mu ~ normal(0, 0.5); y ~ normal(mu, 1); })");
  write("data.csv", "y,g\n1,a\n2,a\n4,b\n3,b\n2,c\n0,c\n");
  const std::string arguments = " model.stan data.csv --codes g --seed 1 ";
  CHECK(shell("ppc cross-validate" + arguments + "--group g --format json") == 0);
  check_contains(out, {R"("refits":3)", "pointwise_elpd"});
  CHECK(shell("ppc cross-validate" + arguments + "--group h") == 1);
  check_contains(err, "no data `h`");
  CHECK(shell("ppc calibrate" + arguments + "--simulations 10 --draws 200") == 0);
  check_contains(out, {"p_value  ranks", "lp__", "mu"});

  REQUIRE(shell("ppc run" + arguments + "-o fit && ppc run" + arguments + "--prior -o prior") == 0);
  CHECK(shell("ppc cross-validate" + arguments + "--from fit --format csv") == 0);
  check_contains(out, "\n6,0,-");
  CHECK(shell("ppc sensitivity" + arguments + "--from fit --strict") == 3);
  check_contains(out, "prior-data conflict");
  CHECK(shell("ppc sensitivity" + arguments + "--from prior") == 1);
  check_contains(err, "from the prior");
}

}  // namespace
}  // namespace ppc::test

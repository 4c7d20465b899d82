#include <array>
#include <atomic>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "tests/c/handles.h"
#include "tests/support/workspace.h"

namespace ppc::test {
namespace {

using doctest::Approx;
using namespace std::string_literals;

/// One posterior, normal with mean 3 and sd 2, as a model and as a density.
struct NormalPosterior {
  NormalPosterior() {
    compile(&model,
            "parameters { real x; } model { x ~ normal(3, 2); } generated quantities { real y = -x; }");
    ppc_inference_defaults(&options, sizeof options);
    options.seed = 1;
    options.threads = 2;
    options.user = this;
    options.progress = [](void* fixture, const ppc_progress* progress) {
      static_cast<NormalPosterior*>(fixture)->on_progress(*progress);
    };
  }

  CModel model;
  std::function<ppc_error*(int chain, double x)> on_point = [](int, double) { return nullptr; };
  ppc_density density{1,
                      [](void* fixture, int chain, const double* x, double* value, double* gradient) {
                        *gradient = (3 - *x) / 4;
                        *value = -2 * *gradient * *gradient;
                        return static_cast<NormalPosterior*>(fixture)->on_point(chain, *x);
                      },
                      this};
  std::function<void(const ppc_progress&)> on_progress = [](const ppc_progress&) {};
  ppc_inference_options options{};
  CFit fit;

  /// Returns the summary of the last column.
  [[nodiscard]] ppc_summary summary() const {
    ppc_summary summary{};
    require_success(ppc_fit_summary(fit, ppc_fit_summary_count(fit) - 1, &summary));
    return summary;
  }

  [[nodiscard]] std::vector<double> values() const {
    const double* first = ppc_fit_values(fit);
    return {first, first + ppc_fit_chain_count(fit) * ppc_fit_draw_count(fit) * ppc_fit_column_count(fit)};
  }

  /// Returns every method that produces draws, on the model and then on the density.
  [[nodiscard]] std::vector<std::function<ppc_error*()>> methods() {
    std::vector<std::function<ppc_error*()>> all;
    for (auto* method : {ppc_sample, ppc_laplace, ppc_pathfinder}) {
      all.emplace_back([=, this] { return method(model, &options, &fit); });
    }
    for (auto* method : {ppc_sample_density, ppc_laplace_density, ppc_pathfinder_density}) {
      all.emplace_back([=, this] { return method(&density, &options, &fit); });
    }
    return all;
  }
};

TEST_CASE_FIXTURE(NormalPosterior, "each of C's methods finds a known posterior, and reports progress") {
  options.draws = 2000;
  for (int k = 0; const auto& method : methods()) {
    CAPTURE(k);
    const double sign = k++ < 3 ? -1 : 1;
    std::atomic<int> reports = 0;
    on_progress = [&](const ppc_progress&) { ++reports; };
    require_success(method());
    CHECK(summary().name == (sign < 0 ? "y"s : "x[1]"s));
    CHECK(summary().mean == Approx(3 * sign).epsilon(0.05));
    CHECK(summary().sd == Approx(2).epsilon(0.05));
    CHECK(summary().quantiles[2] == Approx(3 * sign + 1.96 * 2).epsilon(0.2));
    CHECK(ppc_fit_draw_count(fit) == 2000);
    CHECK_MESSAGE(ppc_fit_is_trusted(fit), std::string(ppc_fit_verdict_text(fit)));
    CHECK(reports > 0);
  }
}

TEST_CASE_FIXTURE(NormalPosterior, "each of C's methods can be cancelled from its progress") {
  for (int k = 0; const auto& method : methods()) {
    CAPTURE(k);
    CCancel cancel;
    require_success(ppc_cancel_new(&cancel));
    options.cancel = cancel;
    on_progress = [&](const ppc_progress&) { ppc_cancel_raise(cancel); };
    if (k++ % 3 != 0) {
      check_failure(method(), "cancelled", PPC_CANCELLED);
      continue;
    }
    require_success(method());
    CHECK(ppc_fit_was_cancelled(fit));
    CHECK(ppc_fit_draw_count(fit) == 0);
    CHECK(!ppc_fit_is_trusted(fit));
  }
}

TEST_CASE_FIXTURE(NormalPosterior, "C samples as the command line does") {
  Workspace space;
  space.write("model.stan",
              "parameters { real x; } model { x ~ normal(3, 2); } generated quantities { real y = -x; }");
  REQUIRE(space.shell("ppc run model.stan --seed 1 --chains 2 --warmup 50 --draws 30 --thin 3 --max-depth 2 "
                      "--adaptation stan --adapt-delta 0.9 --init 1 -o theirs && mkdir ours") == 0);
  options.chains = 2;
  options.warmup = 50;
  options.draws = 30;
  options.thin = 3;
  options.max_depth = 2;
  options.stan_adaptation = true;
  options.target_acceptance = 0.9;
  options.init_radius = 1;
  std::array<std::array<int, 2>, 2> transitions{};
  on_progress = [&](const ppc_progress& progress) { ++transitions.at(progress.chain)[progress.warmup]; };
  require_success(ppc_sample(model, &options, &fit));
  CHECK(transitions[1] == std::array{30, 50});
  require_success(ppc_fit_save(fit, (space.scratch_directory / "ours").c_str()));
  CHECK(space.shell("for run in ours theirs; do cat $run/chain_?.csv | grep -v '#' >$run.csv; done; cmp "
                    "ours.csv theirs.csv") == 0);

  const char* name = nullptr;
  require_success(ppc_fit_column_name(fit, 7, &name));
  CHECK(name == "x"s);
  REQUIRE(values().size() == 2UL * 10 * 9);
  CHECK(values().back() == -values().end()[-2]);
  CHECK(contains_text(ppc_fit_summary_text(fit), "lp__"));
  CHECK(!ppc_fit_is_trusted(fit));
}

TEST_CASE_FIXTURE(NormalPosterior, "C finds modes, with and without the Jacobian") {
  double point = 0;
  ppc_mode mode{};
  require_success(ppc_optimize_density(&density, &options, 1, &point, &mode));
  CHECK((mode.converged && point == Approx(3)));
  compile(&model, "parameters { real<lower=0> x; } model { x ~ gamma(3, 1); }");
  for (const bool jacobian : {false, true}) {
    options.jacobian = jacobian;
    require_success(ppc_optimize(model, &options, 1, &point, &mode));
    CHECK(std::exp(point) == Approx(2 + jacobian));
  }
  check_failure(ppc_optimize(model, &options, 2, &point, &mode), "needs 1");
  options.max_iterations = 1;
  check_failure(ppc_laplace(model, &options, &fit), "no mode");
}

TEST_CASE_FIXTURE(NormalPosterior, "C uses the given initial values") {
  options.chains = 2;
  const std::array starts{50.0, -60.0};
  options.starts = starts.data();
  options.start_count = 2;
  std::array<std::vector<double>, 2> seen;
  on_point = [&](int chain, double x) {
    seen.at(chain).push_back(x);
    return nullptr;
  };
  require_success(ppc_sample_density(&density, &options, &fit));
  CHECK(std::array{seen[0].at(0), seen[1].at(0)} == starts);
  check_failure(ppc_sample(model, &options, &fit), "a model takes `inits`");
  options.chains = 3;
  check_failure(ppc_sample_density(&density, &options, &fit), "one for each");

  CData init;
  require_success(ppc_data_from_json(R"({"x": 1003})", &init));
  const ppc_data* inits = init;
  options.start_count = 0;
  options.inits = &inits;
  options.init_count = 1;
  double lowest = 0;
  on_progress = [&](const ppc_progress& progress) { lowest = std::min(lowest, progress.log_density); };
  require_success(ppc_laplace(model, &options, &fit));
  CHECK(lowest == Approx(-125000));
  const double one = 1;
  require_success(ppc_data_set_reals(init, "X", 0, nullptr, 1, &one));
  for (auto* method : {ppc_sample, ppc_laplace, ppc_pathfinder})
    check_failure(method(model, &options, &fit), "no parameter `X`");
}

TEST_CASE_FIXTURE(NormalPosterior, "a density in C may reject a point, or end the run") {
  on_point = [](int, double x) { return x < 1 ? ppc_error_new(PPC_REJECTED, nullptr) : nullptr; };
  require_success(ppc_sample_density(&density, &options, &fit));
  CHECK(summary().mean == Approx(3.575).epsilon(0.05));
  on_point = [](int, double x) { return x > 5 ? ppc_error_new(PPC_FAILED, "my error") : nullptr; };
  check_failure(ppc_sample_density(&density, &options, &fit), "my error");
  density.gradient = nullptr;
  check_failure(ppc_sample_density(&density, &options, &fit), "`gradient` is null");
}

TEST_CASE_FIXTURE(NormalPosterior, "C rejects negative counts") {
  for (int* count : {&options.chains, &options.draws, &options.threads}) {
    const int saved = std::exchange(*count, -1);
    for (auto* method : {ppc_sample, ppc_pathfinder}) check_failure(method(model, &options, &fit), "error: ");
    *count = saved;
  }
}

TEST_CASE_FIXTURE(NormalPosterior, "C runs new generated quantities on old draws") {
  options.draws = 20;
  CFit draws;
  require_success(ppc_sample(model, &options, &draws));
  ppc_summary x{};
  require_success(ppc_fit_summary(draws, 1, &x));
  compile(&model, "parameters { real x; } generated quantities { real z = 10 * x; }");
  require_success(ppc_generate_from(model, draws, &options, &fit));
  CHECK(summary().name == "z"s);
  CHECK(summary().mean == Approx(10 * x.mean));
}

}  // namespace
}  // namespace ppc::test

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ppc/methods.h"
#include "ppc/posterior.h"
#include "tests/support/messages.h"
#include "tests/support/models.h"
#include "tests/support/workspace.h"

namespace ppc::test {
namespace {

constexpr std::string_view kCoinModel = R"(
  parameters { array[3] int<lower=0, upper=1> z; real<lower=0, upper=1> p; }
  model { z ~ bernoulli(p); 1 ~ bernoulli(0.2 + 0.6 * z[1]); }
  generated quantities { array[3] int copy = z; })";

std::vector<std::string> get_finding_kinds(const std::string& source) {
  const Posterior posterior = sample_posterior(make_model(source), {{{.seed = 1}}});
  return {std::from_range, std::views::transform(posterior.verdict.findings, &Finding::kind)};
}

}  // namespace

TEST_CASE("integer parameters have columns in declaration order, and no coordinates") {
  const Model model = make_model(std::string(kCoinModel));
  CHECK(model.column_names() ==
        std::vector<std::string>{"z.1", "z.2", "z.3", "p", "copy.1", "copy.2", "copy.3"});
  CHECK(model.unconstrained_names() == std::vector<std::string>{"p"});
  CHECK(model.integer_count() == 3);
}

TEST_CASE("generated quantities from saved draws see the saved integers") {
  const Model model = make_model(std::string(kCoinModel));
  const Fit fit = sample_posterior(model, {{{.seed = 1, .draws = 100}}}).fit();
  const Fit generated = generate(model, fit, {.seed = 2}).fit();
  const auto get_draws = [](const Fit& from, const char* name) {
    return from.draws.column(std::ranges::find(from.names, name) - from.names.begin());
  };
  CHECK(get_draws(fit, "z[2]") == get_draws(fit, "copy[2]"));
  CHECK(get_draws(generated, "copy[2]") == get_draws(fit, "z[2]"));
  check_contains(catch_error_message([&] {
                   std::ignore = unconstrain_parameters(
                       model, {{"p", {.reals = {0.5}}}, {"z", {.shape = {3}, .reals = {0, 2, 0}}}});
                 }),
                 "z[2] is 2");
}

TEST_CASE("the verdict says when the upper bound of a count is too low") {
  const auto has_low_bound = [](const std::string& type, const std::string& statement) {
    return std::ranges::contains(get_finding_kinds("parameters { real<lower=5, upper=6> rate; " + type +
                                                   " N; } model { " + statement + " }"),
                                 "low_bound");
  };
  CHECK(has_low_bound("int<lower=0, upper=8>", "N ~ poisson(rate);"));
  CHECK(has_low_bound("int<lower=2, upper=9>", "N - 2 ~ binomial(20, rate / 20);"));
  CHECK(!has_low_bound("int<lower=0, upper=40>", "N ~ poisson(rate);"));
  CHECK(!has_low_bound("int<lower=0, upper=8>", "N ~ poisson(rate) T[, 8];"));
  CHECK(!has_low_bound("int<lower=0, upper=8>", "N ~ binomial(8, rate / 7);"));
  CHECK(!has_low_bound("int<lower=1, upper=2>", "N ~ categorical([0.2, 0.3, 0.5]');"));
}

TEST_CASE_FIXTURE(Workspace, "every command works on a program with integer parameters") {
  write("model.stan", kCoinModel);
  write("data.json", "{}");
  write("at.json", R"({"p": 0.5, "z": [1, 0, 1]})");
  for (const std::string command : {"optimize", "laplace -o laplace", "pathfinder -o pathfinder"}) {
    CHECK_MESSAGE(shell("ppc " + command + " model.stan --seed 1") == 0, err);
    check_contains(out, "copy");
  }
  CHECK(shell("ppc generate model.stan --at at.json | tr -d ' \\n'") == 0);
  check_contains(out, R"("copy":[1,0,1])");
  REQUIRE(run("--seed 1 --threads 1 --output one") == 0);
  REQUIRE(run("--seed 1 --threads 2 --output two") == 0);
  CHECK(shell("grep -v '^#' one/chain_2.csv > a; grep -v '^#' two/chain_2.csv | cmp - a") == 0);
}

TEST_CASE("a program with only integer parameters gets independent draws") {
  const Posterior posterior = sample_posterior(
      make_model("parameters { int<lower=0, upper=30> N; } model { N ~ poisson(4); 2 ~ binomial(N, 0.5); }"),
      {{{.seed = 1}}});
  const Summary& summary = posterior.summaries.back();
  CHECK(std::abs(summary.mean - 4) < 4 * std::sqrt(2.0 / 4000));
  CHECK(summary.ess_bulk > 3300);
}

}  // namespace ppc::test

#include <doctest/doctest.h>

#include "tests/support/workspace.h"

namespace ppc::test {
namespace {

constexpr std::string_view kMixtureProgram = R"(
  data { real log_weight; }
  parameters { real noise; real<lower=0> rate; }
  model {
    noise ~ std_normal();
    target += log_sum_exp(lognormal_lpdf(rate | -1, 0.02), log_weight + lognormal_lpdf(rate | 1, 0.02));
  })";

TEST_CASE_FIXTURE(Workspace, "a second mode fails --strict, also when the run is resumed or read back") {
  write("model.stan", std::string(kMixtureProgram));
  write("data.json", R"({"log_weight": -3})");
  CHECK(run("--seed 1 --chains 1 --strict -o fit") == 3);
  CHECK(contains_text(err, "more than one mode"));
  CHECK(contains_text(err, "rate = 2.7"));
  CHECK(contains_text(err, "rate = 0.36"));
  CHECK(run("--resume --draws 1100 --strict -o fit") == 3);
  CHECK(contains_text(err, "rate = 2.7"));
  CHECK(shell("ppc diagnose fit --strict --format json") == 3);
  CHECK(contains_text(out, R"("kind":"multimodal")"));
}

TEST_CASE_FIXTURE(Workspace, "verdict.json records restarts, also when the run is resumed") {
  write("model.stan", std::string(kMixtureProgram));
  write("data.json", R"({"log_weight": -50})");
  REQUIRE(run("--seed 1 --chains 8 --strict -o fit") == 0);
  CHECK(contains_text(text("fit/verdict.json"), " at iteration 100 "));
  REQUIRE(run("--resume --draws 1100 --strict -o fit") == 0);
  CHECK(contains_text(text("fit/verdict.json"), " at iteration 100 "));
}

}  // namespace
}  // namespace ppc::test

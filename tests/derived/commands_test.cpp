#include <doctest/doctest.h>

#include "ppc/fit.h"
#include "tests/cli/runs.h"

namespace ppc::test {
namespace {

class DerivedRuns : public Runs {
 protected:
  DerivedRuns() { write("train.csv", "x,y\n1,2.1\n2,3.9\n3,6.2\n4,7.9\n5,10\n"); }

  void write_line_model(const std::string& predictor) {
    write("line.stan",
          "data { int N; vector[N] x; vector[N] y; }\ntransformed data { vector[N] u = " + predictor + R"(; }
      parameters { real a; real b; }
      model { a ~ normal(0, 10); b ~ normal(0, 10); y ~ normal(a + b * u, 0.1); })");
  }

  Summary summarize(const std::string& directory, const std::string& name) {
    return read_fit(std::vector{scratch_directory / directory}, {.variables = {name}})
        .draws.summarize()
        .front();
  }
};

TEST_CASE_FIXTURE(DerivedRuns,
                  "derived quantities leave the parameters' draws unchanged, and resume with the run") {
  REQUIRE(run("--seed 1 --draws 100 -o plain") == 0);
  REQUIRE(run("--seed 1 --draws 100 --log-lik --replicate --threads 1 -o whole") == 0);
  CHECK(summarize("whole", "mu").mean == summarize("plain", "mu").mean);
  REQUIRE(run("--seed 1 --draws 40 --log-lik --replicate --threads 2 -o parts") == 0);
  CHECK(run("--resume --draws 100 --prior -o parts") != 0);
  REQUIRE_MESSAGE(run("--resume --draws 100 -o parts") == 0, err);
  CHECK(have_same_draws("whole", "parts"));
  CHECK(run("--resume --draws 200 --log-lik -o plain") == 1);
  check_contains(err, {"cannot resume", "+log_lik"});

  REQUIRE(shell("ppc generate model.stan data.json --log-lik --from plain -o later") == 0);
  CHECK(summarize("later", "log_lik[6]").mean == doctest::Approx(summarize("whole", "log_lik[6]").mean));
  CHECK(shell("ppc compare whole later") == 0);
  CHECK(shell("ppc compare whole plain") == 1);
  check_contains(err, "`ppc run --log-lik` derives");
}

TEST_CASE_FIXTURE(DerivedRuns, "new rows without an outcome are predicted") {
  write_line_model("x");
  REQUIRE(shell("ppc run line.stan train.csv --seed 1 --draws 300 -o fit") == 0);
  for (const char* table : {"x\n10\n", "x,y\n10,NA\n"}) {
    write("new.csv", table);
    REQUIRE_MESSAGE(
        shell("rm -rf new; ppc generate line.stan new.csv --replicate --from fit --seed 1 -o new") == 0, err);
    CHECK(std::abs(summarize("new", "y_rep[1]").mean - 19.88) < 0.1);
    CHECK(!err.contains("recomputed"));
  }
  CHECK(shell("ppc run line.stan new.csv --replicate -o unfitted") == 1);
  check_contains(err, "y is missing from the data");
  REQUIRE_MESSAGE(shell("ppc run line.stan new.csv --prior --replicate --seed 1 -o prior") == 0, err);
  CHECK(std::abs(summarize("prior", "y_rep[1]").sd - std::hypot(10, 100)) < 10);
}

TEST_CASE_FIXTURE(DerivedRuns, "prediction warns of a standardization that the new rows change") {
  write_line_model("x - mean(x)");
  write("new.csv", "x\n10\n11\n");
  REQUIRE(shell("ppc run line.stan train.csv --seed 1 --draws 300 -o fit") == 0);
  REQUIRE(shell("ppc generate line.stan train.csv --replicate --from fit -o same") == 0);
  CHECK(!err.contains("recomputed"));
  REQUIRE(shell("ppc generate line.stan new.csv --replicate --from fit -o new") == 0);
  check_contains(err, {"warning: the data are not the fit's", "`mean(x)` for u at line.stan:2:"});
}

}  // namespace
}  // namespace ppc::test

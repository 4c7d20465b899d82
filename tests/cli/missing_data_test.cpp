#include <doctest/doctest.h>

#include "ppc/fit.h"
#include "tests/cli/runs.h"

namespace ppc::test {
namespace {

/// The posterior is closed-form: `y[2]` is normal(3, 1) and, through `w[3]`, `g[3]` is 2 with odds of e²
/// to 1.
class MissingData : public Runs {
 protected:
  MissingData() {
    write("model.stan", R"(
      data { int N; int J; vector[N] y; array[N] int<lower=1, upper=J> g; vector[N] w; }
      parameters { real mu; }
      model { mu ~ std_normal(); y ~ normal(3, 1); g ~ discrete_range(1, J); w ~ normal(2 * to_vector(g), 1); }
      generated quantities { real total = sum(y) + sum(g); })");
    write("data.csv", "y,g,w,note\n1,a,2,\nNA,b,4,x\n5,,4,\n2,b,3,\n");
  }

  int run_ppc(const std::string& command, const std::string& options) {
    return shell(fmt::format("ppc {} model.stan data.csv --codes g {}", command, options));
  }

  [[nodiscard]] Summary summarize_column(const std::string& directory, const std::string& name) const {
    return read_fit(std::vector{scratch_directory / directory}, {.variables = {name}})
        .draws.summarize(1)
        .front();
  }
};

TEST_CASE_FIXTURE(MissingData, "a missing value is an error whose help names both options") {
  CHECK(run_ppc("run", "") == 1);
  check_contains(err, {"data.csv:3: error: y[2] is missing (NA)", "--impute y", "--drop-incomplete"});
  CHECK(run_ppc("run", "--impute y,g,typo") == 1);
  check_contains(err, "cannot impute typo");
  CHECK(run_ppc("run", "--impute y,g --log-lik") == 1);
  check_contains(err, "is imputed, since its terms are partly observations");
}

TEST_CASE_FIXTURE(MissingData, "imputed values are drawn, resumed and passed to generated quantities") {
  REQUIRE_MESSAGE(run_ppc("run", "--impute y,g --seed 1 --strict -o fit") == 0, err);
  check_contains(err, "from column y of data.csv; 1 missing value imputed");
  CHECK_MESSAGE(!err.contains("warning"), err);
  CHECK(summarize_column("fit", "y[1]").mean == 1);
  CHECK(summarize_column("fit", "y[2]").mean == doctest::Approx(3).epsilon(0.03));
  CHECK(summarize_column("fit", "g[3]").mean == doctest::Approx(1.881).epsilon(0.01));

  REQUIRE(run_ppc("run", "--impute y --impute g --seed 1 --draws 300 -o resumed") == 0);
  REQUIRE_MESSAGE(run_ppc("run", "--impute y,g --resume --draws 1000 -o resumed") == 0, err);
  CHECK(have_same_draws("fit", "resumed"));

  REQUIRE_MESSAGE(run_ppc("generate", "--impute y,g --from fit -o generated") == 0, err);
  CHECK(summarize_column("generated", "total").mean ==
        doctest::Approx(summarize_column("fit", "total").mean));
  write("data.csv", "y,g,w\n7,a,2\nNA,b,4\n5,,4\n2,b,3\n");
  CHECK(run_ppc("generate", "--impute y,g --from fit -o other") == 1);
  check_contains(err, "y[1] is given as 1, but is observed in the data as 7");
}

TEST_CASE_FIXTURE(MissingData, "approximations impute") {
  for (const std::string method : {"laplace", "pathfinder"}) {
    REQUIRE_MESSAGE(run_ppc(method, "--impute y,g --seed 1 -o " + method) == 0, err);
    CHECK(summarize_column(method, "y[2]").mean == doctest::Approx(3).epsilon(0.05));
  }
  REQUIRE_MESSAGE(run_ppc("optimize", "--impute y,g --seed 1 > mode.json") == 0, err);
  CHECK(read_data(scratch_directory / "mode.json").at("y").reals[1] == doctest::Approx(3));
  CHECK_MESSAGE(run_ppc("generate", "--impute y,g --at mode.json") == 0, err);
  CHECK_MESSAGE(run_ppc("run", "--impute y,g --init mode.json --draws 10 -o initialized") == 0, err);
}

TEST_CASE_FIXTURE(MissingData, "dropping incomplete rows equals deleting them") {
  write("data.csv", "y,g,w,note\n1,a,2,\nNA,c,4,x\n5,,4,\n2,b,3,\n");
  REQUIRE_MESSAGE(run_ppc("run", "--drop-incomplete --seed 1 --draws 20 -o dropped") == 0, err);
  check_contains(err, "In data.csv: 2 incomplete rows of 4 dropped");
  REQUIRE(run_ppc("run", "--drop-incomplete --impute y --draws 20 -o both") == 0);
  check_contains(err, {"1 incomplete row of 4 dropped", "1 missing value imputed"});
  write("data.csv", "y,g,w\n1,a,2\n2,b,3\n");
  REQUIRE(run_ppc("run", "--seed 1 --draws 20 -o deleted") == 0);
  CHECK(have_same_draws("dropped", "deleted"));
}

}  // namespace
}  // namespace ppc::test

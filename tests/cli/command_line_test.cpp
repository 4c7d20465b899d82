#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "ppc/data.h"
#include "tests/cli/csv.h"
#include "tests/support/workspace.h"

namespace ppc {
namespace {

namespace fs = std::filesystem;
using test::contains_text;
using test::Csv;
using test::split;
using test::Strings;
using test::Workspace;

TEST_CASE_FIXTURE(Workspace, "check accepts a valid program and locates the error in an invalid one") {
  CHECK(shell("ppc check model.stan") == 0);
  write("bad.stan", "model {\n  target += missing;\n}");
  CHECK(shell("ppc check bad.stan") == 1);
  CHECK(contains_text(err, "bad.stan:2:13"));
  CHECK(contains_text(err, "target += missing;"));
  CHECK(shell("ppc check") == 2);
}

TEST_CASE_FIXTURE(Workspace, "eval prints the density and gradient, and why a point is rejected") {
  write("model.stan", R"(parameters { real x; } model { x ~ normal(0, 2); if (x < 0) reject("negative"); })");
  write("points.json", "[[3], [-1]]");
  REQUIRE(shell("ppc eval model.stan --at points.json") == 0);
  Data result = parse_json_data(out, "out");
  CHECK(result["points.lp"].reals.at(0) == -1.125);
  CHECK(result["points.lp_full"].reals.at(0) == doctest::Approx(-2.737085713764618));
  CHECK(result["points.gradient"].reals.at(0) == -0.75);
  CHECK(contains_text(out, "negative"));
  write("points.json", "[[1, 2]]");
  CHECK(shell("ppc eval model.stan --at points.json") == 1);
}

TEST_CASE_FIXTURE(Workspace, "run with no options saves four chains in a new directory and summarises them") {
  REQUIRE(run("") == 0);
  CHECK(contains_text(err, "ppc-runs/model-1"));
  for (const char* heading : {"mean", "mcse", "97.5%", "ess_bulk", "ess_tail", "r_hat", "lp__", "pair[2]"}) {
    CHECK(contains_text(out, heading));
  }
  const Csv csv(scratch_directory / "ppc-runs/model-1/chain_4.csv");
  CHECK(csv.header == split("lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__,"
                            "mu,sigma,pair.1,pair.2",
                            ','));
  CHECK(csv.rows.size() == 1000);
  // Exact digits: the file's own numbers reproduce the division.
  CHECK(std::ranges::all_of(csv.rows, [](const Strings& row) {
    const double third = std::stod(row[7]) / 3;
    return std::abs(third - std::stod(row[9])) <= 2.3e-16 * std::abs(third);
  }));

  REQUIRE(run("--draws 10") == 0);
  CHECK(contains_text(err, "ppc-runs/model-2"));
  CHECK(run("--output ppc-runs/model-1") == 1);
  CHECK(Csv(scratch_directory / "ppc-runs/model-1/chain_4.csv").text == csv.text);
}

TEST_CASE_FIXTURE(Workspace, "run takes tables and data options, and says what it bound") {
  write("model.stan", R"(
    data { int N; int K; matrix[N, K] X; array[N] int g; vector[N] y; real B; real C; }
    generated quantities { real total = X[2, 1] + g[1] + y[2] + B + C; })");
  write("t.csv", "a;b;g;height\n1;2;u;1.500\n30;4;v;2.500\n");
  const std::string command =
      "ppc run model.stan --set B=100 t.csv --matrix X=a,b --codes g=v,u --column y=height";
  REQUIRE(shell(command + " --set C=-1000 --decimal . --draws 4 -o draws") == 0);
  CHECK(contains_text(err, "from columns a, b of t.csv"));
  CHECK(Csv(scratch_directory / "draws/chain_1.csv").rows[0].back() == "-865.5");
  CHECK(shell(command + " --set C") == 2);
}

TEST_CASE_FIXTURE(Workspace, "threads, thinning and the selection of variables do not change the draws") {
  REQUIRE(run("--seed 4 --draws 100 --threads 1 -o all") == 0);
  REQUIRE(run("--seed 4 --draws 100 --threads 3 --thin 7 --keep pair,lp__ --save-warmup -o some") == 0);
  const Csv all(scratch_directory / "all/chain_2.csv");
  const Csv some(scratch_directory / "some/chain_2.csv");
  REQUIRE(some.header.size() == 9);
  const int warmup = std::stoi(some.text.substr(some.text.find("num_warmup = ") + 13));
  REQUIRE(some.rows.size() == (warmup + 6) / 7 + 15);
  CHECK(some.rows.back().front() == all.rows[98].front());
  CHECK(some.rows.back().back() == all.rows[98].back());
  CHECK(run("--keep nu") == 1);
  CHECK(contains_text(err, "`nu`"));
}

TEST_CASE_FIXTURE(Workspace, "diagnostics cover what is not saved") {
  write("model.stan", R"(parameters { real<lower=0> a; vector[2] b; real wall; }
    model { a ~ exponential(1); b[1] ~ std_normal(); wall ~ uniform(-1, 1); })");
  REQUIRE(run("--seed 1 --keep a --thin 1000 --max-depth 5") == 0);
  CHECK(contains_text(err, "b[2]"));
  CHECK(contains_text(err, "of 4000 transitions diverged"));
}

TEST_CASE_FIXTURE(Workspace, "a failed initialization is explained once, and partial initial values fix it") {
  write("model.stan", "parameters { real x; real z; }\nmodel { z ~ std_normal();\n x ~ uniform(50, 70); }");
  CHECK(run("-o draws") == 1);
  test::check_contains(err, {"model.stan:3:2: warning: the declaration of `x`", "model.stan:3:2: error"});
  CHECK(err.find("model.stan:3:2: error") == err.rfind("model.stan:3:2: error"));
  CHECK(!fs::exists(scratch_directory / "draws"));
  write("a.json", R"({"x": 55})");
  write("b.R", "x <- 65");
  CHECK(run("--draws 10 --init a.json") == 0);
  CHECK(run("--draws 10 --init a.json,b.R --chains 2") == 0);
  CHECK(run("--draws 10 --init 100") == 0);
  CHECK(run("--init a.json,b.R") == 1);
  CHECK(contains_text(err, "2 sets of starting values for 4 chains"));
}

TEST_CASE_FIXTURE(Workspace, "a model without parameters only generates, and failed draws are kept") {
  write("model.stan", "generated quantities { real<lower=0> x = normal_rng(0, 1); }");
  REQUIRE(run("--seed 1 -o draws") == 0);
  CHECK(contains_text(err, "generated quantities failed"));
  const Csv csv(scratch_directory / "draws/chain_1.csv");
  CHECK(csv.header == Strings{"lp__", "accept_stat__", "x"});
  CHECK(csv.rows.size() == 1000);
  CHECK(contains_text(csv.text, ",nan\n"));
}

TEST_CASE_FIXTURE(Workspace, "a run is extended to its target ESS, or reports reaching its maximum length") {
  REQUIRE(run("--seed 1 --draws 100 --until-ess 1500 --init pathfinder -o draws") == 0);
  const std::size_t rows = Csv(scratch_directory / "draws/chain_1.csv").rows.size();
  CHECK(rows > 400);
  CHECK(read_data(scratch_directory / "draws/chain_1_config.json")["method.sample.num_samples"].reals.at(0) ==
        rows);
  REQUIRE(shell("ppc summary draws --vars sigma --format csv") == 0);
  const Csv summary(scratch_directory / "out");
  for (std::size_t i = 0; i < summary.header.size(); ++i) {
    if (summary.header[i].starts_with("ess_")) CHECK(std::stod(summary.rows.at(0)[i]) >= 1500);
  }
  CHECK(run("--seed 1 --draws 100 --until-ess 1000000 --max-draws 555 --strict") == 3);
  CHECK(contains_text(err, "+ 555 draws"));
  CHECK(contains_text(err, "--max-draws"));
}

TEST_CASE_FIXTURE(Workspace,
                  "optimize finds the mode with and without the Jacobian, as valid initial values") {
  write("model.stan", "parameters { real<lower=0> x; } model { x ~ gamma(3, 2); }");
  REQUIRE(shell("ppc optimize model.stan") == 0);
  CHECK(parse_json_data(out, "out")["x"].reals.at(0) == doctest::Approx(1).epsilon(1e-9));
  REQUIRE(
      shell("ppc optimize model.stan > mode.json && ppc optimize model.stan --jacobian --init mode.json") ==
      0);
  CHECK(parse_json_data(out, "out")["x"].reals.at(0) == doctest::Approx(1.5).epsilon(1e-9));
  CHECK(shell("ppc optimize model.stan --max-iterations 1 --seed 1") == 3);
}

TEST_CASE_FIXTURE(Workspace, "laplace and pathfinder save draws of a lognormal") {
  write("model.stan", "parameters { real<lower=0> x; } model { x ~ lognormal(1, 0.5); }");
  for (const std::string method : {"laplace", "pathfinder"}) {
    REQUIRE(shell(fmt::format("ppc {0} model.stan --seed 1 --draws 4000 --strict -o {0}", method)) == 0);
    const Csv csv(scratch_directory / method / "approximation.csv");
    REQUIRE(csv.rows.size() == 4000);
    double squares = 0;
    for (const Strings& row : csv.rows) squares += std::pow(std::log(std::stod(row.back())) - 1, 2);
    CHECK(squares / 4000 == doctest::Approx(0.25).epsilon(0.08).scale(0));
    CHECK(shell(fmt::format("ppc {0} model.stan -o {0}", method)) == 1);
  }
}

TEST_CASE_FIXTURE(Workspace, "generate simulates data in the form that data are read") {
  write("simulate.stan",
        R"(parameters { real mu; } generated quantities { int N = 2; real flat = negative_infinity();
    matrix[2, 3] m = [[1, 2, 3], [4, 5, mu]];
    array[2] tuple(int, vector[2]) t = {(1, [2, 3]'), (4, [5, 6]')}; })");
  write("truth.json", R"({"mu": 0.25})");
  REQUIRE(shell("ppc generate simulate.stan --at truth.json") == 0);
  CHECK(out == R"({
  "N": 2,
  "flat": "-Inf",
  "m": [[1, 2, 3], [4, 5, 0.25]],
  "t": [{"1": 1, "2": [2, 3]}, {"1": 4, "2": [5, 6]}]
}
)");
  CHECK(shell("ppc generate simulate.stan") == 1);
  CHECK(contains_text(err, "`mu`"));
}

TEST_CASE_FIXTURE(Workspace, "generate passes on the warnings of the run that it draws from") {
  REQUIRE(run("--draws 20 --seed 1 --output short") == 0);
  REQUIRE(shell("ppc generate model.stan data.json --from short --output new") == 0);
  const std::string warning = "in the fit that these come from, the effective sample size is under";
  CHECK(contains_text(err, warning));
  shell("ppc diagnose new");
  CHECK(contains_text(out + err, warning));
}

TEST_CASE_FIXTURE(Workspace, "generate runs new quantities on saved draws") {
  REQUIRE(run("--draws 50 -o fit") == 0);
  write("new.stan",
        "parameters { real<lower=0> sigma; real mu; } generated quantities { real z = mu / sigma; }");
  REQUIRE(shell("ppc generate new.stan --from fit -o new") == 0);
  const Strings fitted = Csv(scratch_directory / "fit/chain_3.csv").rows.at(49);
  CHECK(std::stod(Csv(scratch_directory / "new/chain_3.csv").rows.at(49).back()) ==
        doctest::Approx(std::stod(fitted[7]) / std::stod(fitted[8])).epsilon(1e-12));
  write("new.stan", "parameters { vector[1] pair; } generated quantities { real z = pair[1]; }");
  CHECK(shell("ppc generate new.stan --from fit") == 1);
  CHECK(contains_text(err, "pair[2]"));
}

TEST_CASE_FIXTURE(Workspace, "an interrupted run leaves complete files with correct counts") {
  write("model.stan", "parameters { real x; } model { x ~ std_normal(); }");
  REQUIRE(shell("ppc run model.stan --draws 2000000000 --chains 2 --threads 1 -o draws & "
                "while kill -0 $! && ! [ $(wc -l < draws/chain_2.csv) -gt 200 ]; do sleep 0.01; done; "
                "kill -INT $!; wait $!") == 130);
  const Csv first(scratch_directory / "draws/chain_1.csv");
  const Csv second(scratch_directory / "draws/chain_2.csv");
  CHECK(first.rows.size() > 100);
  CHECK(first.rows.size() == second.rows.size());
  CHECK(contains_text(first.text, fmt::format("num_samples = {}\n", first.rows.size())));
  CHECK(first.rows.back().size() == first.header.size());
  CHECK(first.text.ends_with("seconds (Total)\n# \n# Stopped short of 2000000000 draws\n"));
}

}  // namespace
}  // namespace ppc

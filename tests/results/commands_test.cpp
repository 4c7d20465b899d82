#include <doctest/doctest.h>

#include "ppc/data.h"
#include "tests/support/workspace.h"

namespace ppc {
namespace {

using test::contains_text;
using test::Workspace;

TEST_CASE_FIXTURE(Workspace, "summary of the saved files repeats the run's own") {
  REQUIRE(run("--seed 1 --thin 3 --save-warmup -o draws") == 0);
  const std::string table = out;
  REQUIRE(shell("ppc summary draws") == 0);
  CHECK(out == table);
  CHECK(!contains_text(err, "note"));
  REQUIRE(shell("ppc summary draws/chain_*.csv --threads 1") == 0);
  CHECK(out == table);
}

TEST_CASE_FIXTURE(Workspace, "summary gives chosen variables and quantiles as CSV or JSON") {
  write("a.csv", "lp__,x,m.1.1,m.1.2\n0,1,0,2\n0,2,0,4\n0,3,0,6\n");
  REQUIRE(shell("ppc summary a.csv --vars 'x,m[1,2]' --quantiles 0.25,1 --format csv") == 0);
  CHECK(out ==
        "name,mean,mcse,sd,25%,100%,ess_bulk,ess_tail,r_hat\n"
        "\"x\",2,NaN,1,1.5,3,NaN,NaN,NaN\n"
        "\"m[1,2]\",4,NaN,2,3,6,NaN,NaN,NaN\n");
  REQUIRE(shell("ppc summary --vars m a.csv --format json") == 0);
  CHECK(parse_json_data(out, "out")["variables.50%"].reals == std::vector{0.0, 4.0});
  CHECK(shell("ppc summary a.csv --quantiles 5,95") == 1);
  CHECK(contains_text(err, "0.05 for 5%"));
}

TEST_CASE_FIXTURE(Workspace, "a good run passes --strict, and its verdict is saved") {
  write("model.stan", "parameters { real x; } model { x ~ std_normal(); }");
  REQUIRE(shell("ppc run model.stan --seed 1 --draws 3000 --strict -o draws") == 0);
  CHECK(contains_text(text("draws/verdict.json"), R"("ok":true,"chains":4,"draws":3000)"));
  CHECK(shell("ppc diagnose draws --strict") == 0);
  CHECK(out.starts_with("No transition diverged"));
  CHECK(shell("ppc summary draws") == 0);
  CHECK(err.empty());
}

TEST_CASE_FIXTURE(Workspace,
                  "diagnose repeats the run's verdict, or diagnoses the files if they have changed") {
  write("model.stan", "parameters { real a; real wall; } model { a ~ std_normal(); wall ~ uniform(-1, 1); }");
  REQUIRE(shell("ppc run model.stan --seed 1 --thin 10 --keep a --strict -o draws") == 3);
  const std::string warnings = err;
  CHECK(shell("ppc diagnose draws") == 0);
  CHECK(contains_text(out, "of 4000 transitions diverged"));
  CHECK(contains_text(warnings, out));
  CHECK(shell("ppc summary draws") == 0);
  CHECK(contains_text(err, "reason to doubt"));
  CHECK(shell("ppc diagnose draws --strict --format json") == 3);
  CHECK(contains_text(out, R"("ok":false)"));
  CHECK(contains_text(out, R"("kind":"divergences")"));

  CHECK(shell("ppc diagnose draws/chain_[123].csv") == 0);
  CHECK(contains_text(out, "of 300 transitions diverged"));
  write("draws/verdict.json", "{]");
  CHECK(shell("ppc diagnose draws") == 0);
  CHECK(contains_text(out, "of 400 transitions diverged"));
}

TEST_CASE_FIXTURE(Workspace, "failed generated quantities make the verdict fail") {
  write("model.stan", "generated quantities { real<lower=0> x = normal_rng(0, 1); }");
  CHECK(shell("ppc run model.stan --seed 1 --strict -o draws") == 3);
  CHECK(contains_text(text("draws/verdict.json"), "failed_generation"));
}

TEST_CASE_FIXTURE(Workspace, "compare puts the better model first") {
  for (const auto& [name, scale] : {std::pair("right", 1.5), {"wrong", 30}}) {
    write("model.stan", fmt::format(R"(data {{ int N; vector[N] y; }} parameters {{ real mu; }}
      model {{ y ~ normal(mu, {0}); }}
      generated quantities {{ vector[N] log_lik; for (n in 1:N) log_lik[n] = normal_lpdf(y[n] | mu, {0}); }})",
                                    scale));
    REQUIRE(run(fmt::format("--seed 1 -o {}", name)) == 0);
  }
  REQUIRE(shell("ppc compare wrong/chain_1.csv,wrong/chain_2.csv right --format csv") == 0);
  CHECK(contains_text(out, "high_k\n\"right\",0,0,"));
  CHECK(contains_text(out, "\n\"wrong/chain_1.csv,wrong/chain_2.csv\",-"));
  CHECK(shell("ppc compare right --log-lik other") == 1);
  CHECK(contains_text(err, "no `other`"));
}

TEST_CASE_FIXTURE(Workspace, "a report holds no data but those that it draws or is asked to offer") {
  write("model.stan",
        R"(data { vector[2] y; vector[2] income; } parameters { real mu; } model { y ~ normal(mu, 1); }
    generated quantities { array[2] real y_rep = normal_rng([mu, mu], 1); })");
  write("data.json", R"({"y": [0.654321, 2], "income": [98765.25, 1]})");
  REQUIRE(run("--draws 20 --report -o plain") == 0);
  CHECK(contains_text(text("plain/report.html"), "0.654321"));
  CHECK(!contains_text(text("plain/report.html"), "98765.25"));
  REQUIRE(shell("ppc report plain --data data.json --offer income") == 0);
  CHECK(contains_text(text("plain/report.html"), "98765.25"));
  CHECK(run("--report --offer wealth") == 1);
  CHECK(contains_text(err, "no `wealth`"));
}

TEST_CASE_FIXTURE(Workspace, "a report that cannot be drawn is rejected before sampling") {
  CHECK(run("--report --overlay pair=y -o draws") == 1);
  CHECK(contains_text(err, "one has 2 elements, and the other has the shape [6]"));
  CHECK(!std::filesystem::exists(scratch_directory / "draws"));
  REQUIRE(run("--draws 20 -o draws") == 0);
  CHECK(shell("ppc report draws --overlay pair=y") == 1);
  CHECK(contains_text(err, "no data were given"));
  CHECK(shell("ppc report draws --data data.json --overlay mu=y") == 1);
  CHECK(contains_text(err, "no vector `mu`"));
  CHECK(shell("ppc report -o draws/chain_*.csv") == 1);
  CHECK(shell("ppc report draws -o absent/page.html") == 1);
  CHECK(contains_text(err, "cannot write absent/page.html"));
}

}  // namespace
}  // namespace ppc

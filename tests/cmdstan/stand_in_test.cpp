#include <doctest/doctest.h>

#include "ppc/data.h"
#include "tests/cli/csv.h"
#include "tests/support/workspace.h"

namespace ppc::test {
namespace {

/// A workspace with a stand-in in `home`, and the executable `model`.
struct StandIn : Workspace {
  StandIn() { REQUIRE(shell(R"(ppc stand-in cmdstan home && make -C home "$PWD/model")") == 0); }

  int model(const std::string& arguments) {
    return shell("./model data file=data.json random seed=1 " + arguments);
  }
};

TEST_CASE_FIXTURE(StandIn, "an executable needs neither its source nor its name, whatever the paths") {
  write("it's $a \"b\"/x y.stan", "parameters { real x; } model {\n#include prior.stan\n}");
  write("it's $a \"b\"/prior.stan", "x ~ normal(7, 1);");
  REQUIRE(shell(R"(for f in "$PWD"/it*/x*; do
                     make -C home "STANCFLAGS+=--name='mine' --filename-in-msg=it's\ mine" "${f%.stan}"; done)") ==
          0);
  REQUIRE(shell("mv it*/x\\ y other && rm -r it* home && ./other optimize") == 0);
  CHECK(contains_text(text("output.csv"), "# model = mine\n"));
  CHECK(contains_text(text("output.csv"), ",7\n"));
}

TEST_CASE_FIXTURE(StandIn, "make leaves the text of paths as it is") {
  REQUIRE(shell("ppc stand-in bridgestan bridge") == 0);
  write("m(1).stan", "#include body.stan");
  for (const std::string name : {"a$b", "$(error no)", "a - copy", "a -old", "#%é"}) {
    CAPTURE(name);
    write(name + "/lib/body.stan", "parameters { real x; }");
    const std::string flags = fmt::format("'STANCFLAGS+=--include-paths=../{}/lib --O1'", name);
    CHECK(shell(fmt::format(R"sh(make -C home {} "$PWD/m(1)" && rm "m(1)")sh", flags)) == 0);
    CHECK(shell(fmt::format(R"(make -C bridge {} "$PWD/m(1)_model.so")", flags)) == 0);
  }
  CHECK(shell(R"(make -C home "$PWD/year=1/model")") != 0);
  CHECK(contains_text(err, "a path with `=`"));
}

TEST_CASE_FIXTURE(StandIn, "an executable reports a missing ppc, a later format and corruption") {
  REQUIRE(
      shell("sed \"s|^ppc=.*|ppc=/nowhere/ppc|\" model >orphan && sed 's/format 1/format 2/' model >later && "
            "head -c -9 model >cut") == 0);
  CHECK(shell("sh orphan info") == 0);
  CHECK(shell("sh orphan sample") == 1);
  CHECK(contains_text(err, "/nowhere/ppc, which no longer exists"));
  CHECK(shell("sh later sample") == 1);
  CHECK(contains_text(err, "later version"));
  CHECK(shell("sh cut sample") == 1);
  CHECK(contains_text(err, "corrupt"));
}

TEST_CASE_FIXTURE(StandIn, "make takes local settings, and rejects what needs C++") {
  write("home/make/local", "STAN_THREADS = true\n");
  CHECK(shell(R"(ppc stand-in cmdstan home && make -C home clean-all build "$PWD/model" && ./model info)") ==
        0);
  CHECK(contains_text(out, "STAN_THREADS=true"));
  for (const char* setting : {"USER_HEADER=a.hpp", "STAN_OPENCL=true", "STANCFLAGS=--use-opencl"}) {
    CHECK(shell(fmt::format(R"(make -C home {} "$PWD/model")", setting)) != 0);
    CHECK(contains_text(err, "ppc"));
  }
  write("makefile", "real:\n");
  CHECK(shell("ppc stand-in cmdstan .") == 1);
  CHECK(text("makefile") == "real:\n");
}

TEST_CASE_FIXTURE(StandIn, "chains in one process take and make files by their ids") {
  write("start_4.json", R"({"mu": 4})");
  write("start_5.json", R"({"mu": 5})");
  write("metric.json", R"({"inv_metric": [4, 0.25]})");
  REQUIRE(
      model("id=4 init=start.json output file=o.csv refresh=2 sample num_chains=2 num_warmup=0 num_samples=3 "
            "adapt engaged=0 save_metric=1 algorithm=hmc metric_file=metric.json stepsize=1e-20 "
            "engine=nuts max_depth=1") == 0);
  CHECK(contains_text(out, "Chain [5] Iteration: 2 / 3 [ 66%]  (Sampling)\n"));
  CHECK(contains_text(out, "Chain [5] Iteration: 3 / 3 [100%]  (Sampling)\n"));
  CHECK(contains_text(text("o_5.csv"), "# id = 5\n"));
  CHECK(contains_text(text("o_metric_5.json"), "[4,0.25]"));
  constexpr std::size_t kMu = 7;
  CHECK(Csv(scratch_directory / "o_4.csv").rows.at(2).at(kMu) == "4");
  CHECK(Csv(scratch_directory / "o_5.csv").rows.at(2).at(kMu) == "5");
}

TEST_CASE_FIXTURE(StandIn, "hints name CmdStan's arguments") {
  REQUIRE(model("sample num_samples=10") == 0);
  REQUIRE(shell("home/bin/diagnose output.csv") == 0);
  CHECK(contains_text(out, "help: raise num_samples"));
  REQUIRE(model("optimize iter=1") == 0);
  CHECK(contains_text(err, "help: raise iter"));
  write("invalid.json", R"({"sigma": -1})");
  REQUIRE(model("init=invalid.json sample") == 1);
  CHECK(contains_text(err, "give a valid start (init)"));
}

TEST_CASE_FIXTURE(StandIn, "log_prob and laplace work on the unconstrained scale") {
  write("at.json", R"({"params_r": [[2, 0], [0, 0]]})");
  REQUIRE(model("log_prob unconstrained_params=at.json") == 0);
  CHECK(text("output.csv").ends_with("lp__,g_mu,g_sigma\n-6,0,4\n-18,12,28\n"));
  write("mode.json", R"({"mu": 2, "sigma": 1})");
  REQUIRE(model("laplace mode=mode.json draws=5 calculate_lp=0 output diagnostic_file=hessian.json") == 0);
  CHECK(contains_text(text("output.csv"), "\nnan,"));
  CHECK(contains_text(text("hessian.json"), "[-6, "));
}

TEST_CASE_FIXTURE(StandIn, "Pathfinder saves each path's iterates and draws") {
  REQUIRE(
      model("pathfinder num_paths=3 num_draws=20 num_psis_draws=7 max_lbfgs_iters=2 save_single_paths=1") ==
      0);
  CHECK(Csv(scratch_directory / "output.csv").rows.size() == 7);
  CHECK(Csv(scratch_directory / "output_path_3.csv").rows.at(19).at(2) == "3");
  const Data iterates = read_data(scratch_directory / "output_path_3.json");
  CHECK(iterates.contains("2.elbo"));
  CHECK_FALSE(iterates.contains("3.elbo"));
}

TEST_CASE_FIXTURE(StandIn, "every method fails clearly when it cannot write") {
  write("at.json", R"({"mu": 2, "sigma": 1})");
  REQUIRE(model("sample num_samples=20 output file=draws.csv") == 0);
  for (const std::string method :
       {"sample num_samples=20", "optimize", "pathfinder", "laplace mode=at.json", "diagnose",
        "generate_quantities fitted_params=draws.csv", "log_prob constrained_params=at.json"}) {
    CAPTURE(method);
    CHECK(model(method + " output file=/dev/full") == 1);
    CHECK(contains_text(err, "Error: cannot write /dev/full: No space left on device"));
    CHECK(model(method + " output file=absent/o.csv") == 1);
    CHECK(contains_text(err, "Error: cannot write absent/o.csv"));
    CHECK(model(method + " >/dev/full") == 1);
    CHECK(contains_text(err, "cannot write to standard output"));
  }
  shell(
      "(./model data file=data.json sample num_samples=2000000000 output refresh=1; echo $? >status) | head "
      "-1");
  CHECK(text("status") == "1\n");
  CHECK(contains_text(err, "Broken pipe"));
}

TEST_CASE_FIXTURE(StandIn, "the tools and the directories fail clearly when they cannot be written") {
  REQUIRE(model("sample num_samples=20") == 0);
  for (const char* command :
       {"home/bin/stansummary output.csv -c /dev/full", "home/bin/diagnose output.csv >/dev/full",
        "home/bin/stanc model.stan --o=absent/model.hpp",
        "prlimit --fsize=200 home/bin/make-model model '' ''", "ppc stand-in cmdstan data.json/home",
        "ppc stand-in bridgestan data.json/home", "prlimit --fsize=200 ppc stand-in cmdstan first",
        "prlimit --fsize=200 ppc stand-in bridgestan second"}) {
    INFO(std::string(command));
    CHECK(shell(command) == 1);
    CHECK(contains_text(err, "rror: cannot write "));
  }
  CHECK(shell("./model info && ppc stand-in cmdstan first && ppc stand-in bridgestan second") == 0);
}

TEST_CASE_FIXTURE(StandIn, "a stopped run leaves true counts, and no sign of success") {
  CHECK(
      shell(
          "./model data file=data.json sample num_samples=2000000000 thin=1000 output refresh=100000 >log & "
          "until grep -q Sampling log; do sleep 0.01; done; kill $!; wait $!") == 143);
  CHECK_FALSE(contains_text(text("log"), "Elapsed"));
  CHECK_FALSE(contains_text(text("output.csv"), "2000000000"));
}

}  // namespace
}  // namespace ppc::test

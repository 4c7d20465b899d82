#include <doctest/doctest.h>

#include "ppc/methods.h"
#include "tests/cli/runs.h"

namespace ppc::test {
namespace {

TEST_CASE_FIXTURE(Runs, "tasks that run concurrently share one directory, and each can be resumed") {
  // Under Stan's adaptation a chain does not depend on the others.
  REQUIRE(run("--seed 5 --adaptation stan --chains 3 --draws 200 -o whole") == 0);
  const std::string summary = out;
  REQUIRE(
      shell("seq 3 | xargs -P 3 -I ID ppc run model.stan data.json --seed 5 --adaptation stan --draws 100 "
            "--chain-id ID -o parts") == 0);
  REQUIRE(run("--seed 5 --chain-id 2 --resume --draws 200 -o parts") == 0);
  REQUIRE(shell("ppc summary parts") == 0);
  CHECK(contains_text(err, "from 100 to 200 draws"));
  REQUIRE(
      shell("echo 1 3 | xargs -P 2 -n 1 ppc run model.stan data.json --seed 5 --resume --draws 200 -o parts "
            "--chain-id") == 0);
  CHECK(have_same_draws("whole", "parts"));
  REQUIRE(shell("ppc summary parts") == 0);
  CHECK(out == summary);
  CHECK(!contains_text(err, "note"));
  CHECK(!fs::exists(scratch_directory / "parts/verdict.json"));
  CHECK(shell("ppc report parts") == 0);
}

TEST_CASE("tasks get different initial points from Pathfinder") {
  const Model model(Program::from_source("parameters { real x; } model { x ~ std_normal(); }"), {});
  const auto get_initial_point = [&](int id) {
    double x = 0;
    make_pathfinder_start_hook(model, {.chains = 1, .first_chain_id = id})(0, {&x, 1});
    return x;
  };
  CHECK(get_initial_point(1) != get_initial_point(2));
}

TEST_CASE_FIXTURE(Runs, "a task is rejected if it duplicates a chain or does not match the directory") {
  CHECK(run("--chain-id 1 -o fit") == 2);
  CHECK(run("--chain-id 1 --seed 1") == 2);
  REQUIRE(run("--chain-id 2 --chains 2 --seed 1 --draws 20 -o fit") == 0);
  const std::string before = text("fit/chain_3.csv");
  CHECK(run("--chain-id 3 --seed 1 -o fit") == 1);
  CHECK(contains_text(err, "already holds"));
  CHECK(run("--chain-id 3 --seed 1 --resume -o fit") == 1);
  CHECK(run("-o fit") == 1);
  CHECK(shell("ppc run model.stan --set y=[1,2] --chain-id 1 --seed 1 -o fit") == 1);
  CHECK(contains_text(err, "other data"));
  CHECK(text("fit/chain_3.csv") == before);
  CHECK(shell("ppc summary fit") == 0);
  CHECK(contains_text(err, "note: fit has no chain 1."));
  CHECK(shell("cp fit/chain_3.csv fit/chain_4.csv && ppc summary fit") == 1);
  CHECK(contains_text(err, "the same chain"));
}

TEST_CASE_FIXTURE(Runs, "a merged verdict says which tasks are unfinished") {
  write("model.stan", "parameters { real x; } model { x ~ std_normal(); }");
  REQUIRE(
      shell("ppc run model.stan --seed 1 --chain-id 1 --draws 5000 -o fit && ppc diagnose fit --strict") ==
      0);
  const std::string task = "run model.stan --seed 1 --draws 2000000000 -o fit --chain-id ";
  CHECK(signal_when(task + "2", "[ $(wc -l < fit/chain_2.csv) -gt 200 ]", "TERM") == 143);
  CHECK(signal_when(task + "3", "[ $(wc -l < fit/chain_3.csv) -gt 200 ]", "KILL") == 137);
  CHECK(signal_when(task + "4 --warmup 2000000000", "[ -e fit/chain_4.csv ]", "KILL") == 137);
  CHECK(shell("ppc diagnose fit --strict") == 3);
  CHECK(contains_text(out, "not every chain has finished: chain_2.csv, chain_3.csv"));
  CHECK(contains_text(err, "chain_4.csv holds no draws"));
}

TEST_CASE_FIXTURE(Runs, "a merged verdict keeps the divergences that thinning hides") {
  write("model.stan", "parameters { real a; real wall; } model { a ~ std_normal(); wall ~ uniform(-1, 1); }");
  double divergences = 0;
  for (const int id : {1, 2}) {
    REQUIRE(shell(fmt::format("ppc run model.stan --seed 1 --thin 1000 --keep a --chain-id {} -o fit", id)) ==
            0);
    divergences +=
        read_data(scratch_directory / fmt::format("fit/chain_{}_verdict.json", id))["divergences"].reals.at(
            0);
  }
  REQUIRE(shell("ppc diagnose fit --format json") == 0);
  CHECK(divergences > 2);
  CHECK(contains_text(out, fmt::format(R"("divergences":{})", divergences)));
  CHECK(contains_text(out, "of 1000 transitions diverged"));
  CHECK(contains_text(out, "partly_merged"));
}

}  // namespace
}  // namespace ppc::test

#include "ppc/run.h"

#include <doctest/doctest.h>

#include "ppc/fit.h"
#include "ppc/model.h"
#include "ppc/summary_table.h"
#include "tests/support/workspace.h"

namespace ppc::test {
namespace {

TEST_CASE_FIXTURE(Workspace, "draws that are spilled to a file give the same summary and verdict") {
  const Model model(Program::from_source(R"(parameters { vector[9] x; real wall; }
    model { x ~ std_normal(); wall ~ uniform(-1, 1); } generated quantities { real y = sum(x); })"),
                    {});
  RunOptions options;
  options.draws = 203;
  SUBCASE("all saved") {}
  SUBCASE("some saved") {
    options.thin = 3;
    options.keep = {"x", "y"};
  }
  const auto run_and_format = [&](std::size_t memory) {
    options.draw_memory = memory;
    const fs::path output = scratch_directory / std::to_string(memory);
    fs::create_directory(output);
    const RunResult result = ppc::run(model, options, output);
    CHECK(result.verdict.divergences > 0);
    const Fit fit = read_fit(result.files, {.draw_memory = memory});
    CHECK(fit.draws.summarize().back().ess_bulk == result.summaries.back().ess_bulk);
    CHECK(fit.draws.summarize(2)[3].mean == result.summaries[3].mean);
    return summary_table(get_saved_names(model, options.keep), result.summaries,
                         {.format = TableFormat::Csv}) +
           format_verdict_json(result.verdict);
  };
  const std::string in_memory = run_and_format(1 << 20);
  CHECK(run_and_format(33'000) == in_memory);
  CHECK(run_and_format(1) == in_memory);
}

TEST_CASE_FIXTURE(Workspace, "a program error behind rejections in warm-up is shown once") {
  write("model.stan", R"(parameters { real x; }
    model { x ~ std_normal();
      if (x < 0) reject("often ", x); })");
  REQUIRE(run("--seed 1 --draws 10") == 0);
  CHECK(contains_text(err, "warm-up rejected"));
  CHECK(contains_text(err, "model.stan:3"));
  CHECK(contains_text(err, "declare it with `<lower=0>`"));
  CHECK(err.find("model.stan:") == err.rfind("model.stan:"));
  write("model.stan", "parameters { real x; } model { x ~ std_normal(); }");
  REQUIRE(run("--seed 1 --draws 10") == 0);
  CHECK(!contains_text(err, "rejected"));
}

TEST_CASE_FIXTURE(Workspace, "chains merge only if model and data match and their seeds differ") {
  write("data.csv", "other,y\n0,1\n0,2\n0,4\n0,3\n0,2\n0,0\n");
  const auto merge_with = [&](const std::string& arguments) {
    REQUIRE(shell("rm -rf b && ppc run model.stan --chains 1 --draws 20 -o b " + arguments) == 0);
    return shell("ppc summary a b");
  };
  REQUIRE(run("--chains 1 --draws 20 --seed 1 -o a") == 0);
  CHECK(merge_with("data.csv --seed 2") == 0);
  CHECK(merge_with("data.json --seed 1 --warmup 99") == 1);
  CHECK(contains_text(err, "same seed"));
  CHECK(merge_with("--set y=[1,2,4,3,2,1] --seed 2") == 1);
  CHECK(contains_text(err, "data_fingerprint"));
  REQUIRE(shell("sed -i s/3/4/ model.stan") == 0);
  CHECK(merge_with("data.json --seed 2") == 1);
  CHECK(contains_text(err, "model_fingerprint"));
}

TEST_CASE("the seed is part of the data only if transformed data are random") {
  const auto differs_by_seed = [](const char* source) {
    const Program program = Program::from_source(source);
    return Model(program, {}, {.seed = 1}).data_fingerprint() !=
           Model(program, {}, {.seed = 2}).data_fingerprint();
  };
  CHECK(differs_by_seed("transformed data { real x = normal_rng(0, 1); }"));
  CHECK(!differs_by_seed("transformed data { real x = 1; }"));
}

TEST_CASE_FIXTURE(Workspace, "a terminal gets a bar for each chain") {
  write("model.stan", "parameters { real x; } model { x ~ std_normal(); }");
  shell(
      R"sh(script -qfc 'echo $$ > pid; exec ppc run model.stan --draws 2000000000 --thin 1000 --chains 2' screen &
    for i in $(seq 600); do grep -qs 'chain 2 sampling.*left' screen && break; sleep 0.05; done
    kill $(cat pid); wait)sh");
  CHECK(contains_text(out, "chain 1 sampling ["));
  CHECK(contains_text(out, "0 divergent"));
  CHECK(contains_text(out, " left"));
  CHECK(contains_text(out, "\x1b[JInterrupted."));
}

TEST_CASE_FIXTURE(Workspace, "watch refits on every save, and survives errors and slow fits") {
  write("model.stan", "data { real a; } generated quantities {\n#include part.stan\n}");
  write("part.stan", "real x = ;");
  write("data.json", R"({"a": 1000})");
  const int status = shell(R"sh(ppc run model.stan data.json --watch --draws 1 -o fits > log 2>&1 &
    await() { for i in $(seq 600); do grep -q "$1" log && return; sleep 0.05; done; cat log; kill -9 $!; exit 1; }
    await 'part.stan:1'
    echo 'real x = a + 1;' > part.stan; await '^x  *1001'
    echo '{"a": 2000}' > new && mv new data.json; await '^x  *2001'
    rm data.json; await 'data.json.*No such file'
    echo '{"a": 3000}' > data.json; await '^x  *3001'
    echo 'real x = a; while (x > 0) x = normal_rng(a, 1);' > part.stan
    until [ -d fits/model-4 ] || ! kill -0 $!; do sleep 0.05; done
    echo 'generated quantities { real z = 4004; }' > new && mv new model.stan; await '^z  *4004'
    kill -INT $!; wait $!)sh");
  INFO(out);
  CHECK(status == 130);
  CHECK(fs::exists(scratch_directory / "fits/model-3/chain_1.csv"));
}

}  // namespace
}  // namespace ppc::test

#include <doctest/doctest.h>

#include "tests/cli/csv.h"
#include "tests/cli/runs.h"

namespace ppc::test {
namespace {

TEST_CASE_FIXTURE(Runs, "a finished run is extended to the draws and the summary of a longer one") {
  std::string options = "--seed 3";
  SUBCASE("by default") {}
  SUBCASE("without warm-up") { options += " --warmup 0"; }
  SUBCASE("thinned") { options += " --thin 7 --keep pair --save-warmup --adaptation stan --chains 2"; }
  SUBCASE("with a low-rank metric and random transformed data") {
    write("model.stan", R"(transformed data { real shift = normal_rng(0, 1); } parameters { vector[30] x; }
      model { x ~ normal(shift, 1); sum(x) ~ normal(0, 0.1); })");
  }
  SUBCASE("with a reparameterized recurrence") {
    write("model.stan", R"(parameters { real<lower=0> tau; vector[150] z; }
      model { tau ~ lognormal(0, 1); z ~ std_normal(); sin(linspaced_vector(150, 0, 9)) ~ normal(tau * cumulative_sum(cumulative_sum(z)), 0.1); })");
    REQUIRE(run(options + " --draws 10 -o short") == 0);
    CHECK(contains_text(err, "Reparameterized `z` given `tau`."));
  }
  SUBCASE("with a centred group") {
    options += " --warmup 150";  // Too short for a reparameterization.
    write("model.stan", R"(parameters { real<lower=0> tau; vector[9] x; }
      model { tau ~ lognormal(0, 1); x ~ normal(0, tau); })");
  }
  SUBCASE("without parameters") {
    write("model.stan", "generated quantities { real<lower=0> x = normal_rng(1, 1); }");
  }
  SUBCASE("when generated quantities are optimized during the run") {
    options += " --chains 1 --warmup 30 --save-warmup";
    write("model.stan", R"(transformed data { vector[10000] t = linspaced_vector(10000, 0, 1); }
      parameters { real x; } model { x ~ std_normal(); } generated quantities { real s = sum(exp(x * t)); })");
  }
  REQUIRE(run(options + " --draws 300 -o whole") == 0);
  const std::string summary = out;
  REQUIRE(run(options + " --draws 53 -o parts") == 0);
  REQUIRE(run("--resume --draws 120 --threads 1 -o parts") == 0);
  REQUIRE(run(options + " --resume --draws 300 -o parts") == 0);
  CHECK(out == summary);
  CHECK(contains_text(err, "saved draws alone") == contains_text(options, "--thin"));
  if (!contains_text(options, "--thin"))
    CHECK(text("parts/verdict.json").substr(0, text("parts/verdict.json").find("files")) ==
          text("whole/verdict.json").substr(0, text("whole/verdict.json").find("files")));
  CHECK(have_same_draws("whole", "parts"));
}

TEST_CASE_FIXTURE(Runs, "a run that is killed or interrupted repeatedly equals an uninterrupted one") {
  REQUIRE(run("--seed 1 --chains 2 --draws 2000000000 -o parts & "
              "until [ $(wc -l < parts/chain_2.csv) -gt 200 ] || ! kill -0 $!; do sleep 0.01; done; kill "
              "-KILL $!; wait $!") == 137);
  for (const std::string signal : {"KILL", "INT", "KILL"}) {
    shell(fmt::format(R"(size() {{ wc -c < parts/chain_2.csv; }}; goal=$(($(size) + 100000))
      ppc run model.stan data.json --resume -o parts &
      while kill -0 $! && [ $(size) -lt $goal ]; do sleep 0.01; done
      kill -STOP $!; ppc run model.stan data.json --resume -o parts; kill -{} $!; kill -CONT $!; wait $!)",
                      signal));
    CHECK(contains_text(err, "still running"));
  }
  const std::size_t draws = 100 + std::max(Csv(scratch_directory / "parts/chain_1.csv").rows.size(),
                                           Csv(scratch_directory / "parts/chain_2.csv").rows.size());
  REQUIRE(run(fmt::format("--resume --draws {} -o parts", draws)) == 0);
  REQUIRE(run(fmt::format("--seed 1 --chains 2 --draws {} -o whole", draws)) == 0);
  CHECK(have_same_draws("whole", "parts"));
}

TEST_CASE_FIXTURE(Runs, "files that are ahead of the checkpoint, or end in a partial row, are resumed") {
  REQUIRE(run("--seed 1 --draws 400 -o whole") == 0);
  REQUIRE(run("--seed 1 --draws 100 -o parts && cp parts/checkpoint.bin early") == 0);
  REQUIRE(run("--resume --draws 300 -o parts && cp early parts/checkpoint.bin && truncate -s -2000 "
              "parts/chain_2.csv") == 0);
  REQUIRE(run("--resume --draws 400 -o parts") == 0);
  CHECK(have_same_draws("whole", "parts"));
}

TEST_CASE_FIXTURE(Runs, "with other compilation options a run resumes from its checkpoint, with a note") {
  REQUIRE(run("--seed 1 --draws 100 -o fit && cp -r fit early") == 0);
  REQUIRE(run("--resume --draws 300 -o fit && cp early/checkpoint.bin fit") == 0);
  CHECK(!contains_text(err, "another build"));
  REQUIRE(run("-O0 --resume --draws 400 -o fit") == 0);
  CHECK(contains_text(err, "another build"));
  REQUIRE(run("-O0 --resume --draws 400 -o early") == 0);
  CHECK(have_same_draws("early", "fit"));
}

TEST_CASE_FIXTURE(Runs, "resuming selects the latest run, and keeps its ESS target") {
  CHECK(run("--resume") == 1);
  REQUIRE(run("--seed 1 --draws 100 --until-ess 1500") == 0);
  REQUIRE(run("--seed 1 --draws 100 --until-ess 1500 --max-draws 150") == 0);
  REQUIRE(run("--seed 1 --draws 100 --until-ess 1500 --max-draws 2000 --resume --strict") == 0);
  CHECK(contains_text(err, "ppc-runs/model-2"));
  const Csv csv(scratch_directory / "ppc-runs/model-2/chain_1.csv");
  CHECK(csv.rows.size() > 400);
  CHECK(csv.rows.at(399) == Csv(scratch_directory / "ppc-runs/model-1/chain_1.csv").rows.at(399));
  REQUIRE(run("--resume") == 0);
  CHECK(Csv(scratch_directory / "ppc-runs/model-2/chain_1.csv").rows == csv.rows);
}

TEST_CASE_FIXTURE(Runs, "a run that cannot be resumed is rejected, and its files are unchanged") {
  REQUIRE(run("--seed 1 --draws 20 -o fit") == 0);
  const auto get_resume_error = [&](const std::string& options) {
    const std::string before = text("fit/chain_1.csv");
    CHECK(run("--resume -o fit " + options) == 1);
    CHECK(text("fit/chain_1.csv") == before);
    return err;
  };
  CHECK(contains_text(get_resume_error("--seed 2"), "seed was 1, and is now 2"));
  CHECK(contains_text(get_resume_error("--chains 2"), "number of chains"));
  CHECK(contains_text(get_resume_error("--thin 2"), "thinning"));
  CHECK(contains_text(get_resume_error("--draws 19"), "has 20 draws already"));
  const auto get_error_after = [&](const std::string& change) {
    REQUIRE(shell("mkdir -p backup && cp -r fit model.stan data.json backup && " + change) == 0);
    const std::string message = get_resume_error("--draws 30");
    REQUIRE(shell("cp -r backup/* .") == 0);
    return message;
  };
  CHECK(contains_text(get_error_after("sed -i s/4/5/ data.json"), "data's fingerprint"));
  CHECK(contains_text(get_error_after("sed -i s/3/4/ model.stan"), "model's fingerprint"));
  CHECK(contains_text(get_error_after("truncate -s -999 fit/chain_3.csv"), "chain_3.csv"));
  CHECK(contains_text(get_error_after("sed -i 's/seed = 1/seed = 2/' fit/chain_3.csv"), "not the file"));
  CHECK(contains_text(get_error_after("truncate -s -1 fit/checkpoint.bin"), "corrupt"));
  CHECK(contains_text(get_error_after("sed -i '1s/[0-9]/9/' fit/checkpoint.bin"), "format 9"));
  CHECK(contains_text(get_error_after("rm fit/checkpoint.bin"), "no run to resume"));
}

TEST_CASE_FIXTURE(Runs, "a run that was stored in format 1 is resumed") {
  fs::copy(PPC_SOURCE_DIR "/tests/cli/stored_run", scratch_directory / "fit");
  const Csv before(scratch_directory / "fit/chain_1.csv");
  REQUIRE(shell("ppc run fit/model.stan --resume --draws 8 -o fit") == 0);
  Csv after(scratch_directory / "fit/chain_1.csv");
  REQUIRE(after.rows.size() == 8);
  // Last digits depend on the instruction set.
  CHECK(std::stod(after.rows.back().back()) == doctest::Approx(0.9304384876868836).epsilon(1e-9));
  after.rows.resize(before.rows.size());
  CHECK(after.rows == before.rows);
}

}  // namespace
}  // namespace ppc::test

#include <doctest/doctest.h>

#include <random>

#include "tests/cli/runs.h"

namespace ppc::test {
namespace {

/// A limit on the size of files simulates a full disk.
std::string limit_file_size(int bytes, const std::string& command) {
  return fmt::format("prlimit --fsize={} {}", bytes, command);
}

TEST_CASE_FIXTURE(Runs, "a run that fills the disk at any stage fails clearly, and can be resumed") {
  const std::string options = "--seed 1 --chains 2 --warmup 100 --save-warmup --draws 700";
  REQUIRE(run(options + " -o whole") == 0);
  // In the header, in warm-up, among the draws, and in the closing comments.
  const auto size = static_cast<int>(fs::file_size(scratch_directory / "whole/chain_1.csv"));
  for (const int max_size : {700, 5'000, 40'000, size - 20}) {
    CAPTURE(max_size);
    fs::remove_all(scratch_directory / "parts");
    CHECK(shell(limit_file_size(max_size, "ppc run model.stan data.json -o parts " + options)) == 1);
    CHECK(contains_text(err, "error: cannot write parts/"));
    CHECK(run("--resume -o parts") == 0);
    CHECK(have_same_draws("whole", "parts"));
  }
  CHECK(shell(limit_file_size(100, "ppc run model.stan data.json -o none")) == 1);
  CHECK(!fs::exists(scratch_directory / "none"));
}

TEST_CASE_FIXTURE(Runs,
                  "a file that cannot be replaced stays intact, and one that cannot be created is absent") {
  REQUIRE(run("--seed 1 --draws 50 --report -o fit") == 0);
  const std::string page = text("fit/report.html");
  CHECK(shell(limit_file_size(5000, "ppc report fit")) == 1);
  CHECK(contains_text(err, "cannot write fit/report.html: File too large"));
  CHECK(text("fit/report.html") == page);
  CHECK(shell("ls -A fit | grep tmp") == 1);
  CHECK(shell(limit_file_size(5000, "ppc laplace model.stan data.json -o approximation")) == 1);
  CHECK(!fs::exists(scratch_directory / "approximation"));
  CHECK(shell("ln -s fit/report.html link.html && ppc report fit --vars mu -o link.html") == 0);
  CHECK(text("fit/report.html") != page);
}

TEST_CASE_FIXTURE(Runs, "output that is lost is a failure, and loses no draws") {
  REQUIRE(run("--seed 1 --draws 50 -o whole") == 0);
  for (const std::string command : {"summary whole", "diagnose whole", "optimize model.stan data.json",
                                    "--help", "run model.stan data.json --seed 1 --draws 50 -o full"}) {
    CHECK(shell(fmt::format("ppc {} > /dev/full", command)) == 1);
    CHECK(contains_text(err, "cannot write to standard output"));
  }
  CHECK(have_same_draws("whole", "full"));
  CHECK(run("--seed 1 --draws 50 -o mute 2> /dev/full") == 1);
  CHECK(have_same_draws("whole", "mute"));
}

TEST_CASE_FIXTURE(Runs, "printing to a closed pipe or stream stops a run cleanly") {
  write("model.stan", R"(parameters { real x; } model { x ~ std_normal(); }
    generated quantities { print("a line that is long enough to fill a buffer soon: ", x); })");
  shell("(ppc run model.stan --seed 1 --draws 2000000000 -o pipe; echo $? > status) | head -1");
  CHECK(text("status") == "1\n");
  CHECK(contains_text(err, "Broken pipe"));
  CHECK(contains_text(text("pipe/chain_4.csv"), "(Total)"));
  CHECK(shell("ppc run model.stan --seed 1 -o closed <&- >&- 2>&-") == 1);
  CHECK(!contains_text(text("closed/chain_1.csv"), "a line"));
}

TEST_CASE_FIXTURE(Runs, "a run that is killed at random times equals an uninterrupted one") {
  const std::string options = "--seed 1 --chains 2 --warmup 3000 --save-warmup --draws 6000";
  REQUIRE(run(options + " -o whole") == 0);
  const auto get_next_command = [&] {
    return fmt::format("ppc run model.stan data.json -o parts {}",
                       fs::exists(scratch_directory / "parts/checkpoint.bin") ? "--resume" : options);
  };
  std::mt19937 random(1);
  for (int trial = 0; trial < 4; ++trial) {
    fs::remove_all(scratch_directory / "parts");
    for (int kills = 0; kills < 3; ++kills) {
      const int status =
          shell(fmt::format("timeout --foreground -s KILL {}e-3 {}", 10 + random() % 80, get_next_command()));
      CHECK((status == 0 || status == 124 || status == 137));
    }
    CHECK(shell(get_next_command()) == 0);
    CHECK(have_same_draws("whole", "parts"));
  }
}

TEST_CASE_FIXTURE(Runs, "a run that is stopped in warm-up restarts from its initial values") {
  write("start.json", R"({"mu": 30})");
  const std::string options = "--seed 1 --chains 1 --warmup 60000 --draws 20 --init start.json";
  REQUIRE(run(options + " -o whole") == 0);
  for (const auto& [signal, status] : {std::pair("KILL", 137), {"TERM", 143}}) {
    CHECK(signal_when(fmt::format("run model.stan data.json {} -o {}", options, signal),
                      fmt::format("[ -e {}/checkpoint.bin ]", signal), signal) == status);
    CHECK(run(fmt::format("--resume -o {}", signal)) == 0);
    CHECK(have_same_draws("whole", signal));
  }
}

// ThreadSanitizer defers a signal until a call that it intercepts, and generated loops make none.
TEST_CASE_FIXTURE(Runs, "Ctrl-C stops an infinite loop in any block" *
                            doctest::skip(__has_feature(thread_sanitizer))) {
  const std::string loop =
      R"({ for (i in 1:300) print("enough to fill a buffer"); real t = 1;  while (t > 0) t += 1; })";
  for (const std::string& source : {
           fmt::format("transformed data {} parameters {{ real x; }}", loop),
           fmt::format("parameters {{ real x; }} transformed parameters {}", loop),
           fmt::format("parameters {{ real x; }} model {}", loop),
           fmt::format("parameters {{ real x; }} model {{ x ~ std_normal(); }} generated quantities {}",
                       loop),
       }) {
    CAPTURE(source);
    write("model.stan", source);
    CHECK(signal_when("run model.stan", "[ -s out ]", "INT") == 130);
    CHECK(signal_when("pathfinder model.stan", "grep -qs enough log", "INT") == 130);
  }
}

}  // namespace
}  // namespace ppc::test

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "ppc/fit.h"
#include "tests/support/messages.h"
#include "tests/support/scratch.h"

namespace ppc {
namespace {

using boost::replace_all_copy;
using doctest::Contains;
using Strings = std::vector<std::string>;
using Values = std::vector<double>;

/// Returns a chain in CmdStan's format, with two warm-up rows saved.
std::string make_chain(int id) {
  return fmt::format(R"(# stan_version_major = 2
# model = demo_model
# method = sample (Default)
#   sample
#     num_samples = 3
#     num_warmup = 2
#     save_warmup = true
#     thin = 1 (Default)
#             max_depth = 5
# id = {0}
# data_fingerprint = 00ff
lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__,mu,m.1.1,m.2.1,mu2
-9,1,1,5,31,1,9,90,0,0,0
-9,1,1,5,31,1,9,91,0,0,0
# Adaptation terminated
# Step size = 0.5
# Diagonal elements of inverse mass matrix:
# 1, 1
-1,0.9,0.5,2,3,0,2,{0}.25,nan,1e-400,7
-2,0.9,0.5,5,31,1,4,{0}.5,+inf,-inf,8
-3,0.9,0.5,2,3,0,3,{0}.75,-nan,2e3,910
# 
#  Elapsed Time: 0.1 seconds (Warm-up)
# 
)",
                     id);
}

struct Files : test::Scratch {
  Fit read(const Strings& texts, const Strings& variables = {}) const {
    std::vector<std::filesystem::path> paths;
    for (const std::string& text : texts) {
      const std::string name = fmt::format("chain_{}.csv", paths.size() + 1);
      write(name, text);
      paths.push_back(scratch_directory / name);
    }
    return read_fit(paths, {variables});
  }
};

TEST_CASE_FIXTURE(Files, "a fit holds the draws after warm-up, the settings and the transitions") {
  const Fit fit = read({make_chain(1), make_chain(2)});
  CHECK(fit.names == Strings{"lp__", "mu", "m[1,1]", "m[2,1]", "mu2"});
  CHECK(fit.draws.column(1) == Values{1.25, 1.5, 1.75, 2.25, 2.5, 2.75});
  CHECK(std::isnan(fit.draws.column(2)[0]));
  CHECK(fit.draws.column(2)[1] == HUGE_VAL);
  CHECK(fit.draws.column(3) == Values{0, -HUGE_VAL, 2000, 0, -HUGE_VAL, 2000});
  CHECK(fit.get_setting("method") == "sample");
  CHECK(fit.transitions[1].divergences == std::vector{1});
  CHECK(fit.transitions[1].depth_limited == 1);
  CHECK(fit.notes.empty());
}

TEST_CASE_FIXTURE(Files, "line ends, a byte-order mark and old spellings change nothing") {
  const std::string original = make_chain(1);
  for (const std::string& text :
       {replace_all_copy(original, "\n", "\r\n"), "\xEF\xBB\xBF" + original, original + "\n\n",
        replace_all_copy(original, "= true", "= 1"), replace_all_copy(original, ",", ", ")}) {
    CHECK(read({text}).draws.column(1) == Values{1.25, 1.5, 1.75});
  }
}

TEST_CASE_FIXTURE(Files, "variables, elements and the sampler's columns can be selected") {
  CHECK(read({make_chain(1)}, {"mu"}).names == Strings{"mu"});
  CHECK(read({make_chain(1)}, {"m", "energy__"}).names == Strings{"energy__", "m[1,1]", "m[2,1]"});
  CHECK(read({make_chain(1)}, {"m[2,1]"}).names == read({make_chain(1)}, {"m.2.1"}).names);
  CHECK_THROWS_WITH(read({make_chain(1)}, {"nu"}), Contains("no `nu`\nhelp: they have lp__"));
}

TEST_CASE_FIXTURE(Files, "a file truncated at any byte gives only complete draws, with a note") {
  const std::string whole = make_chain(2);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CAPTURE(size);
    std::size_t rows = 0;
    for (const char* ending : {",7\n", ",8\n", ",910\n"})
      rows += test::contains_text(whole.substr(0, size), ending) ? 1 : 0;
    const Fit fit = read({make_chain(1), whole.substr(0, size)});
    Values expected{7, 8, 910};
    if (rows > 0) {
      expected.resize(rows);
      for (std::size_t i = 0; i < rows; ++i) expected.push_back(expected[i]);
    }
    CHECK(fit.draws.column(4) == expected);
    CHECK(fit.notes.empty() == (rows == 3));
  }
  CHECK_THROWS_WITH(read({whole.substr(0, whole.find("# Adaptation"))}), Contains("no draws after warm-up"));
  CHECK(test::contains_text(read({whole.substr(0, whole.find("-3,"))}).notes.at(0), "stopped early"));
}

TEST_CASE_FIXTURE(Files, "chains that do not match are rejected") {
  const auto read_changed = [&](const char* from, const char* to) {
    return read({make_chain(1), replace_all_copy(make_chain(2), from, to)});
  };
  CHECK_THROWS_WITH(read_changed("mu2", "nu"), Contains("the column `mu2` where the other has `nu`"));
  CHECK_THROWS_WITH(read_changed("demo_model", "other_model"), Contains("`model` is demo_model in one"));
  CHECK_THROWS_WITH(read_changed("00ff", "00fe"), Contains("`data_fingerprint`"));
  CHECK_THROWS_WITH(read_changed("num_samples = 3", "num_samples = 4"), Contains("`num_samples`"));
  CHECK_THROWS_WITH(read_changed("thin = 1", "thin = 2"), Contains("`thin`"));
  CHECK_THROWS_WITH(read({make_chain(1), make_chain(2), make_chain(1)}), Contains("the same chain"));
  CHECK_THROWS_WITH(read({"lp__,a\n1,2\n", "lp__\n3\n"}), Contains("2 and 1 columns"));
  CHECK(test::contains_text(read({"# file = a.json\nlp__\n1\n", "# file = b.json\nlp__\n2\n"}).notes.at(0),
                            "(a.json, b.json)"));
}

TEST_CASE_FIXTURE(Files, "corruption is reported with its line") {
  CHECK_THROWS_WITH(read({replace_all_copy(make_chain(1), "1.5,", "1.5x,")}),
                    Contains("chain_1.csv:20: error: mu is `1.5x`"));
  CHECK_THROWS_WITH(read({replace_all_copy(make_chain(1), "1.5,", ",")}), Contains("mu is ``"));
  CHECK_THROWS_WITH(read({replace_all_copy(make_chain(1), ",8\n", "\n")}),
                    Contains(":20: error: this row has 10 values"));
  CHECK_THROWS_WITH(read({replace_all_copy(make_chain(1), ",8\n", ",8,\n")}),
                    Contains("this row has 12 values"));
  CHECK_THROWS_WITH(read({make_chain(1) + make_chain(2)}), Contains("not a number"));
  CHECK_THROWS_WITH(read({"x,y\n1,2\n"}), Contains("not Stan CSV"));
  CHECK_THROWS_WITH(std::ignore = read_fit(std::array{scratch_directory / "absent.csv"}),
                    Contains("No such file"));
}

TEST_CASE_FIXTURE(Files, "a directory expands to its Stan CSV files, in the order of their numbers") {
  CHECK_THROWS_WITH(std::ignore = read_fit(std::array{scratch_directory}), Contains("holds no Stan CSV"));
  for (const int id : {10, 9}) write(fmt::format("out_{}.csv", id), make_chain(id));
  write("summary.csv", "name,mean\nmu,1\n");
  CHECK(read_fit(std::array{scratch_directory}).draws.column(1) ==
        Values{9.25, 9.5, 9.75, 10.25, 10.5, 10.75});
}

TEST_CASE_FIXTURE(Files, "generated quantities from saved warm-up are skipped") {
  write("fitted.csv", make_chain(1));
  const std::string header = fmt::format("# method = generate_quantities\n# fitted_params = {}\ny\n",
                                         (scratch_directory / "fitted.csv").string());
  CHECK(read({header + "90\n91\n1\n2\n3\n"}).draws.column(0) == Values{1, 2, 3});
  CHECK(read({header + "1\n2\n3\n"}).draws.column(0) == Values{1, 2, 3});
}

TEST_CASE_FIXTURE(Files, "the verdict on thinned files says that transitions are missing") {
  const auto is_partly_judged = [&](const std::string& text) {
    return std::ranges::contains(compute_verdict(read({text}), {}).findings, "partly_judged", &Finding::kind);
  };
  CHECK(is_partly_judged(replace_all_copy(make_chain(1), "thin = 1", "thin = 2")));
  CHECK_FALSE(is_partly_judged(make_chain(1)));
}

TEST_CASE_FIXTURE(Files, "a saved verdict restores the options that its hints name") {
  const auto read_help = [&](std::string_view extra_member) {
    write("verdict.json",
          fmt::format(R"({{"ok":false,"chains":1,"draws":3,"divergences":0,"findings":[{{"kind":"ess",)"
                      R"("serious":true,"problem":"p","help":"raise --draws","variables":["mu"]{}}}],)"
                      R"("files":["chain_1.csv, {} bytes"]}})",
                      extra_member, make_chain(1).size()));
    return compute_verdict(read({make_chain(1)}), {}).findings.at(0).help;
  };
  const Hint hint{"raise ", OptionReference{Option::Draws}};
  CHECK(read_help("") == hint);
  // An invalid file is ignored, and the rows are diagnosed instead.
  CHECK(read_help(R"(,"unknown":)" + std::string(100'000, '[')) != hint);
}

TEST_CASE_FIXTURE(Files, "other methods give their draws, and no passing verdict") {
  const std::string rows = "\nlp__,x\n0,1\n0,2\n0,3\n";
  CHECK(read({"# algorithm = fixed_param\n# save_warmup = true" + rows}).draws.column(1) == Values{1, 2, 3});
  CHECK(read({"# method = optimize" + rows}).draws.column(1) == Values{3});
  const Fit variational = read({"# method = variational" + rows});
  CHECK(variational.draws.column(1) == Values{2, 3});
  CHECK(test::contains_text(
      compute_verdict(variational, variational.draws.summarize()).findings.at(0).problem, "`variational`"));
}

}  // namespace
}  // namespace ppc

// How each format marks missing values, and which rows of a table are incomplete.
#include <doctest/doctest.h>

#include <cmath>

#include "tests/data/support.h"

namespace ppc::test {
namespace {

/// Returns the bound elements of an imputed `x`, with -1 for a missing one. Throws `Error`.
std::vector<double> read_imputed(const std::string& type, const std::string& file, std::string_view text,
                                 DataSources sources = {}) {
  const Scratch scratch;
  scratch.write(file, text);
  sources.files = {scratch.scratch_directory / file};
  sources.imputed = {"x"};
  const Program program =
      Program::from_source("data { int N; " + type + " x; } model { to_vector(x) ~ std_normal(); }");
  std::vector<double> elements = Model(program, program.read_data(sources)).data().at("x").reals;
  for (double& x : elements) x = std::isnan(x) ? -1 : x;
  return elements;
}

TEST_CASE("every format's missing values can be imputed") {
  const std::vector<double> expected{1, -1, -1, 4};
  for (const auto& [file, text] : {std::pair{"a.json", R"({"x": [1, null, "NA", 4]})"},
                                   {"a.R", "x <- c(1L, NA, NA_integer_, 4L)"},
                                   {"a.csv", "x,t\n1,1\n,2\n#N/A,3\n4,4\n"},
                                   {"a.csv", "x;t\n1,0;1\nNaN;2\n.;3\n4;4\n"},
                                   {"a.csv", "x\n1\n\n\"\"\n4\n\n"}}) {
    INFO(std::string(text));
    CHECK(read_imputed("vector[N]", file, text) == expected);
    CHECK(read_imputed("array[N] int<lower=0, upper=5>", file, text) == expected);
  }
  CHECK(read_imputed("matrix[N, 2]", "a.R", "x <- structure(c(1, NA, 3, 4), .Dim = c(2, 2))") ==
        std::vector<double>{1, 3, -1, 4});
  CHECK(read_imputed("matrix[N, 2]", "a.csv", "a,b\n1,2\n,\n\n5,6\n", {.gatherings = {{"x", {"a", "b"}}}}) ==
        std::vector<double>{1, 2, -1, -1, 5, 6});
}

TEST_CASE("imputation hides no other error") {
  const auto catch_error = [](const std::string& file, std::string_view text) {
    return catch_error_message([&] { read_imputed("vector<lower=0>[N]", file, text); });
  };
  const std::string message =
      catch_error("a.R", "x <- c(NA, NA, NA, NA, NA, NA, NA, NA, NA, NA, NA, \"one\", -2)");
  check_contains(message, {"x[12] is the text", "x[13] is -2"});
  CHECK(count_errors(message) == 2);
  check_contains(catch_error("a.csv", "t,x\n1,1\n2\n3,3\n"), "is in a row of 1 cell");
  check_contains(catch_error("a.csv", "t,x\na,1\nb,NA\nc,3\nTotal,4\n"), "sums up the others");
}

TEST_CASE("only a missing value that the model uses makes a row incomplete") {
  DataFiles files;
  files.sources.drops_incomplete_rows = true;
  files.sources.codings = {{"g", {"NA", "EU"}}};
  files.add("a.csv", "N,x,g,note\n,1,NA,\n2,NaN,EU,a\n3,3,,b\n4,4,EU,\n");
  const std::string declarations = "int N; vector[N] x; array[N] int g;";
  CHECK(files.bind(declarations, "x, g") == "[1,4][1,2]");
  check_contains(files.account, "2 incomplete rows of 4 dropped");

  files.add("a.csv", "x,g\nNA,EU\none,EU\n");
  check_contains(files.bind(declarations), "a.csv:3: error: x[1] is the text");
  files.add("a.csv", "t,x,g\na,1,EU\nb,2,\nc,3,EU\nTotal,6,EU\n");
  check_contains(files.bind(declarations), "sums up the others");
}

TEST_CASE("rows are not dropped from under data that refer to them") {
  DataFiles files;
  files.sources.drops_incomplete_rows = true;
  files.add("a.csv", "x,parent\n1,1\nNA,1\n3,1\n");
  check_contains(files.bind("int N; vector[N] x; array[N] int<lower=1, upper=N> parent;"),
                 "parent has the upper bound N");
  files.add("b.csv", "y,t\n1,1\n2,2\nNA,3\n");
  check_contains(files.bind("int N; vector[N] x; vector[N] y;"),
                 "y has the size N, so it would no longer match the rows of a.csv");
}

}  // namespace
}  // namespace ppc::test

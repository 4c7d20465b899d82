#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/data/support.h"

namespace ppc::test {
namespace {

const std::string kTwoColumns = "int N; array[N] int k; vector[N] y;";
const std::string kOneColumn = "int N; vector[N] y;";

TEST_CASE_FIXTURE(DataFiles, "a table has the same values in every dialect") {
  for (const std::string_view text : {
           "k,y\n1,2.5\n0,-3\n",
           "k,y\n1,2.5\n0,-3",
           "\xEF\xBB\xBFk,y\r\n1,2.5\r\n0,-3\r\n",
           "k,y\r1,2.5\r0,-3\r",
           "k\ty\n1\t2.5\n0\t-3\n",
           "k;y\n1;2,5\n0;-3\n",
           "k;y\n1;2.5\n0;-3\n",
           "sep=|\nk|y\n1|2.5\n0|-3\n",
           "k,y\n1,\"2,5\"\n0,-3\n",
           "\"k\",\"y\"\n\"1\",\"2.5\"\n\"0\",\"-3\"\n",
           " k , y \n 1 , 2.5 \n0, \" -3\"\n",
           "k,y\n\n1,2.5\n,\n  \n0,-3\n,\n\n",
           "k,y,\n1,2.5,\n0,-3,\n",
           "k,y\n1,2.5,\n0,-3,\n",
           "A 5\" title, with y\nYear,2024\n\nk,y\n1,2.5\n0,-3\n",
           "k,y,\n\"1\",2.5,a note\n0,-3,\n",
           "y,\nk,y\n1,2.5\n0,-3\n",
           "\"\",\"k\",\"y\"\n\"1\",1,2.5\n\"2\",0,-3\n",
           "\"k\",\"y\"\n\"7\",1,2.5\n\"9\",0,-3\n",
           "k\ty\n1\t1\t2.5\n2\t0\t-3\n",
           "K,Y\n1.0,+25e-1\n0e0,-3.\n",
           "y,note,k\n2.5,\"two\nlines, \"\"quoted\"\"\",TRUE\n-3,caf\xE9,false\n",
           "N,k,y\n1,1,2.5\n2,0,-3\n",
       }) {
    CAPTURE(std::string(text));
    add("t.csv", text);
    CHECK(bind(kTwoColumns, "N, k, y") == "2[1,0][2.5,-3]");
  }
}

TEST_CASE_FIXTURE(DataFiles, "a table of one column has the same values in every dialect") {
  for (const std::string_view text :
       {"y\n2.5\n-3\n\n\n", "y\r\n2,5\r\n-3\r\n", "Title\n\ny\n2.5\n-3", "y;\n2,5;\n-3;\n;\n",
        "\"y\"\n\"1\",2.5\n\"2\",-3\n", "\"\",\"y\"\n\"1\",2.5\n\"2\",-3\n"}) {
    CAPTURE(std::string(text));
    add("t.CSV", text);
    CHECK(bind(kOneColumn, "y") == "[2.5,-3]");
  }
}

TEST_CASE_FIXTURE(DataFiles, "cells hold infinities and long integers") {
  add("t.tsv", "k\ty\n1\t\"Inf\"\n9007199254740993\t-inf\n");
  CHECK(bind(kTwoColumns, "k, y") == "[1,9007199254740993][inf,-inf]");
}

TEST_CASE_FIXTURE(DataFiles, "a blank line inside a table of one column is a missing value") {
  add("t.csv", "y\r\n1\r\n\r\n3\r\n\"\"\r\n\r\n");
  const std::string error = bind(kOneColumn);
  check_contains(error, {"t.csv:3: error: y[2] is missing", "t.csv:5: error: y[4] is missing"});
  CHECK(count_errors(error) == 2);
}

TEST_CASE_FIXTURE(DataFiles, "ambiguous or malformed rows are rejected with their location") {
  const std::initializer_list<std::pair<const char*, const char*>> cases{
      {"k,y\n1,\n2,3\n", "t.csv:2: error: y[1] is missing (blank)"},
      {"k,y,note\n1,2,\"a\nb\"\n2,NA,c\n", "t.csv:4: error: y[2] is missing (NA)"},
      {"k,y\n1,2 kg\n", "y[1] is the text \"2 kg\""},
      {"k,y\n1,+-2\n", "y[1] is the text \"+-2\""},
      {"k,y\n1,2\n3\n", "t.csv:3: error: y[2] is in a row of 1 cell, but the header has 2"},
      {"k,y,z\n1,2,3\n1,2,5,\n", "y[2] is in a row of 4 cells, but the header has 3: \"1,2,5,\""},
      {"k,y\n1,2,5\n2,3,5\n", "y[1] is in a row of 3 cells"},
      {"k,y\n1,\"1,200\"\n2,950\n", "y[1] is \"1,200\", which is ambiguous"},
      {"k,y\n\"1,000\",0.5\n", "k[1] is \"1,000\", which is ambiguous"},
      {"k;y\n1;1.200\n2;950\n", "--decimal ."},
      {"k;y\n1;1.200\n2;0,5\n", "other numbers have a decimal comma"},
      {"k\ty\tother\n1\t1.200\t0,5\n", "y[1] is \"1.200\", which is ambiguous"},
      {"id,k,y\na,1,2\nb,1,3\nTotal,2,5\n", "t.csv:4: error: y[3] is 5, in a row marked \"Total\""},
      {"k,y,note\n1,2,\"open\n2,3,\"next\"\n", "t.csv:2:1: error: a quotation mark"},
      {"k,y\n1,\"2\n", "t.csv:2:1: error: a quotation mark"},
      {"1,2\nk,y\n3,4\n", "t.csv:1:1: error: these data are above the header"},
      {"k,y,y\n1,2,3\n", "y[1] is 2 against 3"},
      {"1,2\n3,4\n", "no column is named after any of N, k, y"},
      {"\n", "t.csv: error: the file is empty"},
  };
  for (const auto& [text, message] : cases) {
    add("t.csv", text);
    check_contains(bind(kTwoColumns), message);
  }
}

TEST_CASE_FIXTURE(DataFiles, "an ambiguous decimal mark is resolved by another cell or by the option") {
  add("t.csv", "y;other\n1.200;0.5\n");
  CHECK(bind(kOneColumn, "y") == "[1.2]");
  add("t.csv", "y\n1,200\n");
  sources.decimal_mark = ',';
  CHECK(bind(kOneColumn, "y") == "[1.2]");
}

TEST_CASE_FIXTURE(DataFiles, "unquoted row names are not read as the integer parts of decimals") {
  add("t.csv", "y\n1,7\n2,4\n3,9\n");
  check_contains(bind(kOneColumn), "y[1] is \"1,7\", which is ambiguous");
}

TEST_CASE_FIXTURE(DataFiles, "a header's case is ignored only where one variable alone can match") {
  add("t.csv", "y,Y,AB\n1,2,3\n");
  CHECK(bind("vector[1] Y; vector[1] ab;", "Y, ab") == "[2][3]");
  check_contains(bind("vector[1] y; vector[1] ab; vector[1] Ab;"),
                 {"ab is missing", "Ab is missing", "did you mean `AB`"});
  add("t.csv", "N,y\n4,1\n5,2\n");
  check_contains(bind("int N; vector[N] y; vector[N] n;"), {"n is missing", "--column n=N"});
}

TEST_CASE_FIXTURE(DataFiles, "columns are gathered into matrices, and renamed") {
  add("t.csv", "a,b,c,weight (kg)\n1,2,3,4\n5,6,7,8\n");
  sources.gatherings = {{"X", {"C", "a:b"}}, {"Z", {"b"}}, {"y", {"weight (kg)"}}, {"R", {"a", "c"}}};
  CHECK(bind("int N; int K; int L; matrix[N, K] X; matrix[N, L] Z; vector[N] y; array[N, 2] int R;",
             "K, L, X, Z, y, R") == "31[[3,1,2],[7,5,6]][[2],[6]][4,8][[1,3],[5,7]]");
  sources.gatherings = {{"X", {"a", "b"}}};
  check_contains(bind("matrix<upper=5>[2, 2] X;"),
                 {"t.csv:3: error: X[2, 2] (column b) is 6, but must be at most 5"});
  sources.gatherings = {{"X", {"a", "d"}}, {"W", {"a"}}};
  check_contains(bind("matrix[2, 2] X;"), {"t.csv lacks \"d\"", "W: the data block has no such variable"});
}

TEST_CASE_FIXTURE(DataFiles, "text becomes codes, whose levels determine their upper bound") {
  const std::string model = "int N; int J; array[N] int<lower=1, upper=J> g;";
  add("t.csv", "g,dose\nmid,10\nlow,2\nmid,10\nhigh,9\n");
  check_contains(bind(model), {"g[1] is the text \"mid\"", "--codes g"});
  sources.codings = {{"g"}};
  CHECK(bind(model, "J, g") == "3[3,2,3,1]");
  check_contains(account, {"1 = \"high\", 2 = \"low\", 3 = \"mid\"", "from the levels of g"});
  sources.codings = {{"g", {"none", "low", "mid", "high"}}};
  CHECK(bind(model, "J, g") == "4[3,2,3,4]");
  sources.codings = {{"g", {"low", "mid"}}};
  check_contains(bind(model), "t.csv:5: error: g[4] is \"high\", which is not among the levels");
  sources.codings = {{"dose"}};
  check_contains(bind(model), "cannot make codes for dose");
  sources.gatherings = {{"g", {"dose"}}};
  CHECK(bind(model, "J, g") == "3[3,1,3,2]");
}

TEST_CASE_FIXTURE(DataFiles, "one code cannot have two meanings if the upper bound admits both levels") {
  add("t.csv", "home,away\na,c\nb,d\n");
  sources.codings = {{"home"}, {"away"}};
  const std::string model = "int J; array[2] int<upper=J> home; array[2] int<upper=J> away;";
  sources.settings = {{"J", "4"}};
  check_contains(bind(model), R"(the code 1 is "a" in home but "c" in away)");
  sources.settings = {{"J", "2"}};
  CHECK(bind(model, "home, away") == "[1,2][1,2]");
}

TEST_CASE_FIXTURE(DataFiles, "columns share codes only on request") {
  add("t.csv", "home,away\na,b\nb,c\n");
  sources.codings = {{"home"}, {"away"}};
  check_contains(bind("int J; array[2] int<upper=J> home; array[2] int<upper=J> away;"), "J is missing");
  const std::string sized = "int J; vector[J] prior; array[2] int<upper=J> home; array[2] int<upper=J> away;";
  sources.settings = {{"prior", "[0, 0, 0]"}};
  check_contains(bind(sized), R"("b" has the code 2 in home but 1 in away)");
  sources.codings = {{"home", {"a", "b"}}, {"away", {"a", "b", "c"}}};
  CHECK(bind(sized, "home, away") == "[1,2][2,3]");
  sources.settings.clear();
  sources.gatherings = {{"teams", {"home", "away"}}};
  sources.codings = {{"teams"}};
  CHECK(bind("int J; array[2, 2] int<upper=J> teams;", "J, teams") == "3[[1,2],[2,3]]");
}

TEST_CASE_FIXTURE(DataFiles,
                  "files larger than the window are read completely, with correct error locations") {
  constexpr int kRows = 700'000;
  std::string numbers;
  for (int k = 1; k <= kRows; ++k) numbers += fmt::format("{}.000000,\n", k);
  const std::string model = "int N; array[N] int<upper=N> y;";
  const std::string expected = fmt::format("{} {}", kRows + 1, std::int64_t{kRows} * (kRows + 1) / 2 + 1);
  for (const auto& [name, text] : {std::pair{"t.json", "{\"y\": [" + numbers + "1]}"},
                                   {"t.R", "y <- c(" + numbers + "1)"},
                                   {"t.csv", "y,z\n" + numbers + "1,"}}) {
    sources.files.clear();
    add(name, text);
    CHECK(bind(model, "N, \" \", sum(y)") == expected);
  }
  add("t.csv", "y,z\n" + numbers + "\"");
  check_contains(bind(model), "t.csv:700002:1: error");
}

}  // namespace
}  // namespace ppc::test

#include <doctest/doctest.h>

#include <cmath>

#include "tests/data/support.h"

namespace ppc::test {
namespace {

TEST_CASE_FIXTURE(DataFiles, "sources combine, and the data account lists the source of each variable") {
  add("t.csv", "Study 4\nM,Y,note\n1,5,a\n\n2,6,b\n");
  add("more.json", R"({"z": [1, 2, 3], "spare": 1})");
  add("more.R", "w <- 0.5");
  sources.settings = {{"B", "100"}, {"v", "[1, 2]"}};
  CHECK(bind("int M; vector[M] y; int K; vector[K] z; real w; real B; vector[M] v;", "M, y, K, w, B, v") ==
        "2[5,6]30.5100[1,2]");
  CHECK(account == R"(Data:
  M = 2    from the size of y, not from column M of t.csv
  y [2]    from column Y of t.csv
  K = 3    from the size of z
  z [3]    from more.json
  w = 0.5  from more.R
  B = 100  from --set
  v [2]    from --set
  In t.csv: the header is on line 2; 1 blank row skipped
  Not used from more.json: spare
  Not used from t.csv: note
)");
}

TEST_CASE_FIXTURE(DataFiles, "sources may repeat each other, but not disagree") {
  const std::string model = "int N; vector[N] y; real B;";
  add("t.csv", "N,y\n1,5\n2,6\n");
  add("d.json", R"({"N": 2, "y": [5, 6], "B": 1})");
  CHECK(bind(model) == "fits");
  add("d.json", R"({"N": 2, "y": [5, 7], "B": 1})");
  sources.settings = {{"B", "2"}};
  check_contains(bind(model), {"y is given by both d.json and column y of t.csv", "y[2] is 7 against 6",
                               "B is given by both d.json and --set", "B is 1 against 2"});
}

TEST_CASE_FIXTURE(DataFiles, "every file and setting that cannot be read is reported") {
  add("a.json", "{");
  add("b.R", "x <- ");
  sources.settings = {{"typo", "1"}};
  check_contains(bind("real x;"), {"a.json:1:2: error", "b.R:1:6: error", "cannot set typo"});
}

TEST_CASE_FIXTURE(DataFiles, "sizes are deduced from shapes") {
  add("d.json", R"({"a": [1, 2], "b": [1, 2, 3, 4, 5, 6], "m": [[1, 2, 3]], "one": 4, "none": [],
                    "t": [{"1": 1, "2": [1, 2]}]})");
  CHECK(bind("int N; int K; vector[2 * (N + K)] b; vector[N] a;", "N, K") == "21");
  CHECK(bind("int N; vector[N - 1] a;", "N") == "3");
  CHECK(bind("int R; int C; matrix[R, C] m;", "R, C") == "13");
  CHECK(bind("int N; int Z; vector[N] one; array[Z] real none;", "N, Z") == "10");
  CHECK(bind("int A; int B; array[A] tuple(int, vector[B]) t;", "A, B") == "12");
  check_contains(bind("int N; int K; vector[N * K] b;"), {"N is missing", "K is missing"});
  check_contains(bind("int N; vector[4 * N] b;"), "N is missing");
  check_contains(bind("int N; int K; matrix[N, K] none;"), "K is missing");
  check_contains(bind("int<lower=3> N; vector[N] a;"),
                 {"N is 2, but must be at least 3", "from the size of a"});
  check_contains(bind("int N; vector[N] a; vector[N] b;"),
                 {"b is of size 6, but is declared to be of size 2", "N is 2, from the size of a"});
}

TEST_CASE_FIXTURE(DataFiles, "a size that is given is never replaced, and a column is never a scalar") {
  add("t.csv", "y,B\n5,1\n6,1\n");
  check_contains(bind("real B;"), {"B is of size 2, but is declared to be a single number", "--set B=VALUE"});
  sources.settings = {{"N", "1"}};
  check_contains(bind("int N; vector[N] y;"),
                 {"y is of size 2, but is declared to be of size 1", "from --set"});
  sources.settings.clear();
  add("settings.csv", "N,C\n3,0.5\n");
  check_contains(bind("int N; real C; vector[N] y;"), "N is 3, from column N of settings.csv");
}

TEST_CASE_FIXTURE(DataFiles, "all problems are reported at once, and none twice") {
  add("d.json", R"({"N": 3, "B": 10, "y": [-1, null, 11], "n": [1, 2.5, 3], "short": [1, -2], "p": [0.5, 0.6],
                    "trials": [5, 5, 1], "wins": [6, 2, 2], "S": [[1, 2], [2, 1]], "x": NaN, "z": [-1], "w": "a"})");
  const std::string error = bind(R"(
    int N; real B; vector<lower=0, upper=B>[N] y; array[N] int n; vector<lower=0>[N] short; simplex[2] p;
    array[N] int trials; array[N] int<upper=trials> wins; cov_matrix[2] S; real<lower=0, upper=1> x;
    real absent; vector<lower=0, upper=absent>[sum(n)] z; real w;)");
  check_contains(error, {"d.json: error: y[1] is -1, but must be at least 0", "y[2] is missing (null)",
                         "y[3] is 11, but must be at most 10 (B)", "n[2] is 2.5, but must be an integer",
                         "short is of size 2", "short[2] is -2", "p comes from d.json", "wins[1] is 6",
                         "wins[3] is 2, but must be at most 1", "S comes from d.json", "x is nan",
                         "absent is missing", "z[1] is -1", "w is the text", "model.stan:3:"});
  CHECK(count_errors(error) == 14);
}

TEST_CASE_FIXTURE(DataFiles,
                  "each data error is a diagnostic with a span, and options appear only in hints") {
  add("t.csv", "y,g\n1,a\nNA,b\n");
  const Program program = Program::from_source("data { vector[2] y; array[2] int g; real s; }");
  const std::vector<Diagnostic> diagnostics =
      catch_diagnostics([&] { (void)Model(program, program.read_data(sources)); });
  REQUIRE(diagnostics.size() == 6);
  CHECK((diagnostics[0].span == Span{sources.files[0].string(), 3}));
  CHECK(diagnostics[0].message == "y[2] is missing (NA)");
  CHECK((diagnostics[1].severity == Severity::Note));
  CHECK(diagnostics[1].span.file == "model.stan");
  CHECK((diagnostics[4].hint.parts.at(0) == Hint::Part(OptionReference{Option::Codes, "g"})));
  CHECK(diagnostics[5].message == "s is missing from the data");
  CHECK(diagnostics[5].hint.format().contains("--set s=VALUE"));
  for (const Diagnostic& diagnostic : diagnostics) {
    CHECK((diagnostic.code == DiagnosticCode::Data));
    CHECK(!diagnostic.message.contains("--"));
  }
}

TEST_CASE_FIXTURE(DataFiles, "an invalid setting keeps the span of its syntax error") {
  sources.settings = {{"v", "[1, x]", "the form"}, {"typo", "1"}};
  const std::vector<Diagnostic> diagnostics =
      catch_diagnostics([&] { (void)Program::from_source("data { vector[2] v; }").read_data(sources); });
  REQUIRE(diagnostics.size() == 2);
  CHECK((diagnostics[0].span == Span{"the form", 1, 5, 1, "[1, x]", 4}));
  CHECK(diagnostics[0].message.starts_with("cannot set v: invalid JSON"));
  CHECK((diagnostics[1].code == DiagnosticCode::Argument));
}

TEST_CASE_FIXTURE(DataFiles, "a bound may be a matrix, or any expression") {
  add("d.json", R"({"top": [[1, 2, 3], [4, 5, 6]], "m": [[1, 3, 3], [4, 5, 6]], "x": 7})");
  const std::string error = bind("matrix[2, 3] top; matrix<upper=top>[2, 3] m; real<upper=max(top)> x;");
  check_contains(error, {"m[1, 2] is 3, but must be at most 2", "x is 7, but must be at most 6 (max(top))"});
  CHECK(count_errors(error) == 2);
  check_contains(bind("matrix[2, 3] top; matrix<upper=top'>[2, 3] m;"), "this bound is of size 3 x 2");
}

TEST_CASE_FIXTURE(DataFiles, "an invalid size is reported alone, and surplus invalid elements are counted") {
  add("d.json", R"({"N": -1, "y": [1, 2], "z": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]})");
  CHECK(count_errors(bind("int<lower=0> N; vector[N] y;")) == 1);
  check_contains(bind("int N; vector[N] y; vector<upper=0>[13] z;"),
                 {"a size cannot be negative", "z[10] is 10", "z has 3 more elements above the upper bound"});
}

TEST_CASE("the examples' tables hold the same data as their JSON") {
  const DataSources survey{.settings = {{"candidates", "200"}, {"half_width", "100"}}};
  for (auto [name, sources] : {std::pair{"heart_rate", DataSources{}}, {"distance_sampling", survey}}) {
    const auto directory = std::filesystem::path(PPC_SOURCE_DIR) / "examples" / name;
    const Program program = Program::from_file(directory / "model.stan");
    sources.files = {directory / "data.csv"};
    const Model from_table(program, program.read_data(sources));
    const Model from_json(program, read_data(directory / "data.json"));
    const std::vector<double> point(from_json.dimension(), 0.3);
    const double expected = from_json.evaluator()->log_density(point, {});
    REQUIRE(std::isfinite(expected));
    CHECK(from_table.evaluator()->log_density(point, {}) == expected);
  }
}

}  // namespace
}  // namespace ppc::test

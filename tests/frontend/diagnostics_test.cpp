#include <doctest/doctest.h>

#include "tests/frontend/support.h"

namespace ppc::test {
namespace {

TEST_CASE("each program in the table gives its expected diagnostics") {
  std::ifstream table(PPC_SOURCE_DIR "/tests/frontend/verdicts.txt");
  REQUIRE(table.is_open());
  for (std::string line; std::getline(table, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    CAPTURE(line);
    const std::size_t arrow = line.find(" => ");
    REQUIRE(arrow != std::string::npos);
    const std::string expected = line.substr(arrow + 4);
    REQUIRE(!expected.empty());
    std::string warnings;
    const std::string error = catch_error_message([&] {
      for (const std::string& warning : read_source(line.substr(0, arrow)).warnings) warnings += warning;
    });
    if (expected == "ok") {
      CHECK(error + warnings == "");
    } else if (expected.starts_with("says ")) {
      CHECK(error == "");
      check_contains(warnings, expected.substr(5));
    } else {
      check_contains(error, expected);
    }
  }
}

TEST_CASE("an error shows its location, its source line and a hint") {
  CHECK(get_error_message("data { real sigma; }\r\nmodel {\r\n\tprint(\"é\", sigam);\r\n}") ==
        "model.stan:3:13: error: `sigam` is not declared\n"
        "    3 |  print(\"é\", sigam);\n"
        "      |             ^~~~~\n"
        "help: did you mean `sigma`?");
}

/// Returns the line numbers of the errors in a program.
std::vector<int> find_error_lines(const std::string& text) {
  std::vector<int> line_numbers;
  for (const Diagnostic& diagnostic : catch_diagnostics([&] { read_source(text); })) {
    if (diagnostic.severity == Severity::Error)
      line_numbers.push_back(static_cast<int>(diagnostic.span.line));
  }
  return line_numbers;
}

TEST_CASE("all independent errors are reported in one run") {
  CHECK(find_error_lines(R"(functions { real f(real x) { if (x > 0) return x; } }
    data { int N; vector[N] y; }
    parameters { real mu; }
    model {
      if (mu)
        y ~ normal(mu);
      for (n in 1:mu) {
        y[n] = 1;
        mu ~ cauchy(0, 1);
      }
    }
    generated quantities { int k = mu; real z = k * y; })") == std::vector{1, 5, 6, 7, 8, 12, 12});
}

TEST_CASE("the consequences of an error are not reported") {
  CHECK(find_error_lines(R"(data { vector[M] y; }
    parameters { real mu; }
    model {
      real scale = y[1] + sigma;
      y ~ normal(mu, scale);
      mu ~ normal(0, tau);
      tau ~ exponential(M);
    })") == std::vector{1, 6});
}

TEST_CASE("checking stops after twenty errors") {
  std::string statements;
  for (int k = 0; k < 1000; ++k) statements += "break;\n";
  CHECK(find_error_lines("model {" + statements + "}").size() == 20);
  CHECK(get_error_message("model {" + statements + "}").ends_with("note: checking stopped after 20 errors"));
}

TEST_CASE("a missing semicolon is shown where it belongs") {
  CHECK(get_error_message("data {\n  real x\n  real y;\n}")
            .starts_with("model.stan:2:9: error: expected `;` after `x`"));
}

TEST_CASE("Unicode spaces are white space, and comments may hold any bytes") {
  CHECK(get_error_message("\xEF\xBB\xBF"
                          "data {\u3000real\u00A0x; } // \xFF\xFE\r\n/* \x80 */") == "");
  check_contains(get_error_message("data { real σ; }"), "unexpected byte 0xCF");
}

TEST_CASE("deprecated syntax gives one note for the whole file") {
  CHECK(read_source("data { real x[2]; real y[2]; } model { real z; z <- 1; } # old").warnings.size() == 1);
}

TEST_CASE("every prefix of a program is read without a crash") {
  const std::string text =
      "functions { real f(tuple(real, int) t, data array[,] int n) { return t.1; } }\n"
      "data { array[2] vector<lower=0>[2] x, y; } model { for (i in {1, 2}) x[i, 1:] ~ normal(0, 1) T[0, ]; "
      "}";
  int accepted_count = 0;
  for (std::size_t size = 0; size <= text.size(); ++size)
    accepted_count += get_error_message(text.substr(0, size)).empty() ? 1 : 0;
  CHECK(accepted_count ==
        6);  // The empty prefix, the ends of the three blocks, and the two spaces between them.
}

TEST_CASE_FIXTURE(IncludeDirectory, "#include") {
  write("lib/a.stan", "real a;\n#include \"b.stan\" real c;");
  write("lib/b.stan", "real b;");
  write("lib/bad.stan", "\nreal 1;");
  write("loop.stan", "#include lib/../loop.stan");
  CHECK(get_include_error("data {\n#include lib/a.stan // beside the model\n} model { print(a, b, c); }") ==
        "");
  CHECK(get_include_error("data {\n#include <b.stan>\n} model { print(b); }", {scratch_directory / "lib"}) ==
        "");
  check_contains(get_include_error("data {\n#include b.stan\n}"), "cannot find `b.stan`");
  check_contains(get_include_error("data {\n#include lib/bad.stan\n}"), "bad.stan:2:6: error");
  check_contains(get_include_error("#include loop.stan"), "includes itself");
  check_contains(get_include_error("model {\n# include priors.stan\n}"), "neither an `#include` nor");
  CHECK(get_include_error("model {\n# include an intercept\n#included\n}") == "");
  check_contains(get_include_error("#include"), "expected a file name");
}

TEST_CASE_FIXTURE(IncludeDirectory, "a main file and an included one are read identically") {
  write("outer.stan", "#include part.stan");
  const auto get_file_error = [&](const char* name) {
    return catch_error_message([&] { (void)read_program(read_source_file(scratch_directory / name), {}); });
  };
  using namespace std::string_view_literals;
  for (const auto& [text, location] : {std::pair{"\xEF\xBB\xBF\r\nmodel {\r\n x = 1; }"sv, "part.stan:3:2"},
                                       {"# old\rmodel {\r x = 1; }", "part.stan:3:2"},
                                       {"\xFF\xFEm\0o\0"sv, "part.stan:1:1"}}) {
    write("part.stan", text);
    check_contains(get_file_error("part.stan"), location);
    CHECK(get_file_error("outer.stan") == get_file_error("part.stan"));
  }
  check_contains(get_file_error("."), "cannot read the file: Is a directory");
}

}  // namespace
}  // namespace ppc::test

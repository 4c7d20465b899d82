#include "ppc/warnings.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/models.h"
#include "tests/support/workspace.h"

namespace ppc::test {
namespace {

/// A program with the data below, and the warning that it must get, which is empty if it is correct.
struct WarningCase {
  const char* parameters;
  const char* model;
  const char* expected = "";
  const char* rest = "";
};

std::vector<Diagnostic> find_case_warnings(const WarningCase& test) {
  const std::string source = fmt::format(
      "functions {{ void score_lp(vector v, real m) {{ v ~ normal(m, 1); }} }}"
      "data {{ int N; int J; int M; vector[N] y; array[N] int g; vector[J] w; real top; }}\n"
      "parameters {{ {} }} model {{ {} }} {}",
      test.parameters, test.model, test.rest);
  return find_warnings(
      make_model(source, R"({"M": 3, "y": [1, 2, 3, 4], "g": [1, 1, 2, 2], "w": [1, 1], "top": 30})"));
}

TEST_CASE("each likely mistake gets one warning, with its location and its variable") {
  const WarningCase cases[] = {
      {"real<lower=0> s;", "log(s) ~ normal(0, 1); y ~ normal(0, s);",
       "function of the parameter `s`, and no Jacobian"},
      {"real<lower=0> v;", "real s = sqrt(v); target += exponential_lpdf(s | 1); y ~ normal(0, s);",
       "parameter `v`, and no Jacobian"},
      {"real s;", "y ~ student_t(3, 0, s);",
       "`s` allows values below 0, which `student_t` rejects as its `sigma`"},
      {"real s; vector[1] b;", "y ~ normal_id_glm(rep_matrix(1, N, 1), 0, b, s);",
       "`s` allows values below 0"},
      {"real<lower=0> p;", "g ~ binomial(2, p);", "`p` allows values above 1"},
      {"real<lower=0> s;", "s ~ uniform(0, top); y ~ normal(0, s);",
       "`s` allows values above top, where its `uniform`"},
      {"real<lower=0, upper=50> s;", "s ~ uniform(0, top); y ~ normal(0, s);", "`s` allows values above top"},
      {"real m;", "m ~ gamma(2, 1); y ~ normal(m, 1);",
       "`m` allows values below 0, where its `gamma` prior is zero"},
      {"real m;", "m ~ normal(0, 1) T[1, ]; y ~ normal(m, 1);", "`m` allows values below 1"},
      {"real m;", "y ~ normal(m, 0);", "`sigma` of `normal` is 0, but must be positive"},
      {"real m; vector[J] b;", "y ~ normal(m, 1);", "parameter `b` is in no statement"},
      {"real m;", "vector[N] mu; y ~ normal(mu, 1); mu = m * y;", "`mu` is read before it is assigned"},
      {"real m;", "real t; for (n in 1:N) t += m; y ~ normal(t, 1);", "`t` is read before it is assigned"},
      {"real m;", "m ~ normal(0, 1);", "never uses `y`, `g`, `w`"},
      {"real m;", "for (n in 1:N) y ~ normal(m, 1);", "`y` is counted 4 times"},
      {"real m;", "for (j in 1:J) for (n in 1:N) y[n] ~ normal(m * w[j], 1);", "`y[n]` is counted 2 times"},
      {"real m;", "for (n in 1:N) score_lp(y, m);", "`y` is counted 4 times"},
      {"real m;", "for (n in 1:N) y[g[n]] ~ normal(m, 1);", "`y[1]` is counted 2 times"},
      {"real m;", "y ~ normal(m, 1); y[N] ~ normal(m, 2);", "`y[4]` is counted 2 times"},
      {"real m;", "for (n in 1:J) y[n] ~ normal(m, 1);", "only 2 of the 4 elements of `y` are scored"},
      {"real m;", "y[1:N - 1] ~ normal(m, sd(y));", "only 3 of the 4 elements"},
  };
  for (const WarningCase& test : cases) {
    INFO(std::string(test.model));
    const std::vector<Diagnostic> warnings = find_case_warnings(test);
    CHECK_MESSAGE(warnings.size() == 1, format_diagnostics(warnings));
    check_contains(format_diagnostics(warnings), {"model.stan:", ": warning: ", test.expected, "help: "});
  }
}

TEST_CASE("correct programs that resemble those mistakes get no warning") {
  const WarningCase cases[] = {
      {"real<lower=0> s;", "log(s) ~ normal(0, 1); target += -log(s); y ~ normal(0, s);"},
      {"vector[J] b;", "sum(b) ~ normal(0, 0.01); (b - 1) / top ~ std_normal(); y ~ normal(b[g], 1);"},
      {"real m;", "y - exp(m) ~ std_normal();"},
      {"real<lower=0, upper=top> s;", "s ~ uniform(0, 30); y ~ normal(0, s);"},
      {"simplex[J] p; positive_ordered[J] s;",
       "s ~ exponential(1); g ~ binomial(2, p[1]); y ~ normal(0, s[g]);"},
      {"real m; vector[J - 2] b;", "y ~ normal(m, 1);"},
      {"real m; real<lower=0, upper=1> u;", "y ~ normal(m, 1);", "",
       "generated quantities { real v = u * m; }"},
      {"real m;", "real last; for (n in 1:N) { y[n] ~ normal(n > 1 ? last : m, 1); last = y[n]; }"},
      {"real m;", "y[2:] ~ normal(m * y[:N - 1], 1);"},
      {"real m;", "y[1] ~ normal(0, 1); for (n in 2:N) y[n] ~ normal(m, 1);"},
      {"real m;", "for (j in 1:J) for (n in 1:N) if (g[n] == j) y[n] ~ normal(m * j, 1);"},
      {"real m;", "for (n in 1:N) if (n < m) y[n] ~ normal(0, 1); else y[n] ~ normal(1, 1);"},
      {"real m;", "for (n in 1:N) for (k in 1:g[n]) y[n] ~ normal(m, 1);"},
      {"real m;", "int n = 1; for (j in 1:J) { segment(y, n, 2) ~ normal(m, 1); n += 2; }"},
      {"real m;", "y[:2] ~ normal(m, 1); target += normal_lccdf(y[3:] | m, 1);"},
      {"real m;", "y[:M] ~ normal(m, 1);", "", "generated quantities { real e = y[N] - m; }"},
  };
  for (const WarningCase& test : cases)
    CHECK_MESSAGE(format_diagnostics(find_case_warnings(test)) == "", std::string(test.model));
}

TEST_CASE("a distribution from another language is an error that says how Stan writes it") {
  const auto get_message = [](const std::string& statement) {
    return catch_error_message(
        [&] { std::ignore = Program::from_source("parameters { real s; } model {" + statement + "}"); });
  };
  check_contains(get_message("s ~ dnorm(0, 20);"), {"`s ~ normal(mu, sigma)`", "precision"});
  check_contains(get_message("s ~ half_cauchy(0, 5);"),
                 {"declare `s` with `<lower=0>`", "`s ~ cauchy(...)`"});
  check_contains(get_message("s ~ HalfNormal(5);"), "`s ~ normal(...)`");
  check_contains(get_message("s ~ truncated_normal(0, 1, 0, 2);"), "T[lower, upper]");
  check_contains(get_message("target += dpois(1, s);"), "poisson(lambda)");
}

TEST_CASE_FIXTURE(Workspace, "check and run show the warnings, and check takes data") {
  write("part.stan",
        "data { int N; vector[N] y; } parameters { real m; real s; } model { y[2:] ~ normal(m, s); }");
  CHECK(shell("ppc check part.stan") == 0);
  check_contains(err, "part.stan:1:87: warning: the declaration of `s`");
  CHECK(!err.contains("scored"));
  for (const char* command : {"check", "run --draws 10 --seed 1"}) {
    CHECK(shell(fmt::format("ppc {} part.stan data.json", command)) == 0);
    check_contains(err, {"the declaration of `s`", "only 5 of the 6 elements of `y`"});
  }
  CHECK(shell("ppc check model.stan data.json") == 0);
  CHECK(err.empty());
  CHECK(shell("ppc check model.stan data.json --set N=3") == 1);
}

}  // namespace
}  // namespace ppc::test

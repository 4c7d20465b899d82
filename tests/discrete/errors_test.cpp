#include <doctest/doctest.h>

#include "tests/support/messages.h"
#include "tests/support/models.h"

namespace ppc::test {
namespace {

/// Returns the error from compiling `source` and evaluating its gradient, which both levels must agree on.
std::string get_gradient_error(const std::string& source) {
  const auto evaluate = [&](bool optimize) {
    return catch_error_message([&] {
      const Model model = make_model(source, "{}", {.optimize = optimize});
      std::vector<double> gradient(model.dimension());
      model.evaluator()->log_density_gradient(std::vector<double>(model.dimension()), gradient);
    });
  };
  const std::string error = evaluate(true);
  CHECK(error == evaluate(false));
  return error;
}

}  // namespace

TEST_CASE("an integer parameter needs two bounds from the data") {
  check_contains(get_gradient_error("parameters { int<lower=0> N; }"),
                 {"model.stan:1:27", "`N` has no upper bound", "give it both bounds"});
  check_contains(get_gradient_error("parameters { array[2] int z; }"), "no lower or upper bound");
  check_contains(get_gradient_error("parameters { int<lower=0, upper=3> a; int<lower=a, upper=4> b; }"),
                 {"must depend on data alone", "`a` is a parameter"});
  check_contains(get_gradient_error("parameters { tuple(real, int<lower=0, upper=1>) t; }"),
                 "cannot hold ints");
  check_contains(get_gradient_error("parameters { array[3] int<lower={0, 5, 0}, upper=4> z; }"),
                 "z[2] has the lower bound 5, which is above its upper bound 4");
}

TEST_CASE("a statement that couples too many integers is an error that names them") {
  check_contains(get_gradient_error(R"(parameters { array[100] int<lower=0, upper=1> z; real mu; }
                                       model { z ~ bernoulli(0.5);
                                               mu ~ normal(sum(z), 1); })"),
                 {"model.stan:3:", "the 100 integer parameters `z[1]`, `z[2]`", "`z[100]`",
                  "about 10^30 states", "limit of 1048576"});
  check_contains(
      get_gradient_error("parameters { int<lower=0, upper=2000000000> N; } model { N ~ poisson(3); }"),
      {"`N`", "2000000001 states"});
}

TEST_CASE("a grid that is too wide is an error, although each statement is small") {
  check_contains(get_gradient_error(R"(parameters { array[40, 40] int<lower=0, upper=1> z; real beta; }
    model { for (i in 2:40) for (j in 2:40)
      target += beta * ((z[i, j] == z[i - 1, j]) + (z[i, j] == z[i, j - 1])); })"),
                 {"model.stan:3:", "`z[", "past the limit"});
}

TEST_CASE("a sum of many integers may be a term, or a transformed parameter with bounds") {
  CHECK(get_gradient_error(R"(parameters { array[100] int<lower=0, upper=1> z; real beta; }
                              transformed parameters { int<lower=0, upper=100> total = sum(z); }
                              model { target += beta * total; })") == "");
}

TEST_CASE("a product with a sparse matrix couples only the integers of each row") {
  CHECK(get_gradient_error(R"(transformed data { matrix[60, 60] A = add_diag(rep_matrix(0, 60, 60), 2); }
                              parameters { array[60] int<lower=0, upper=1> z; real mu; }
                              model { mu ~ normal(A * to_vector(z), 1); })") == "");
}

TEST_CASE("an index out of range is an error only in a state that is possible") {
  const std::string declarations =
      "parameters { vector[2] mu; simplex[2] w; array[2] int<lower=1, upper=3> k; }\n";
  check_contains(get_gradient_error(declarations + "model { 0 ~ normal(mu[k[2]], 1); }"),
                 {"model.stan:2:", "is 3", "when `k[2]` is 3"});
  CHECK(get_gradient_error(declarations + "model { 0 ~ normal(mu[k[2]], 1); k ~ categorical(w); }") == "");
}

TEST_CASE("a fatal error that depends on a real and on an integer ends the run") {
  check_contains(get_gradient_error("parameters { real x; int<lower=0, upper=1> z; }\n"
                                    R"(model { if (x < z) fatal_error("x is ", x); })"),
                 {"model.stan:2:", "fails for some value of the integer parameters"});
}

TEST_CASE("an integer with no possible value is an error") {
  check_contains(
      get_gradient_error(R"(parameters { real<lower=0, upper=1> p; array[2] int<lower=0, upper=4> N; }
                                       model { {3, 6} ~ binomial(N, p); })"),
      {"every value of `N[2]` has probability zero", "model.stan:2:", "when `N[2]` is 0"});
}

TEST_CASE("a point at which all states are rejected is explained") {
  const Model model =
      make_model("parameters { real s; int<lower=1, upper=2> k; }\nmodel { 0 ~ normal(0, s * k); }");
  const auto evaluator = model.evaluator();
  check_contains(
      *evaluator->explain_rejection(std::vector{-1.0}),
      {"model.stan:2:", "no value of the integer parameters has a positive density", "must be positive"});
  CHECK(!evaluator->explain_rejection(std::vector{1.0}));
}

TEST_CASE("the target cannot be read in a program with integer parameters") {
  check_contains(get_gradient_error(
                     "parameters { int<lower=0, upper=1> z; } model { target += z; target += target(); }"),
                 "cannot call `target()`");
}

}  // namespace ppc::test

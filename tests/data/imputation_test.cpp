// Imputed data against programs in which the missing elements are explicit parameters.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "ppc/methods.h"
#include "tests/support/messages.h"
#include "tests/support/models.h"

namespace ppc::test {
namespace {

using Names = std::vector<std::string>;

/// Imputes every variable of `json`.
Model make_imputing_model(const std::string& source, std::string_view json, bool optimize = true) {
  Data data = parse_json_data(json, "data.json");
  for (auto& [name, value] : data) value.is_imputed = true;
  return {Program::from_source(source), std::move(data), {.optimize = optimize}};
}

std::string catch_imputation_error(const std::string& source, std::string_view json) {
  return catch_error_message([&] { make_imputing_model(source, json); });
}

/// Compares the log density and its gradient, with and without optimization.
void check_same_density(const std::string& source, std::string_view json,
                        const std::string& reference_source) {
  const Model reference = make_model(reference_source);
  std::vector<double> point(reference.dimension());
  for (std::size_t i = 0; i < point.size(); ++i) point[i] = std::sin(static_cast<double>(i + 1));
  std::vector<double> expected(point.size());
  const double expected_value =
      reference.evaluator({.drop_constants = false})->log_density_gradient(point, expected);
  for (const bool optimize : {false, true}) {
    const Model model = make_imputing_model(source, json, optimize);
    REQUIRE(model.dimension() == reference.dimension());
    std::vector<double> actual(point.size());
    CHECK(model.evaluator()->log_density_gradient(point, actual) ==
          doctest::Approx(expected_value).epsilon(1e-12));
    for (std::size_t i = 0; i < point.size(); ++i)
      CHECK(actual[i] == doctest::Approx(expected[i]).epsilon(1e-10));
  }
}

TEST_CASE("missing reals follow the parameters, under their own bounds") {
  check_same_density(R"(
    data { vector[3] low; vector<lower=low, upper=9>[3] x; real<upper=0> w; array[2] real<offset=1, multiplier=2> v; }
    parameters { real mu; }
    model { x ~ normal(mu, 2); w ~ normal(x[3], 1); v ~ cauchy(w, 3); })",
                     R"({"low": [1, 2, 3], "x": [null, 4, "NaN"], "w": null, "v": [5, null]})", R"(
    parameters { real mu; real<lower=1, upper=9> a; real<lower=3, upper=9> b; real<upper=0> w; real<offset=1, multiplier=2> c; }
    model { [a, 4, b] ~ normal(mu, 2); w ~ normal(b, 1); [5, c] ~ cauchy(w, 3); })");
}

TEST_CASE("missing elements of matrices and arrays are in Stan's order") {
  const std::string source = R"(
    data { matrix[2, 2] low; matrix<lower=low>[2, 2] m; array[2] vector[2] a; }
    model { to_vector(m) ~ normal([1, 2, 3, 4], 1); a ~ multi_normal(m[:, 1], [[2, 1], [1, 2]]); })";
  const std::string_view json =
      R"({"low": [[0, -1], [-2, 0]], "m": [[5, null], [null, 6]], "a": [[7, null], [null, 8]]})";
  check_same_density(source, json, R"(
    parameters { real<lower=-2> m21; real<lower=-1> m12; real a12; real a21; }
    model { [5, m21, m12, 6] ~ normal([1, 2, 3, 4], 1); {[7, a12]', [a21, 8]'} ~ multi_normal([5, m21]', [[2, 1], [1, 2]]); })");
  const Model model = make_imputing_model(source, json);
  CHECK(model.unconstrained_names() == Names{"m.2.1", "m.1.2", "a.1.2", "a.2.1"});
  CHECK(model.unconstrained_names(NameOrder::Stan) == Names{"m.2.1", "m.1.2", "a.2.1", "a.1.2"});

  const std::vector<double> point{0, std::numbers::ln2, 3, 4};
  std::vector<double> columns(model.column_count());
  const std::unique_ptr<Evaluator> evaluator = model.evaluator();
  REQUIRE(!evaluator->constrain(point, Block::Parameters, columns));
  CHECK(columns == std::vector<double>{5, -1, 1, 6, 7, 4, 3, 8});
  std::vector<double> round_trip(point.size());
  REQUIRE(!evaluator->unconstrain(columns, round_trip));
  CHECK(round_trip == point);
  columns[1] = -3;
  check_contains(evaluator->unconstrain(columns, round_trip).value_or(""), "m[2, 1]");
  columns[0] = 4;
  check_contains(evaluator->unconstrain(columns, round_trip).value_or(""),
                 "m[1, 1] is given as 4, but is observed in the data as 5");
}

TEST_CASE("missing ints are summed out") {
  check_same_density(R"(
    data { array[2, 2] int<lower=1, upper=2> k; int<lower=0, upper=1> flag; }
    parameters { real<lower=0> rate; }
    model { for (row in k) row ~ poisson(rate); flag ~ bernoulli(0.25); 1.5 ~ normal(k[1, 2] * flag, 1); })",
                     R"({"k": [[2, null], [1, 1]], "flag": null})", R"(
    parameters { real<lower=0> rate; }
    model {
      {2, 1, 1} ~ poisson(rate);
      matrix[2, 2] terms;
      for (k in 1:2) for (flag in 0:1)
        terms[k, flag + 1] = poisson_lpmf(k | rate) + bernoulli_lpmf(flag | 0.25) + normal_lpdf(1.5 | k * flag, 1);
      target += log_sum_exp(terms);
    })");
}

TEST_CASE("terms that depend on an imputed element through an int or a branch are kept") {
  check_same_density(R"(
    data { vector[2] x; }
    model { x ~ std_normal(); int k = x[2] > 0; 3 ~ normal(k, 1); if (x[2] > 0) 1 ~ bernoulli(0.1); })",
                     R"({"x": [1, null]})", R"(
    parameters { real x; }
    model { [1, x] ~ std_normal(); 3 ~ normal(1, 1); 1 ~ bernoulli(0.1); })");
}

TEST_CASE("an imputed variable cannot be read where only data may be") {
  const auto catch_error = [](std::string_view declarations, std::string_view blocks) {
    return catch_imputation_error(fmt::format("functions {{ real f(data real u) {{ return u; }} }} data {{ "
                                              "vector[2] x; array[2] int<lower=1, upper=3> n; {} }} {}",
                                              declarations, blocks),
                                  R"({"x": [1, null], "n": [null, 2]})");
  };
  check_contains(catch_error("", "transformed data { real m = mean(x); }"),
                 "transformed data cannot read `x`");
  check_contains(catch_error("real<lower=x[1]> y;", ""), "a bound cannot read `x`");
  check_contains(catch_error("vector[n[1]] y;", ""), "a size cannot read `n`");
  check_contains(catch_error("", "parameters { real<lower=max(x)> top; }"), "a bound cannot read `x`");
  check_contains(catch_error("", "generated quantities { vector[n[2]] y; }"), "a size cannot read `n`");
  check_contains(catch_error("", "model { target += f(x[1]); }"), "must be data");
  CHECK(catch_error(
            "",
            "transformed data { int K = rows(x); } parameters { vector[size(n)] b; } "
            "model { x ~ normal(b, K); n ~ poisson(2); } generated quantities { vector[rows(x)] y = x; }") ==
        "");
}

TEST_CASE("types that cannot be imputed are errors") {
  check_contains(catch_imputation_error("data { simplex[2] p; }", R"({"p": [0.5, null]})"), "its constraint");
  check_contains(catch_imputation_error("data { tuple(real, real) t; }", R"({"t": {"1": 1, "2": null}})"),
                 "it holds tuples");
  check_contains(catch_imputation_error("data { array[2] int<lower=0> n; }", R"({"n": [1, null]})"),
                 "`n` cannot be imputed, since it is an int with no upper bound");
}

TEST_CASE("a missing element needs a distribution") {
  const auto catch_error = [](std::string_view statements) {
    return catch_imputation_error(
        fmt::format("functions {{ void prior_lp(vector v) {{ v ~ std_normal(); }} }} "
                    "data {{ vector<lower=0>[3] x; vector[3] y; }} parameters {{ real b; }} model {{ {} }}",
                    statements),
        R"({"x": [null, 2, null], "y": [1, 2, 3]})");
  };
  for (const std::string_view statements : {"", "y ~ normal(b * x, 1);", "log(y) ~ normal(b * x, 1);",
                                            "target += student_t_lpdf(y | 3, x, exp(b));"})
    check_contains(catch_error(statements),
                   {"x[1]", "x[3] are missing, but no statement gives them a distribution"});
  check_contains(catch_error("x[2:3] ~ normal(x[1:2], 1);"), "error: x[1] is missing, but no statement");
  for (const std::string_view statements :
       {"log(x) ~ normal(b, 1);", "vector[3] z = x - b; z ~ std_normal();", "target += -x;", "prior_lp(x);",
        "for (i in 1:3) target += log_mix(0.5, normal_lpdf(x[i] | 0, 1), normal_lpdf(x[i] | b, 1));"})
    CHECK_MESSAGE(catch_error(statements) == "", std::string(statements));
  check_contains(
      catch_imputation_error(
          "data { array[2] int<lower=0, upper=1> z; } model { z[1] ~ bernoulli(0.5); 1 ~ normal(z, 1); }",
          R"({"z": [null, null]})"),
      "error: z[2] is missing, but no statement");
}

TEST_CASE("the data of an imputing model bind to the same model") {
  const Model model = make_imputing_model(
      "data { vector[2] x; array[2] int<lower=0, upper=1> z; real c; } model { x ~ normal(c, 1); z ~ "
      "bernoulli(0.5); }",
      R"({"x": [1, null], "z": [null, 1], "c": 2})");
  CHECK(model.column_names() == Names{"x.1", "x.2", "z.1", "z.2"});
  Data data = model.data();
  CHECK(std::isnan(data.at("z").reals[0]));
  data.at("x").reals[1] = -std::nan("1");
  CHECK(model.with_data(data, 0).data_fingerprint() == model.data_fingerprint());
  data.at("x").reals = {NAN, 3};
  CHECK(model.with_data(data, 0).unconstrained_names() == Names{"x.1"});
  data.at("x").reals = {1, 3};
  CHECK(model.with_data(data, 0).column_names() == Names{"z.1", "z.2"});
}

}  // namespace
}  // namespace ppc::test

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <numeric>

#include "tests/derived/support.h"

namespace ppc::test {
namespace {

constexpr const char* kPriors = "a ~ normal(0, scale); target += exponential_lpdf(s | 1); b ~ std_normal();";

struct LogLikelihoodCase {
  const char* model;
  const char* element;  ///< The expected `log_lik[n]`.
  const char* count = "N";
  const char* functions = "";
};

constexpr LogLikelihoodCase kLogLikelihoodCases[] = {
    {"y ~ normal(a + b[1] * x, s);", "normal_lpdf(y[n] | a + b[1] * x[n], s)"},
    {"for (i in 1:N) k[i] ~ poisson_log(a * x[i]);", "poisson_log_lpmf(k[n] | a * x[n])"},
    {"vector[N] mu = X * b; mu += a; target += student_t_lupdf(y | 3, mu, s) + normal_lpdf(a | 0, 1);",
     "student_t_lpdf(y[n] | 3, a + X[n] * b, s)"},
    {"y[2:N] ~ normal(a * y[1:N - 1], s);", "normal_lpdf(y[n + 1] | a * y[n], s)", "N - 1"},
    {"y[some] ~ normal(a, s); z ~ bernoulli_logit(a);",
     "n <= 2 ? normal_lpdf(y[some[n]] | a, s) : bernoulli_logit_lpmf(z[n - 2] | a)", "N + 2"},
    {"for (i in 1:N) { if (z[i] == 0) continue; y[i] ~ gamma(s, 2); }", "gamma_lpdf(y[n + 1] | s, 2)", "2"},
    {"for (i in 1:N) if (x[i] < a) y[i] ~ normal(0, s); else y[i] ~ cauchy(1, s);",
     "x[n] < a ? normal_lpdf(y[n] | 0, s) : cauchy_lpdf(y[n] | 1, s)"},
    {"y ~ normal(a * x, s) T[0, 5];",
     "normal_lpdf(y[n] | a * x[n], s) - log(normal_cdf(5 | a * x[n], s) - normal_cdf(0 | a * x[n], s))"},
    {"target += poisson_lpmf(k | s) - N * poisson_lccdf(0 | s);",
     "poisson_lpmf(k[n] | s) - poisson_lccdf(0 | s)"},
    {"target += normal_lpdf(y | a * x, s) - normal_lccdf(0 | a * x, s);",
     "normal_lpdf(y[n] | a * x[n], s) - normal_lccdf(0 | a * x[n], s)"},
    {"target += weibull_lccdf(y | 2, s);", "weibull_lccdf(y[n] | 2, s)"},
    {"for (i in 1:N) target += k[i] * normal_lpdf(y[i] | a, s);", "k[n] * normal_lpdf(y[n] | a, s)"},
    {"y ~ normal_id_glm(X, a, b, s);", "normal_lpdf(y[n] | a + X[n] * b, s)"},
    {"k ~ binomial_logit_glm(3, X, a, b);", "binomial_logit_lpmf(k[n] | 3, a + X[n] * b)"},
    {"k ~ ordered_logistic_glm(X, b, [a, a + s]');", "ordered_logistic_lpmf(k[n] | X[n] * b, [a, a + s]')"},
    {"k ~ categorical_logit_glm(X, [0, a, s]', b * [1, 2, 4]);",
     "categorical_logit_lpmf(k[n] | [0, a, s]' + (X[n] * b * [1, 2, 4])')"},
    {"Y ~ multi_normal(b, [[s, 0.1], [0.1, 1]]);", "multi_normal_lpdf(Y[n] | b, [[s, 0.1], [0.1, 1]])"},
    {"y ~ multi_normal(a * x, s * identity_matrix(N));", "normal_lpdf(y | a * x, sqrt(s))", "1"},
    {"to_vector(X) ~ normal(a, s);", "normal_lpdf(to_vector(X)[n] | a, s)", "2 * N"},
    {"1 ~ bernoulli_logit(a * x);", "log_inv_logit(a * x[n])"},
    {"for (i in 1:N) { vector[2] p; for (j in 1:2) p[j] = log(0.5) + normal_lpdf(y[i] | b[j], s); "
     "target += log_sum_exp(p); }",
     "log_mix(0.5, normal_lpdf(y[n] | b[1], s), normal_lpdf(y[n] | b[2], s))"},
    {"for (i in 1:N) y[i] ~ own(a);", "-square(y[n] - a)", "N",
     "real own_lpdf(real v, real m) { return -square(v - m); }"},
    {"score_lp(y, a * x, s);", "normal_lpdf(y[n] | a * x[n], s)", "N",
     "void score_lp(vector v, vector m, real s) { for (i in 1:rows(v)) v[i] ~ normal(m[i], s); }"},
    {"target += reduce_sum(part_lupmf, k, 1, a * x);", "poisson_log_lpmf(k[n] | a * x[n])", "N",
     "real part_lpmf(array[] int v, int first, int last, vector m) { real total = 0; "
     "total += poisson_log_lupmf(v | m[first:last]); return total; }"},
};

double compute_full_density(const Model& model) {
  return model.evaluator()->log_density(std::array{0.1, 0.2, 0.3, 0.4}, {.drop_constants = false});
}

TEST_CASE(
    "the derived log likelihood equals the hand-written one, and with the prior makes up the log density") {
  for (const LogLikelihoodCase& test : kLogLikelihoodCases) {
    INFO(std::string(test.model));
    const std::string tail = fmt::format(
        "model {{ {0} {1} }} generated quantities {{ vector[{2}] expected; for (n in 1:{2}) expected[n] = "
        "{3}; }}",
        kPriors, test.model, test.count, test.element);
    const Model model = make_shared_model(tail, {.log_lik = true}, test.functions);
    const Values values = generate_values(model);
    const std::vector<double>& log_lik = values.at("log_lik");
    check_close(log_lik, values.at("expected"));
    const double density = compute_full_density(model);
    CHECK(density - compute_full_density(model.with_derivation({.prior = true})) ==
          doctest::Approx(std::reduce(log_lik.begin(), log_lik.end())));

    Data data = model.data();
    std::vector<double> is_held_out(log_lik.size());
    is_held_out.back() = 1;
    data["held_out__"] = {.shape = {std::ssize(log_lik)}, .reals = is_held_out};
    const Model partial(model.program(), data, {.derivation = {.hold_out = true}});
    CHECK(density - compute_full_density(partial) == doctest::Approx(log_lik.back()));
  }
}

TEST_CASE("a statement whose observations cannot be told apart is an error at that statement") {
  const std::pair<const char*, const char*> cases[] = {
      {"target += -0.5 * dot_self(y - a);", "reads the data `y` outside any density"},
      {"for (i in 1:N) if (z[i]) target += log(s);", "reads the data `z` outside any density"},
      {"for (i in 1:N) { target += log(s); y[i] ~ normal(a, s); }", "in a loop over observations"},
      {"y - a ~ normal(0, s);", "both the data `y` and the parameter `a`"},
      {"y ~ normal(a, s); 0 ~ normal(sum(b), 0.01);", "whether this constant is an observation"},
      {"y ~ normal(a, s); target += -normal_lccdf(0 | a, s);", "which density this term truncates"},
      {"real p = 0; for (i in 1:N) p += normal_lpdf(y[i] | a, s); target += log_sum_exp(p, 0);",
       "several observations"},
      {"if (a > 0) y ~ normal(a, s);", "must be the same in every draw"},
      {"log(y) ~ normal(a, s); target += -sum(log(y));", "which observation's log likelihood"},
      {"target += normal_lpdf(log_y | a, s) - sum(log_y);", "cannot divide this term"}};
  for (const auto& [statements, expected] : cases) {
    const std::string tail = fmt::format("model {{\n{} }}", statements);
    check_contains(catch_error_message([&] { std::ignore = make_shared_model(tail, {.log_lik = true}); }),
                   {"model.stan:9:", expected, "help: "});
  }
  const auto get_message = [](const char* tail, const char* functions = "") {
    return catch_error_message([&] { std::ignore = make_shared_model(tail, {.log_lik = true}, functions); });
  };
  check_contains(get_message("model { a ~ std_normal(); }"), "the model has no observations");
  check_contains(get_message("model { y ~ normal(a, s); } generated quantities { real log_lik; }"),
                 "cannot derive `log_lik`, since the program declares that name");
  check_contains(get_message("transformed parameters { real t = f_lp(y, a); } model { x ~ normal(a, s); }",
                             "real f_lp(vector v, real m) { v ~ normal(m, 1); return m; }"),
                 "observations in this `_lp` function");
}

TEST_CASE("the prior keeps Jacobians and accumulated priors, and names its improper parameters") {
  const Model model = make_shared_model(R"(
    transformed parameters { real lprior = normal_lpdf(s | 0, scale) - normal_lccdf(0 | 0, scale); }
    model { target += lprior; exp(a) ~ exponential(1); target += a; b ~ std_normal(); y ~ normal(a, s); })",
                                        {.prior = true});
  const Model expected =
      make_shared_model("model { s ~ normal(0, scale) T[0, ]; target += a - exp(a); b ~ std_normal(); }", {});
  CHECK(compute_full_density(model) == doctest::Approx(compute_full_density(expected)));

  const std::string message = catch_error_message([] {
    std::ignore = make_shared_model("model { b ~ normal(a, 1); y ~ normal(b[1], s); }", {.prior = true});
  });
  check_contains(message, {"the prior of `a` is flat and unbounded", "the prior of `s` is flat"});
  CHECK(!message.contains("prior of `b`"));

  const auto get_message = [](const std::string& priors) {
    const std::string tail = "model { [a, s] ~ std_normal(); " + priors + " y ~ normal(b[1], s); }";
    return catch_error_message([&] { std::ignore = make_shared_model(tail, {.prior = true}); });
  };
  check_contains(get_message("b[2] ~ normal(b[1], s);"), "the prior of 1 of the 2 elements of `b` is flat");
  check_contains(get_message("if (scale > 5) b ~ std_normal();"), "the prior of `b` is flat");
  CHECK(get_message("b[1] ~ std_normal(); b[2:] ~ normal(b[:1], s);") == "");
  CHECK(get_message("b[2] ~ normal(b[1], s); sum(b) ~ std_normal();") == "");
}

}  // namespace
}  // namespace ppc::test

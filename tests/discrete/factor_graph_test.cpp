#include <doctest/doctest.h>

#include "tests/support/models.h"

namespace ppc::test {
namespace {

std::string dump_factors(const std::string& source, std::string_view data) {
  std::string text;
  const Model model = make_model(
      source, data, {.dump_after = {"factors"}, .dump = [&](std::string_view part) { text += part; }});
  std::vector<double> gradient(model.dimension());
  model.evaluator()->log_density_gradient(std::vector<double>(model.dimension()), gradient);
  return text;
}

}  // namespace

TEST_CASE("the factor graph has a factor for each element, with the scope that the data select") {
  CHECK(dump_factors(R"(functions { void add_prior_lp(real x) { x ~ exponential(1); } }
                        data { vector[3] y; array[3] int group; }
                        parameters { vector[2] mu; real<lower=0> sigma; array[2] int<lower=0, upper=1> z; }
                        model {
                          y[2:3] ~ normal(mu[group[2:3]], sigma);
                          add_prior_lp(sigma);
                          if (mu[1] > 0) target += z[2];
                          target += 2 * multi_normal_lpdf(y | y, identity_matrix(3));
                        })",
                     R"({"y": [0, 1, 2], "group": [1, 2, 1]})") == R"(// factors: 5
line 5: normal_lpdf(y[2]) <- mu[2], sigma
line 5: normal_lpdf(y[3]) <- mu[1], sigma
line 1: exponential_lpdf(sigma) <- sigma
line 7: target <- mu[1], z[2]
line 8: multi_normal_lpdf(y[1], y[2], y[3]) <- data
)");
}

}  // namespace ppc::test

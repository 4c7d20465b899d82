#include "compiler/frontend/foreign_distributions.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/frontend/library.h"
#include "support/ascii.h"

namespace ppc::frontend {
namespace {

struct ForeignDistribution {
  std::string_view name;
  std::string_view stan_form;
  std::string_view difference{};
};

constexpr std::string_view kPrecision =
    "BUGS and JAGS take a precision `tau` where Stan takes the scale `sigma = 1 / sqrt(tau)`";

constexpr ForeignDistribution kForeignDistributions[] = {
    {"dbern", "bernoulli(theta)"},
    {"dbeta", "beta(alpha, beta)"},
    {"dbin", "binomial(N, theta)", "the number of trials comes first"},
    {"dbinom", "binomial(N, theta)"},
    {"dcat", "categorical(theta)", "the probabilities must sum to 1"},
    {"dcauchy", "cauchy(mu, sigma)"},
    {"dchisq", "chi_square(nu)"},
    {"dchisqr", "chi_square(nu)"},
    {"ddexp", "double_exponential(mu, sigma)", "`sigma` is the inverse of the rate"},
    {"ddirch", "dirichlet(alpha)"},
    {"ddirich", "dirichlet(alpha)"},
    {"dexp", "exponential(rate)"},
    {"dgamma", "gamma(shape, rate)"},
    {"dlnorm", "lognormal(mu, sigma)", kPrecision},
    {"dlogis", "logistic(mu, sigma)", "BUGS and JAGS take the inverse of `sigma`"},
    {"dmnorm", "multi_normal_prec(mu, precision)"},
    {"dmulti", "multinomial(theta)", "the total follows from the counts"},
    {"dnbinom", "neg_binomial_2(mu, size)"},
    {"dnegbin", "neg_binomial(r, p / (1 - p))"},
    {"dnorm", "normal(mu, sigma)", kPrecision},
    {"dpar", "pareto(y_min, alpha)", "the minimum comes first"},
    {"dpois", "poisson(lambda)"},
    {"dt", "student_t(nu, mu, sigma)", kPrecision},
    {"dunif", "uniform(lower, upper)"},
    {"dweib", "weibull(shape, scale)", "`scale` is `lambda ^ (-1 / shape)`"},
    {"dweibull", "weibull(shape, scale)"},
    {"dwish", "wishart(nu, inverse(R))"},
    {"gaussian", "normal(mu, sigma)"},
    {"laplace", "double_exponential(mu, sigma)"},
};

/// Returns the library's distribution whose name follows `prefix` in `name`, ignoring case, or an empty
/// string.
std::string match_modified_distribution(std::string_view name, std::string_view prefix) {
  std::string base(name);
  std::ranges::transform(base, base.begin(), ascii::to_lower);
  if (!base.starts_with(prefix)) return {};
  base.erase(0, prefix.size() + (base[prefix.size()] == '_' ? 1 : 0));
  if (base == "t" || base == "studentt") base = "student_t";
  const Library& library = Library::standard();
  return library.is_public(base + "_lpdf") || library.is_public(base + "_lpmf") ? base : "";
}

}  // namespace

std::string suggest_stan_distribution(std::string_view name, std::string_view variate) {
  if (const std::string base = match_modified_distribution(name, "half"); !base.empty()) {
    return fmt::format("declare `{0}` with `<lower=0>`, and write `{0} ~ {1}(...)` with a location of 0",
                       variate, base);
  }
  if (const std::string base = match_modified_distribution(name, "truncated"); !base.empty())
    return fmt::format("write `{} ~ {}(...) T[lower, upper]`, and declare the same bounds", variate, base);
  const auto* found = std::ranges::find(kForeignDistributions, name, &ForeignDistribution::name);
  if (found == std::end(kForeignDistributions)) return {};
  return fmt::format("write `{} ~ {}`{}{}", variate, found->stan_form, found->difference.empty() ? "" : "; ",
                     found->difference);
}

}  // namespace ppc::frontend

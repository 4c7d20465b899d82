// Lends a model a function written in C++, with its derivative, and fits two data sets.
#include <ppc/model.h>
#include <ppc/posterior.h>
#include <ppc/summary_table.h>

#include <cmath>
#include <iostream>

namespace {

constexpr const char* kSource = R"(
  functions { real remaining(real time, real half_life); }
  data { int N; vector[N] time; vector[N] share; }
  parameters { real<lower=0> half_life; }
  model {
    half_life ~ lognormal(1, 1);
    for (n in 1:N) share[n] ~ normal(remaining(time[n], half_life), 0.005);
  })";

double remaining(std::span<const ppc::HostArgument> arguments) {
  const ppc::HostArgument& time = arguments[0];
  const ppc::HostArgument& half_life = arguments[1];
  const double halvings = time.values[0] / half_life.values[0];
  const double share = std::exp2(-halvings);
  const double slope = share * std::log(0.5) / half_life.values[0];
  if (!time.gradient.empty()) time.gradient[0] = slope;
  if (!half_life.gradient.empty()) half_life.gradient[0] = -slope * halvings;
  return share;
}

ppc::Data observations(std::vector<double> shares) {
  return {{"time", {.shape = {4}, .reals = {1, 2, 4, 8}}},
          {"share", {.shape = {4}, .reals = std::move(shares)}}};
}

void fit(const ppc::Model& model) {
  ppc::RunOptions options;
  options.seed = 1;
  const ppc::Posterior posterior = ppc::sample_posterior(model, options);
  std::cout << ppc::summary_table(posterior.names(), posterior.summaries)
            << ppc::verdict_text(posterior.verdict);
}

}  // namespace

int main() {
  try {
    ppc::ProgramOptions options;
    options.host_functions["remaining"] = remaining;
    const ppc::Model model(ppc::Program::from_source(kSource, "decay.stan", options),
                           observations({0.71, 0.50, 0.25, 0.06}));
    fit(model);
    fit(model.with_data(observations({0.84, 0.71, 0.50, 0.25}), 0));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

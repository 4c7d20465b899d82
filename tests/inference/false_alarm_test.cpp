#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <cmath>

#include "ppc/diagnostics.h"
#include "ppc/random.h"

namespace ppc {
namespace {

/// Stationary AR(1) chains with standard normal margins.
struct Chains {
  std::size_t count = 4;
  std::size_t length = 1000;
  double correlation = 0;
};

/// Changes one chain's draws of a variable.
using Perturbation = std::function<void(std::size_t chain, std::span<double> draws)>;

std::vector<Summary> simulate_summaries(const Chains& chains, std::size_t variable_count, std::uint64_t seed,
                                        const Perturbation& perturbation = {}) {
  Rng rng(seed, 0);
  boost::random::normal_distribution<double> normal;
  const double innovation_sd = std::sqrt(1 - chains.correlation * chains.correlation);
  const auto fill_chain = [&](std::size_t /*variable*/, std::size_t chain, std::span<double> draws) {
    double x = normal(rng);
    for (double& draw : draws) draw = x = chains.correlation * x + innovation_sd * normal(rng);
    if (perturbation) perturbation(chain, draws);
  };
  return DrawTable(variable_count, chains.count, chains.length, fill_chain).summarize(1);
}

/// The variables are named by their index.
Verdict diagnose_summaries(const Chains& chains, std::span<const Summary> summaries) {
  std::vector<std::string> names(summaries.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = std::to_string(i);
  return diagnose(std::vector<TransitionStatistics>(chains.count), names, summaries);
}

/// Returns the fraction of runs with a bad verdict, where each run takes the next `variable_count` summaries.
double compute_alarm_rate(const Chains& chains, std::span<const Summary> summaries,
                          std::size_t variable_count) {
  const std::size_t run_count = summaries.size() / variable_count;
  double alarm_count = 0;
  for (std::size_t run = 0; run < run_count; ++run)
    alarm_count +=
        diagnose_summaries(chains, summaries.subspan(run * variable_count, variable_count)).ok() ? 0 : 1;
  return alarm_count / static_cast<double>(run_count);
}

// The first three have the lowest ESS that counts as healthy, 200 per chain.
constexpr std::array kHealthyChains{Chains{4, 200, 0}, Chains{1, 600, 0.5}, Chains{4, 600, 0.5},
                                    Chains{8, 400, 0}, Chains{2, 1000, -0.6}};

TEST_CASE("healthy chains seldom get a bad verdict, although R-hat is often over its limit") {
  std::ptrdiff_t high_rhat_count = 0;
  for (const Chains& chains : kHealthyChains) {
    CAPTURE(chains.count);
    CAPTURE(chains.length);
    const std::vector<Summary> summaries = simulate_summaries(chains, 2000, 1);
    high_rhat_count += std::ranges::count_if(summaries, [](const Summary& s) { return s.rhat > kRhatLimit; });
    CHECK(compute_alarm_rate(chains, summaries, 1) < 0.01);
    CHECK(diagnose_summaries(chains, summaries).ok());
  }
  CHECK(high_rhat_count > 100);
}

TEST_CASE("the false alarm rate at length" * doctest::skip()) {
  for (const Chains& chains : kHealthyChains) {
    const std::vector<Summary> summaries = simulate_summaries(chains, 200'000, 2);
    for (const std::size_t variable_count : {1, 10, 100, 1000, 10'000}) {
      const double rate = compute_alarm_rate(chains, summaries, variable_count);
      const double run_count = 200'000.0 / static_cast<double>(variable_count);
      fmt::print("{} x {} draws, correlation {}, {} variables: {} of {} runs\n", chains.count, chains.length,
                 chains.correlation, variable_count, std::round(rate * run_count), run_count);
      CHECK(rate < 0.01 + 3 * std::sqrt(0.01 / run_count));
    }
  }
}

Perturbation in_first_chain(const std::function<double(double draw, double progress)>& change) {
  return [=](std::size_t chain, std::span<double> draws) {
    for (std::size_t i = 0; chain == 0 && i < draws.size(); ++i)
      draws[i] = change(draws[i], static_cast<double>(i) / static_cast<double>(draws.size()));
  };
}

TEST_CASE("non-convergence of one variable is detected, alone and among 10,000") {
  constexpr Chains kChains{4, 1000, 0.3};
  const std::pair<std::string, Perturbation> perturbations[] = {
      {"shifted", in_first_chain([](double x, double) { return x + 0.6; })},
      {"wider", in_first_chain([](double x, double) { return 2 * x; })},
      {"narrower", in_first_chain([](double x, double) { return x / 2; })},
      {"stuck at the median", in_first_chain([](double, double) { return 0; })},
      {"stuck at a quartile", in_first_chain([](double, double) { return 0.67; })},
      {"stuck for a while", in_first_chain([](double x, double progress) { return progress < 0.3 ? 2 : x; })},
      {"drifting", in_first_chain([](double x, double progress) { return x + 2 * (progress - 0.5); })}};
  // The correction depends on the number of variables alone, so 100 healthy ones are repeated.
  const std::vector<Summary> healthy = simulate_summaries(kChains, 100, 3);
  std::vector<Summary> summaries;
  while (summaries.size() < 10'000) summaries.append_range(healthy);
  for (const auto& [name, perturbation] : perturbations) {
    INFO(name);
    for (const Summary& failing : simulate_summaries(kChains, 10, 4, perturbation)) {
      CHECK_FALSE(diagnose_summaries(kChains, {&failing, 1}).ok());
      summaries[1234] = failing;
      const Verdict verdict = diagnose_summaries(kChains, summaries);
      REQUIRE_FALSE(verdict.ok());
      CHECK(verdict.findings.front().variables == std::vector<std::string>{"1234"});
    }
  }
}

TEST_CASE("chains that mix slowly or are too short get a bad verdict") {
  for (const Chains& chains : {Chains{4, 1000, 0.95}, Chains{1, 1000, 0.97}, Chains{4, 40, 0}}) {
    CAPTURE(chains.count);
    CHECK(compute_alarm_rate(chains, simulate_summaries(chains, 100, 5), 1) > 0.9);
  }
}

TEST_CASE("an ESS under the limit that chance explains gets a note") {
  Summary summary = simulate_summaries({}, 1, 6).front();
  summary.ess_tail = 390;
  const Verdict verdict = diagnose_summaries({}, {&summary, 1});
  CHECK(verdict.ok());
  CHECK(verdict.findings.at(0).kind == "ess");
}

}  // namespace
}  // namespace ppc

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ppc/diagnostics.h"
#include "support/parallel.h"

namespace ppc {
namespace {

/// Returns the probability that a divergent draw exceeds a random draw, minus the probability that it is
/// lower.
double compute_rank_biserial(std::span<const double> draws, std::span<const std::size_t> divergent) {
  if (std::ranges::any_of(draws, [](double x) { return std::isnan(x); })) return 0;
  std::vector<double> divergent_values(
      std::from_range, std::views::transform(divergent, [&](std::size_t i) { return draws[i]; }));
  std::ranges::sort(divergent_values);
  std::ptrdiff_t net_exceedances = 0;
  for (const double x : draws) {
    const auto ties = std::ranges::equal_range(divergent_values, x);
    net_exceedances += (divergent_values.end() - ties.end()) - (ties.begin() - divergent_values.begin());
  }
  return static_cast<double>(net_exceedances) / static_cast<double>(draws.size() * divergent_values.size());
}

}  // namespace

std::vector<double> locate_divergences(const DrawTable& draws, std::span<const TransitionStatistics> chains,
                                       int threads) {
  const std::size_t length = draws.length();
  std::vector<std::size_t> divergent;
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    for (const std::size_t row : chains[chain].divergences) {
      if (row < length) divergent.push_back(chain * length + row);
    }
  }
  std::vector<double> correlations(draws.columns());
  if (divergent.empty()) return correlations;
  // Under the null hypothesis, the largest of n normal scores is near sqrt(2 log n). Small effects are
  // omitted even if significant.
  const double score = 1.5 + std::sqrt(2 * std::log(1 + static_cast<double>(correlations.size())));
  const double min_correlation = std::max(0.4, score / std::sqrt(3 * static_cast<double>(divergent.size())));
  parallel_for(correlations.size(), threads, [&](std::size_t column) {
    const double correlation = compute_rank_biserial(draws.column(column), divergent);
    if (std::abs(correlation) >= min_correlation) correlations[column] = correlation;
  });
  return correlations;
}

}  // namespace ppc

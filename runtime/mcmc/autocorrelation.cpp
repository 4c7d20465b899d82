#include "runtime/mcmc/autocorrelation.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace ppc::mcmc {
namespace {

std::vector<double> compute_pooled_means(std::span<const Points> chains) {
  std::vector<double> means;
  double draw_count = 0;
  for (const std::vector<double>& draw : std::views::join(chains)) {
    means.resize(draw.size());
    ++draw_count;
    for (std::size_t i = 0; i < draw.size(); ++i) means[i] += (draw[i] - means[i]) / draw_count;
  }
  return means;
}

}  // namespace

double find_max_autocorrelation(std::span<const Points> chains) {
  const std::vector<double> means = compute_pooled_means(chains);
  std::vector<double> squares(means.size());
  std::vector<double> jumps(means.size());
  double draw_count = 0;
  double jump_count = 0;
  for (const Points& draws : chains) {
    for (std::size_t k = 0; k < draws.size(); ++k) {
      ++draw_count;
      jump_count += k > 0 ? 1 : 0;
      for (std::size_t i = 0; i < means.size(); ++i) {
        squares[i] += std::pow(draws[k][i] - means[i], 2);
        if (k > 0) jumps[i] += std::pow(draws[k][i] - draws[k - 1][i], 2);
      }
    }
  }
  if (jump_count < 2) return 1;
  double max_correlation = 0;
  for (std::size_t i = 0; i < means.size(); ++i)
    max_correlation = std::max(max_correlation, 1 - (jumps[i] / jump_count) / (2 * squares[i] / draw_count));
  return max_correlation;
}

std::vector<Points> fold_draws(std::span<const Points> chains) {
  const std::vector<double> means = compute_pooled_means(chains);
  std::vector<Points> folded(std::from_range, chains);
  for (std::vector<double>& draw : std::views::join(folded)) {
    for (std::size_t i = 0; i < draw.size(); ++i) draw[i] = std::abs(draw[i] - means[i]);
  }
  return folded;
}

}  // namespace ppc::mcmc

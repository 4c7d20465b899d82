#include "runtime/diagnostics/psis.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>
#include <vector>

#include "runtime/diagnostics/convergence.h"

namespace ppc::diagnostics {
namespace {

double log_sum_exp(std::span<const double> x) {
  const double max_value = std::ranges::max(x);
  return max_value + std::log(std::transform_reduce(x.begin(), x.end(), 0.0, std::plus(),
                                                    [&](double term) { return std::exp(term - max_value); }));
}

struct GeneralizedPareto {
  double shape;
  double scale;

  [[nodiscard]] double quantile(double p) const {
    return scale * std::expm1(-shape * std::log1p(-p)) / shape;
  }
};

/// Zhang and Stephens' (2009) posterior mean of -shape / scale over a grid, from a sorted sample.
GeneralizedPareto fit_pareto(std::span<const double> sample) {
  const auto n = static_cast<double>(sample.size());
  const auto estimate_shape = [&](double theta) {
    return std::transform_reduce(sample.begin(), sample.end(), 0.0, std::plus(),
                                 [&](double x) { return std::log1p(-theta * x); }) /
           n;
  };
  const double quartile = sample[(sample.size() + 2) / 4 - 1];
  std::vector<double> grid(30 + static_cast<std::size_t>(std::sqrt(n)));
  std::vector<double> profile(grid.size());
  for (std::size_t j = 0; j < grid.size(); ++j) {
    const double offset = std::sqrt(static_cast<double>(grid.size()) / (static_cast<double>(j) + 0.5));
    grid[j] = 1 / sample.back() + (1 - offset) / (3 * quartile);
    const double shape = estimate_shape(grid[j]);
    profile[j] = n * (std::log(-grid[j] / shape) - shape - 1);
  }
  const double total = log_sum_exp(profile);
  double theta = 0;
  for (std::size_t j = 0; j < grid.size(); ++j) theta += grid[j] * std::exp(profile[j] - total);
  const double shape = estimate_shape(theta);
  // A prior with the weight of ten observations shrinks the shape towards 0.5.
  return {.shape = (n * shape + 5) / (n + 10), .scale = -shape / theta};
}

/// The likelihood's effective sample size per draw, over split chains.
double compute_relative_efficiency(std::span<const double> log_likelihood, std::size_t chains) {
  const std::size_t length = log_likelihood.size() / chains;
  if (length < 8) return 1;
  const double max_value = std::ranges::max(log_likelihood);
  std::vector<double> halves;
  for (std::size_t i = 0; i < log_likelihood.size(); ++i) {
    if (length % 2 == 0 || i % length != length / 2)
      halves.push_back(std::exp(log_likelihood[i] - max_value));
  }
  const double size = diagnostics::Autocovariances(halves, 2 * chains).compute_ess();
  return std::isnan(size) ? 1 : size / static_cast<double>(log_likelihood.size());
}

}  // namespace

double smooth_tail(std::span<double> log_weights, std::size_t count) {
  constexpr double kUndefinedShape = std::numeric_limits<double>::infinity();
  if (count < 5) return kUndefinedShape;
  const std::span tail = log_weights.last(count);
  if (tail.front() == tail.back()) return kUndefinedShape;
  const double cutoff = std::exp(log_weights[log_weights.size() - count - 1]);
  std::vector<double> excesses(count);
  std::ranges::transform(tail, excesses.begin(), [&](double w) { return std::exp(w) - cutoff; });
  const GeneralizedPareto pareto = fit_pareto(excesses);
  if (!std::isfinite(pareto.shape)) return kUndefinedShape;
  for (std::size_t i = 0; i < count; ++i) {
    const double p = (static_cast<double>(i) + 0.5) / static_cast<double>(count);
    tail[i] = std::min(0.0, std::log(cutoff + pareto.quantile(p)));
  }
  return pareto.shape;
}

PointwiseLoo compute_pointwise_loo(std::vector<double> log_likelihood, std::size_t chains) {
  const auto draws = static_cast<double>(log_likelihood.size());
  const auto tail = static_cast<std::size_t>(std::ceil(
      std::min(0.2 * draws, 3 * std::sqrt(draws / compute_relative_efficiency(log_likelihood, chains)))));
  // A draw's weight is the reciprocal of its likelihood. Only the tail and its cutoff need to be sorted.
  const auto cutoff = log_likelihood.end() - std::min<std::ptrdiff_t>(tail + 1, std::ssize(log_likelihood));
  std::ranges::nth_element(log_likelihood, cutoff, std::greater());
  std::sort(cutoff, log_likelihood.end(), std::greater());
  std::vector<double> log_weights(std::from_range, std::views::transform(log_likelihood, [&](double x) {
                                    return log_likelihood.back() - x;
                                  }));

  const double pareto_k = smooth_tail(log_weights, tail);
  const double log_total = log_sum_exp(log_weights);
  std::ranges::transform(log_weights, log_likelihood, log_weights.begin(), std::plus());
  const double elpd = log_sum_exp(log_weights) - log_total;
  return {.elpd = elpd, .p_loo = log_sum_exp(log_likelihood) - std::log(draws) - elpd, .pareto_k = pareto_k};
}

}  // namespace ppc::diagnostics

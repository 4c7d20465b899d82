#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "ppc/methods.h"
#include "ppc/random.h"
#include "ppc/stan_csv.h"
#include "runtime/checks/refits.h"
#include "runtime/diagnostics/psis.h"
#include "support/parallel.h"

namespace ppc {
namespace {

/// The powers are this and its inverse.
constexpr double kPower = 1.01;

std::vector<std::size_t> sort_indices(std::span<const double> values) {
  std::vector order(std::from_range, std::views::iota(0UZ, values.size()));
  std::ranges::sort(order, {}, [&](std::size_t k) { return values[k]; });
  return order;
}

/// Returns the Pareto-smoothed weights, with sum 1, that raise a factor of the posterior to `power`.
std::vector<double> compute_power_weights(std::span<const double> log_factor, double power) {
  std::vector<double> weights;
  for (const double x : log_factor) weights.push_back((power - 1) * x);
  const std::vector<std::size_t> order = sort_indices(weights);
  std::vector<double> sorted;
  sorted.reserve(order.size());
  for (const std::size_t k : order) sorted.push_back(weights[k] - weights[order.back()]);
  const auto count = static_cast<double>(sorted.size());
  diagnostics::smooth_tail(sorted,
                           static_cast<std::size_t>(std::ceil(std::min(0.2 * count, 3 * std::sqrt(count)))));
  for (double& x : sorted) x = std::exp(x);
  const double sum = std::reduce(sorted.begin(), sorted.end());
  for (const auto [k, weight] : std::views::zip(order, sorted)) weights[k] = weight / sum;
  return weights;
}

/// Returns the cumulative Jensen-Shannon distance between `draws` and the same draws with `weights`, for the
/// cdfs that accumulate in `order`.
double compute_cjs_distance(std::span<const double> draws, std::span<const double> weights,
                            const std::ranges::random_access_range auto& order) {
  double divergence = 0;
  double bound = 0;
  double q = 0;
  for (std::size_t k = 1; k < draws.size(); ++k) {
    const double p = static_cast<double>(k) / static_cast<double>(draws.size());
    q += weights[order[k - 1]];
    const double width = std::abs(draws[order[k]] - draws[order[k - 1]]);
    divergence += width * (p * std::log2(2 * p / (p + q)) + (q > 0 ? q * std::log2(2 * q / (p + q)) : 0));
    bound += width * (p + q);
  }
  return bound > 0 ? std::sqrt(std::max(divergence, 0.0) / bound) : 0;
}

/// The weights for a power below 1, and for one above.
struct PowerWeights {
  explicit PowerWeights(std::span<const double> log_factor)
      : weights{compute_power_weights(log_factor, 1 / kPower), compute_power_weights(log_factor, kPower)} {}

  /// Returns the derivative of the distance with respect to the base-2 logarithm of the power.
  [[nodiscard]] double compute_sensitivity(std::span<const double> draws,
                                           std::span<const std::size_t> order) const {
    double sum = 0;
    for (const std::vector<double>& scaled : weights) {
      sum += std::max(compute_cjs_distance(draws, scaled, order),
                      compute_cjs_distance(draws, scaled, std::views::reverse(order)));
    }
    return sum / (2 * std::log2(kPower));
  }

  std::array<std::vector<double>, 2> weights;
};

void check_sensitivities(Sensitivity& sensitivity) {
  std::vector<Sensitivity::Parameter> high = sensitivity.parameters;
  std::erase_if(high,
                [](const Sensitivity::Parameter& parameter) { return parameter.get_diagnosis().empty(); });
  if (high.empty()) return;
  std::ranges::stable_sort(high, std::greater(), &Sensitivity::Parameter::prior);
  Finding finding{
      "prior_sensitivity",
      fmt::format("{} of {} parameters are sensitive to the prior, most of all {} ({}).", high.size(),
                  sensitivity.parameters.size(), high.front().name, high.front().get_diagnosis()),
      "if the prior is not meant to be informative, check its location and scale"};
  for (const Sensitivity::Parameter& parameter : high) finding.variables.push_back(parameter.name);
  sensitivity.findings.push_back(std::move(finding));
}

}  // namespace

std::string Sensitivity::Parameter::get_diagnosis() const {
  return prior < kLimit ? "" : likelihood < kLimit ? "weak likelihood" : "prior-data conflict";
}

Sensitivity compute_sensitivity(const Model& model, const Fit& fit, int threads) {
  checks::require_fit_of_model(model, fit);
  const Model scorer = model.with_derivation(checks::kScoring);
  const std::vector<std::vector<double>> points = unconstrain_draws(scorer, fit);
  const std::size_t parameter_count = scorer.column_count(Block::Parameters);
  std::vector<double> log_prior(points.size());
  std::vector<double> log_likelihood(points.size());
  std::vector draws(parameter_count, log_prior);
  parallel_for(fit.draws.chains(), threads, [&](std::size_t chain) {
    const std::unique_ptr<Evaluator> evaluator = scorer.evaluator();
    Rng rng(0, 0);
    std::vector<double> row(scorer.column_count());
    for (std::size_t k = chain * fit.draws.length(); k < (chain + 1) * fit.draws.length(); ++k) {
      if (evaluator->generate(points[k], rng, row)) throw Error(evaluator->get_last_failure());
      for (std::size_t column = 0; column < parameter_count; ++column) draws[column][k] = row[column];
      log_likelihood[k] = std::reduce(
          row.end() - static_cast<std::ptrdiff_t>(scorer.variables().back().column_count), row.end());
      log_prior[k] =
          evaluator->log_density(points[k], {.drop_constants = false, .jacobian = false}) - log_likelihood[k];
      if (!std::isfinite(log_prior[k]))
        throw Error(DiagnosticCode::Mismatch, "a saved draw has no finite log density under the model");
    }
  });

  const PowerWeights prior_weights(log_prior);
  const PowerWeights likelihood_weights(log_likelihood);
  Sensitivity sensitivity{std::vector<Sensitivity::Parameter>(parameter_count)};
  parallel_for(parameter_count, threads, [&](std::size_t k) {
    const std::vector<std::size_t> order = sort_indices(draws[k]);
    sensitivity.parameters[k] = {element_name(scorer.column_names()[k]),
                                 prior_weights.compute_sensitivity(draws[k], order),
                                 likelihood_weights.compute_sensitivity(draws[k], order)};
  });
  check_sensitivities(sensitivity);
  return sensitivity;
}

}  // namespace ppc

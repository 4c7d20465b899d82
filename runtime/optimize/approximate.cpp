#include "ppc/approximate.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/random/discrete_distribution.hpp>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>
#include <utility>

#include "runtime/diagnostics/psis.h"
#include "runtime/differences.h"
#include "runtime/mcmc/solver_budget.h"
#include "runtime/mcmc/streams.h"
#include "runtime/optimize/gaussian.h"
#include "runtime/optimize/inverse_hessian.h"
#include "runtime/optimize/mode_verifier.h"
#include "support/parallel.h"

namespace ppc {
namespace {

using mcmc::Objective;
using mcmc::Position;
using mcmc::Stream;
using optimization::Gaussian;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

void check_positive_count(int count, std::string_view description) {
  if (count < 1)
    throw Error(DiagnosticCode::Argument,
                fmt::format("the number of {} must be at least 1, but is {}", description, count));
}

void check_search_options(const Density& density, const SearchOptions& options) {
  check_positive_count(static_cast<int>(density.dimension()), "parameters");
  check_positive_count(options.max_iterations, "iterations");
  check_positive_count(options.history.value_or(1), "updates in the L-BFGS history");
  const double step = options.first_step.value_or(1);
  if (!(step > 0 && std::isfinite(step)))
    throw Error(DiagnosticCode::Argument,
                fmt::format("the first step must be positive and finite, but is {}", step));
}

Rng create_path_stream(const SearchOptions& options, int path, Stream stream) {
  return mcmc::create_random_stream(options.seed, static_cast<int>(std::int64_t{options.first_id} - 1 + path),
                                    stream);
}

void report_iterate(const SearchOptions& options, int path, int iteration, const Position& position,
                    std::optional<double> elbo = {}) {
  if (options.on_iterate)
    options.on_iterate({path, iteration, position.point, position.gradient, position.log_density, elbo});
}

double get_log_ratio(const ApproximateDraw& draw) { return draw.log_density - draw.log_approximation; }

struct ImportanceWeights {
  std::vector<double> log_weights;
  double pareto_k;
};

/// Sorts the draws by their importance ratios, and smooths the largest.
ImportanceWeights compute_importance_weights(std::vector<ApproximateDraw>& draws) {
  std::ranges::sort(draws, {}, get_log_ratio);
  const double max_log_ratio = get_log_ratio(draws.back());
  if (max_log_ratio == -kInfinity)
    throw Error(DiagnosticCode::Convergence, "the model rejects every draw from the approximation");
  std::vector<double> log_weights(std::from_range, std::views::transform(draws, [&](const auto& draw) {
                                    return get_log_ratio(draw) - max_log_ratio;
                                  }));
  const auto count = static_cast<double>(draws.size());
  const auto tail = static_cast<std::size_t>(std::ceil(std::min(0.2 * count, 3 * std::sqrt(count))));
  // An exact approximation has ratios that differ only by rounding, and so no tail to fit.
  const bool exact = log_weights.front() > -1e-3;
  const double pareto_k = exact ? 0 : diagnostics::smooth_tail(log_weights, tail);
  return {std::move(log_weights), pareto_k};
}

/// Computes Pareto k without reordering `draws`.
Approximation add_pareto_k(std::vector<ApproximateDraw> draws, const SearchOptions& options) {
  if (!options.evaluate_draws) return {std::move(draws), std::numeric_limits<double>::quiet_NaN()};
  std::vector<ApproximateDraw> sorted = draws;
  return {std::move(draws), compute_importance_weights(sorted).pareto_k};
}

/// Returns the Gaussian with the highest evidence lower bound along one L-BFGS path, or nothing if the
/// density rejects all draws of every one.
std::optional<Gaussian> find_best_gaussian(Objective& objective, const PathfinderOptions& options, int path) {
  Rng rng = create_path_stream(options, path, Stream::Search);
  Position position = objective.find_start(rng, options.init_radius, options.on_start, path);
  optimization::LbfgsEstimate estimate(position.point.size(), options.history.value_or(6));
  std::optional<Gaussian> best;
  std::pair best_score{0, -kInfinity};  // The number of accepted draws, then their mean log ratio.
  maximize(objective, position, estimate, options, [&](int iteration) {
    std::optional<Gaussian> gaussian =
        optimization::create_pathfinder_gaussian(position, estimate.curvature());
    Rng common = rng;  // Common random numbers reduce the variance of the comparison.
    std::pair score{0, 0.0};
    for (int i = 0; gaussian && i < options.elbo_draws; ++i) {
      const double ratio = get_log_ratio(gaussian->draw(objective, common));
      if (std::isfinite(ratio)) score.second += (ratio - score.second) / ++score.first;
    }
    report_iterate(options, path, iteration, position,
                   score.first > 0 ? std::optional(score.second) : std::nullopt);
    if (score.first > 0 && score > best_score)
      std::tie(best, best_score) = std::pair(std::move(gaussian), score);
  });
  return best;
}

std::vector<ApproximateDraw> draw_from_path(Density& density, const PathfinderOptions& options, int path) {
  // Early Gaussians give extreme draws, so the search has a solver budget. The final draws have none.
  mcmc::SolverBudget budget(density);
  Objective objective(budget, options.cancel);
  const std::optional<Gaussian> gaussian = find_best_gaussian(objective, options, path);
  budget.disable();
  Rng rng = create_path_stream(options, path, Stream::Approximation);
  std::vector<ApproximateDraw> draws;
  for (int i = 0; gaussian && i < options.path_draws.value_or(std::max(options.draws, 1000)); ++i)
    draws.emplace_back(gaussian->draw(objective, rng, options.evaluate_draws)).path = path;
  if (options.on_path) options.on_path(path, draws);
  return draws;
}

std::vector<ApproximateDraw> resample(const std::vector<ApproximateDraw>& pool, std::vector<double> weights,
                                      const PathfinderOptions& options) {
  Rng rng = create_path_stream(options, options.paths, Stream::Approximation);
  std::vector<std::size_t> chosen(options.distinct ? pool.size() : options.draws);
  if (std::cmp_less(chosen.size(), options.draws))
    throw Error(DiagnosticCode::Argument,
                fmt::format("{} draws cannot give {} distinct ones", pool.size(), options.draws));
  if (options.distinct) {  // The Gumbel top-k method samples without replacement.
    for (double& w : weights) w -= std::log(-std::log1p(-mcmc::uniform(rng)) + 1e-300);
    std::iota(chosen.begin(), chosen.end(), 0);
    std::ranges::sort(chosen, std::greater(), [&](std::size_t i) { return weights[i]; });
  } else {
    for (double& w : weights) w = std::exp(w);
    const boost::random::discrete_distribution<std::size_t> pick(weights);
    std::ranges::generate(chosen, [&] { return pick(rng); });
  }
  std::vector<ApproximateDraw> draws(options.draws);
  for (std::size_t i = 0; i < draws.size(); ++i) draws[i] = pool[chosen[i]];
  return draws;
}

}  // namespace

std::vector<double> find_start(Density& density, const SearchOptions& options) {
  Rng rng = create_path_stream(options, 0, Stream::Search);
  const Position position =
      Objective(density, options.cancel).find_start(rng, options.init_radius, options.on_start, 0);
  return {position.point.begin(), position.point.end()};
}

Mode optimize(Density& density, const SearchOptions& options) {
  check_search_options(density, options);
  Objective objective(density, options.cancel);
  Rng rng = create_path_stream(options, 0, Stream::Search);
  Position position = objective.find_start(rng, options.init_radius, options.on_start, 0);
  const auto estimate =
      optimization::create_inverse_hessian(options.optimizer, density, options.history.value_or(20));
  optimization::ModeVerifier verifier(objective, options, rng);
  const auto on_step = [&](int iteration) {
    verifier.record_iterate(position);
    report_iterate(options, 0, iteration, position);
  };
  return verifier.verify(position, maximize(objective, position, *estimate, options, on_step), on_step);
}

Approximation laplace(Density& density, std::span<const double> mode, const HessianProduct& hessian,
                      int draws, const SearchOptions& options) {
  check_positive_count(static_cast<int>(mode.size()), "parameters");
  check_positive_count(draws, "draws");
  const HessianProduct differences = [&](std::span<const double> direction, std::span<double> product) {
    hessian_product_by_differences(density, mode, direction, product);
  };
  const std::optional<Gaussian> gaussian =
      optimization::create_laplace_gaussian(mode, hessian ? hessian : differences);
  if (!gaussian) {
    throw Error(
        DiagnosticCode::Convergence,
        "the Hessian of the log density is not negative definite at the mode, so no Gaussian fits there",
        "look for a parameter that neither prior nor data constrain, or sample instead");
  }
  Objective objective(density, options.cancel);
  Rng rng = create_path_stream(options, 0, Stream::Approximation);
  std::vector<ApproximateDraw> result(draws);
  std::ranges::generate(result, [&] { return gaussian->draw(objective, rng, options.evaluate_draws); });
  return add_pareto_k(std::move(result), options);
}

Approximation pathfinder(const std::function<Density&(int path)>& density_of,
                         const PathfinderOptions& options) {
  check_positive_count(options.paths, "paths");
  check_positive_count(options.draws, "draws");
  check_positive_count(options.path_draws.value_or(1), "draws from each path");
  check_positive_count(options.elbo_draws, "draws for each ELBO estimate");
  if (options.optimizer != Optimizer::Lbfgs)
    throw Error(DiagnosticCode::Argument, "Pathfinder works only with L-BFGS");
  std::vector<std::vector<ApproximateDraw>> paths(options.paths);
  std::vector<Density*> densities(options.paths);
  for (int path = 0; path < options.paths; ++path) densities[path] = &density_of(path);
  check_search_options(*densities.front(), options);
  parallel_for(paths.size(), options.threads, [&](std::size_t path) {
    paths[path] = draw_from_path(*densities[path], options, static_cast<int>(path));
  });
  std::vector<ApproximateDraw> pool;
  for (auto& draws : paths) std::ranges::move(draws, std::back_inserter(pool));
  if (pool.empty()) {
    throw Error(DiagnosticCode::Convergence, "no path found a Gaussian that fits",
                {"start away from the mode (", OptionReference{Option::Init}, "), or sample instead"});
  }
  if (!options.resample || !options.evaluate_draws) return add_pareto_k(std::move(pool), options);
  ImportanceWeights importance = compute_importance_weights(pool);
  return {resample(pool, std::move(importance.log_weights), options), importance.pareto_k};
}

}  // namespace ppc

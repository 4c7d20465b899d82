#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <ranges>

#include "ppc/methods.h"
#include "ppc/stan_csv.h"
#include "runtime/data/text.h"
#include "runtime/driver/posterior.h"
#include "runtime/driver/start.h"

namespace ppc {
namespace {

constexpr double kParetoKLimit = 0.7;

std::unique_ptr<Evaluator> make_path_evaluator(const Model& model, const SearchOptions& options,
                                               const ModelSearch& search) {
  return model.evaluator({.jacobian = search.jacobian}, 1, options.cancel);
}

/// Calls `method` with `count` evaluators, and with options that initialize each path from `search.inits`.
template <class Options>
auto search_paths(const Model& model, Options options, const ModelSearch& search, int count,
                  const auto& method) {
  if (count > kMaxChainCount)
    throw Error(DiagnosticCode::Argument,
                fmt::format("the number of paths must be at most {}, but is {}", kMaxChainCount, count));
  const std::vector<Data>& inits = search.inits;
  if (inits.size() > 1 && std::ssize(inits) != count) {
    throw Error(DiagnosticCode::Argument,
                fmt::format("there are {} sets of starting values, but {} is needed", inits.size(),
                            count == 1 ? "one" : "one, or one per path,"));
  }
  std::vector<std::unique_ptr<Evaluator>> paths(std::max(count, 0));
  for (auto& path : paths) path = make_path_evaluator(model, options, search);
  options.on_start =
      make_init_hook(inits, [&](int index) -> Evaluator& { return *paths[index]; }, options.on_start);
  try {
    return method(paths, options);
  } catch (const InitializationError& failure) {
    throw explain_initialization_error(failure, *paths.front());
  }
}

Approximation run_pathfinder(const Model& model, const PathfinderOptions& options,
                             const ModelSearch& search) {
  return search_paths(model, options, search, options.paths, [](auto& paths, const PathfinderOptions& inner) {
    return pathfinder([&](int path) -> Density& { return *paths[path]; }, inner);
  });
}

Posterior tabulate(const Approximation& approximation, Approximator method, std::uint64_t seed,
                   std::span<const std::string> columns, auto&& compute_values) {
  const std::size_t count = approximation.draws.size();
  Posterior posterior{.chains = {{.seed = seed}}, .pareto_k = approximation.pareto_k};
  posterior.verdict = {.chains = 1, .draws = count};
  if (method == Approximator::Laplace) {
    posterior.settings = {{"method", "laplace"}, {"draws", fmt::to_string(count)}};
    posterior.columns = {"log_p__", "log_q__"};
  } else {
    posterior.settings = {{"method", "pathfinder"}, {"num_draws", fmt::to_string(count)}};
    posterior.columns = {"lp_approx__", "lp__", "path__"};
  }
  posterior.columns.append_range(columns);
  std::vector<double>& rows = posterior.values;
  rows.reserve(count * posterior.columns.size());
  for (const ApproximateDraw& draw : approximation.draws) {
    if (method == Approximator::Laplace) {
      rows.insert(rows.end(), {draw.log_density, draw.log_approximation});
    } else {
      rows.insert(rows.end(), {draw.log_approximation, draw.log_density, draw.path + 1.0});
    }
    const std::span<const double> values = compute_values(draw.point);
    rows.append_range(values);
  }
  posterior.summaries = posterior.summarize(1, kSummaryProbabilities);
  const bool has_weights = count > 0 && !std::isnan(approximation.draws.front().log_density);
  if (has_weights && !(approximation.pareto_k <= kParetoKLimit)) {
    posterior.verdict.findings.push_back(
        {"pareto_k",
         fmt::format("Pareto k is over {}, so the approximation fits the posterior poorly.", kParetoKLimit),
         "sample instead"});
  }
  return posterior;
}

Posterior tabulate(const Model& model, const Approximation& approximation, Approximator method,
                   const SearchOptions& options) {
  ValueGenerator generator(model, options.seed, options.first_id, options.cancel);
  Posterior posterior = tabulate(approximation, method, options.seed, model.column_names(), generator);
  check_generated_quantities({.chains = {generator.report}}, posterior.verdict);
  set_model_settings(model, posterior);
  posterior.parameter_count = model.column_count(Block::Parameters);
  return posterior;
}

/// Returns the constrained parameters at `point`, with NaN where the transform fails.
std::vector<double> constrain_parameters(const Model& model, Evaluator& evaluator,
                                         std::span<const double> point) {
  std::vector<double> values(model.column_count(Block::Parameters));
  if (evaluator.constrain(point, Block::Parameters, values)) std::ranges::fill(values, NAN);
  return values;
}

/// Returns the largest absolute difference between `a` and `b`, ignoring NaN.
double compute_max_difference(std::span<const double> a, std::span<const double> b) {
  double difference = 0;
  for (const auto& [x, y] : std::views::zip(a, b)) difference = std::fmax(difference, std::abs(x - y));
  return difference;
}

double compute_max_magnitude(std::span<const double> values) {
  return compute_max_difference(values, std::vector<double>(values.size()));
}

/// Implements `SearchOptions::approaches_bound`: the constrained values converge as the coordinate diverges.
bool approaches_bound(const Model& model, Evaluator& evaluator, std::span<const double> point,
                      std::size_t index, double direction) {
  // One step saturates any bounded transform, even a simplex whose other coordinates are large.
  constexpr double kStepFactor = 1e6;
  const double step = std::copysign(kStepFactor * (1 + compute_max_magnitude(point)), direction);
  std::vector<double> moved(point.begin(), point.end());
  std::array<std::vector<double>, 3> values;
  for (std::vector<double>& constrained : values) {
    constrained = constrain_parameters(model, evaluator, moved);
    moved[index] += step;
  }
  // The second step changes a bounded value only by rounding error, and any other by a multiple of `step`.
  return std::isfinite(compute_max_difference(values[0], values[1])) &&
         compute_max_difference(values[1], values[2]) <= 1;
}

/// Returns the parameters that change most along `mode.diverging_direction`.
std::vector<std::string> get_diverging_parameters(const Model& model, const Mode& mode) {
  constexpr double kMinFraction = 1e-3;
  const std::vector<double>& direction = mode.diverging_direction;
  const double largest = compute_max_magnitude(direction);
  const std::vector<std::string> coordinates = model.unconstrained_names();
  std::vector<std::string> names;
  for (const auto& [coordinate, component] : std::views::zip(coordinates, direction)) {
    if (std::abs(component) >= kMinFraction * largest) names.push_back(element_name(coordinate));
  }
  return names;
}

Finding describe_supremum_at_infinity(std::vector<std::string> parameters) {
  const std::string subject =
      parameters.empty() ? "the parameters" : data::format_truncated_list(parameters, 5);
  return {"unconverged",
          fmt::format("the density has no maximum: it keeps increasing as {} diverge{}, so this point is not "
                      "a mode.",
                      subject, parameters.size() == 1 ? "s" : ""),
          "give these parameters proper priors; in a regression, look for predictors that separate the "
          "outcomes",
          std::move(parameters)};
}

}  // namespace

Finding make_unconverged_finding(const Mode& mode, const SearchOptions& options) {
  if (mode.termination_reason == TerminationReason::SupremumAtInfinity)
    return describe_supremum_at_infinity({});
  Hint hint;
  if (mode.iterations == options.max_iterations)
    hint = {"raise ", OptionReference{Option::MaxIterations}, ", or "};
  hint.parts.emplace_back(
      "check that the density has a maximum; hierarchical models often grow without limit as a scale "
      "shrinks");
  return {"unconverged", "the search did not converge, so this point is not a mode.", std::move(hint)};
}

std::vector<double> find_start(const Model& model, const SearchOptions& options, const ModelSearch& search) {
  return search_paths(model, options, search, 1, [](auto& paths, const SearchOptions& inner) {
    return find_start(*paths.front(), inner);
  });
}

Optimum optimize(const Model& model, const SearchOptions& options, const ModelSearch& search) {
  Optimum optimum{search_paths(model, options, search, 1, [&](auto& paths, SearchOptions inner) {
    // With the Jacobian, the mode is on the unconstrained scale, where a bound is at infinity.
    if (!search.jacobian)
      inner.approaches_bound = std::bind_front(approaches_bound, std::cref(model), std::ref(*paths.front()));
    return optimize(*paths.front(), inner);
  })};
  ValueGenerator generator(model, options.seed, options.first_id, options.cancel);
  const std::span<const double> values = generator(optimum.point);
  optimum.values.assign(values.begin(), values.end());
  Verdict verdict;
  if (optimum.termination_reason == TerminationReason::SupremumAtInfinity) {
    verdict.findings.push_back(describe_supremum_at_infinity(get_diverging_parameters(model, optimum)));
  } else if (!optimum.converged) {
    verdict.findings.push_back(make_unconverged_finding(optimum, options));
  }
  check_generated_quantities({.chains = {generator.report}}, verdict);
  optimum.findings = std::move(verdict.findings);
  return optimum;
}

Posterior laplace(const Model& model, std::span<const double> mode, int draws, const SearchOptions& options,
                  const ModelSearch& search) {
  const std::unique_ptr<Evaluator> evaluator = make_path_evaluator(model, options, search);
  if (evaluator->explain_rejection(mode)) {
    const Diagnostic context{.code = DiagnosticCode::Evaluation, .message = "the model rejects the mode:"};
    throw Error(std::vector{context, evaluator->get_last_failure()});
  }
  const auto hessian = [&](std::span<const double> direction, std::span<double> product) {
    if (options.cancel != nullptr && *options.cancel) throw Cancelled();
    evaluator->hessian_product(mode, direction, product);
  };
  Posterior posterior =
      tabulate(model, laplace(*evaluator, mode, hessian, draws, options), Approximator::Laplace, options);
  posterior.settings["jacobian"] = fmt::to_string(search.jacobian);
  return posterior;
}

Posterior pathfinder(const Model& model, const PathfinderOptions& options, const ModelSearch& search) {
  Posterior posterior =
      tabulate(model, run_pathfinder(model, options, search), Approximator::Pathfinder, options);
  posterior.settings["num_paths"] = fmt::to_string(options.paths);
  return posterior;
}

Posterior to_posterior(const Approximation& approximation, Approximator method, std::uint64_t seed) {
  const std::size_t dimension = approximation.draws.empty() ? 0 : approximation.draws.front().point.size();
  return tabulate(approximation, method, seed, make_coordinate_names(dimension),
                  [](std::span<const double> point) { return point; });
}

StartHook make_pathfinder_start_hook(const Model& model, const SampleOptions& options) {
  PathfinderOptions search;
  // Runs that differ only in their chains' ids must not start from the same points.
  search.seed = options.seed ^ (static_cast<std::uint64_t>(options.first_chain_id - 1) << 32U);
  search.max_iterations = 1000;
  search.cancel = options.cancel;
  search.paths = search.draws = options.chains;
  search.threads = options.threads;
  search.distinct = true;
  return [draws = run_pathfinder(model, search, {}).draws](int chain, std::span<double> point) {
    std::ranges::copy(draws[chain].point, point.begin());
    return std::nullopt;
  };
}

}  // namespace ppc

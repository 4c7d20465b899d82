#include "runtime/optimize/maximize.h"

#include <cmath>
#include <limits>
#include <optional>
#include <utility>

namespace ppc::optimization {
namespace {

using mcmc::Objective;
using mcmc::Position;
using mcmc::Vector;

/// The constant of the Wolfe curvature condition: the fraction of the initial slope that may remain.
constexpr double kWolfeCurvature = 0.9;

double compute_max_norm(const Vector& v) {
  double largest = 0;
  for (const double x : v) largest = std::max(largest, std::abs(x));
  return largest;
}

double estimate_rounding_error(const Position& position) {
  return 8 * std::numeric_limits<double>::epsilon() * (1 + std::abs(position.log_density));
}

/// Returns a point along `direction` that meets the weak Wolfe conditions, or else one with a sufficient
/// increase. It only brackets and bisects, so it tolerates rejected points and discontinuous gradients. If
/// the increase is within rounding error, only the slope is tested.
std::optional<Position> search_line(Objective& objective, const Position& start, const Vector& direction,
                                    double step) {
  constexpr int kMaxTrials = 60;
  const double slope = dot(start.gradient, direction);
  std::optional<Position> best;
  Position trial = start;
  double short_step = 0;
  double long_step = std::numeric_limits<double>::infinity();
  for (int i = 0; i < kMaxTrials; ++i) {
    trial.point = add_scaled(start.point, step, direction);
    if (std::ranges::equal(trial.point, start.point)) break;
    objective.evaluate(trial);
    const double increase = trial.log_density - start.log_density;
    const double new_slope = dot(trial.gradient, direction);
    const bool is_sufficient_increase = std::abs(increase) <= estimate_rounding_error(start)
                                            ? new_slope > -kWolfeCurvature * slope
                                            : increase > 1e-4 * step * slope;
    if (trial.is_finite() && is_sufficient_increase) {
      best = trial;
      if (new_slope <= kWolfeCurvature * slope) break;
      short_step = step;
    } else {
      long_step = step;
    }
    step = std::isinf(long_step) ? 4 * step : (short_step + long_step) / 2;
  }
  return best;
}

/// Returns the first tolerance that the step from `from` to `to` meets. `direction` is the next search
/// direction.
std::optional<TerminationReason> check_tolerances(const Tolerances& tolerances, const Position& from,
                                                  const Position& to, const Vector& direction) {
  const double unit = std::numeric_limits<double>::epsilon();
  const double gain = std::abs(to.log_density - from.log_density);
  const double size = std::max(1.0, std::abs(to.log_density));
  const Vector move = add_scaled(to.point, -1, from.point);
  if (gain < tolerances.objective) return TerminationReason::ObjectiveTolerance;
  if (std::sqrt(dot(to.gradient, to.gradient)) < tolerances.gradient)
    return TerminationReason::GradientTolerance;
  if (std::sqrt(dot(move, move)) < tolerances.step) return TerminationReason::StepTolerance;
  if (gain < tolerances.relative_objective * unit * std::max(size, std::abs(from.log_density)))
    return TerminationReason::RelativeObjectiveTolerance;
  if (dot(to.gradient, direction) < tolerances.relative_gradient * unit * size)
    return TerminationReason::RelativeGradientTolerance;
  return {};
}

/// Takes quasi-Newton steps and counts them in `iterations`. Returns the limit or tolerance that ended the
/// search, or nothing if the log density stopped increasing.
std::optional<TerminationReason> run_iterations(Objective& objective, Position& position,
                                                InverseHessian& estimate, const SearchOptions& options,
                                                int& iterations, const std::function<void(int)>& on_step) {
  constexpr int kMaxStalledIterations = 10;
  double radius = 1;  // Bounds each coordinate of a first trial step, which avoids distant plateaus.
  Vector direction = estimate.multiply(position.gradient);
  for (int stalled_count = 0; stalled_count < kMaxStalledIterations;) {
    if (iterations >= options.max_iterations) return TerminationReason::MaxIterations;
    const double default_step = std::min(1.0, radius / compute_max_norm(direction));
    const double step = iterations == 0 ? options.first_step.value_or(default_step) : default_step;
    std::optional<Position> next = search_line(objective, position, direction, step);
    if (!next) break;
    stalled_count =
        next->log_density - position.log_density <= estimate_rounding_error(position) ? stalled_count + 1 : 0;
    radius = std::max(1.0, 2 * compute_max_norm(add_scaled(next->point, -1, position.point)));
    estimate.update(position, *next);
    const Position last = std::exchange(position, std::move(*next));
    direction = estimate.multiply(position.gradient);
    on_step(++iterations);
    if (options.tolerances) {
      if (const auto termination_reason = check_tolerances(*options.tolerances, last, position, direction))
        return termination_reason;
    }
  }
  return {};
}

/// Returns a step along one coordinate whose predicted increase is `gain` and whose actual increase is at
/// least half of that. At a mode there is none. In the neck of a funnel there is one, although every step
/// that also moves the other coordinates decreases the log density.
std::optional<Vector> find_coordinate_step(Objective& objective, const Position& position, double gain) {
  Position trial = position;
  for (std::size_t i = 0; i < position.point.size(); ++i) {
    const double x = position.point[i];
    const double move = gain / position.gradient[i];
    if (!(std::abs(move) <= std::max(1.0, std::abs(x)))) continue;
    trial.point[i] = x + move != x ? x + move : std::nextafter(x, move * INFINITY);
    objective.evaluate(trial);
    if (trial.is_finite() &&
        trial.log_density - position.log_density > gain / 2 + estimate_rounding_error(position))
      return add_scaled(trial.point, -1, position.point);
    trial.point[i] = x;
  }
  return {};
}

}  // namespace

MaximizationResult maximize(Objective& objective, Position& position, InverseHessian& estimate,
                            const SearchOptions& options, const std::function<void(int iteration)>& on_step) {
  constexpr double kNegligibleGain = 1e-6;
  // The increases that disprove a mode, without and with `options.tolerances`.
  constexpr double kMaxGainAtMode = 1e-3;
  constexpr double kMaxGainWithTolerances = 0.2;
  int iterations = 0;
  bool was_stationary = false;
  estimate.reset(position);
  on_step(0);
  for (;; estimate.reset(position)) {
    const double before = position.log_density;
    const std::optional<TerminationReason> termination_reason =
        run_iterations(objective, position, estimate, options, iterations, on_step);
    if (termination_reason == TerminationReason::MaxIterations) return {iterations, *termination_reason};
    if (!termination_reason) {
      // A distant initial point can leave an inverse Hessian that hides a slope, so a restarted search must
      // agree.
      const bool is_stationary =
          0.5 * dot(position.gradient, estimate.multiply(position.gradient)) < kNegligibleGain;
      const bool is_either_stationary = std::exchange(was_stationary, is_stationary) || is_stationary;
      if (position.log_density - before > kNegligibleGain) continue;
      if (!is_either_stationary) return {iterations, TerminationReason::Stalled};
    }
    const double gain = termination_reason
                            ? std::max(kMaxGainWithTolerances, 20 * options.tolerances->objective)
                            : kMaxGainAtMode;
    const std::optional<Vector> step = find_coordinate_step(objective, position, gain);
    if (!step) return {iterations, termination_reason.value_or(TerminationReason::Converged)};
    if (iterations >= options.max_iterations) return {iterations, TerminationReason::MaxIterations};
    const double slope = dot(position.gradient, *step);
    position = search_line(objective, position, *step, 1).value_or(position);
    on_step(++iterations);
    if (dot(position.gradient, *step) > kWolfeCurvature * slope)
      return {iterations, TerminationReason::Stalled};
    was_stationary = false;
  }
}

}  // namespace ppc::optimization

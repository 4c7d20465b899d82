#include "runtime/mcmc/initial_optimization.h"

#include <cmath>

#include "runtime/mcmc/lbfgs.h"
#include "runtime/mcmc/whitening.h"

namespace ppc::mcmc {
namespace {

struct StoppingRule {
  int max_gradient_count = 0;
  std::size_t step_count = 0;  ///< The search stops once this many consecutive steps
  double min_gain = 0;         ///< raise the log density by less than this.
  double max_log_density = std::numeric_limits<double>::infinity();
};

/// `evaluate` fills in the log density and gradient of a `Position`.
void run_lbfgs(const auto& evaluate, Position& position, const StoppingRule& rule) {
  LbfgsInverseHessian curvature(position.point.size(), 6);
  Position trial = position;
  std::vector<double> log_densities{position.log_density};
  double radius = 1;  // The largest change of any coordinate in one step.
  for (int i = 0; i < rule.max_gradient_count && position.log_density <= rule.max_log_density; ++i) {
    const Vector direction = curvature.multiply(position.gradient);
    double length = 0;
    for (const double x : direction) length = std::max(length, std::abs(x));
    if (!std::isnormal(length)) return;
    trial.point = add_scaled(position.point, std::min(1.0, radius / length), direction);
    evaluate(trial);
    if (!trial.is_finite() || trial.log_density <= position.log_density) {
      // At a maximum no step succeeds, and the gain that the gradient predicts is negligible.
      if (log_densities.size() > 1 && dot(position.gradient, direction) < 1e-6) return;
      radius = std::min(radius, length) / 4;
      continue;
    }
    curvature.update(position, trial);
    std::swap(position, trial);
    radius *= 2;
    log_densities.push_back(position.log_density);
    if (log_densities.size() > rule.step_count &&
        position.log_density - log_densities[log_densities.size() - 1 - rule.step_count] < rule.min_gain)
      return;
  }
}

}  // namespace

void optimize_start(Objective& objective, Position& position, int max_gradient_count) {
  run_lbfgs([&](Position& trial) { objective.evaluate(trial); }, position,
            {max_gradient_count, 5, 0.5 * static_cast<double>(position.point.size())});
}

void optimize_preconditioned(Objective& objective, Position& position, const Metric& metric,
                             int max_gradient_count, double max_log_density) {
  const Vector origin = position.point;
  Position whitened(origin.size());
  whitened.gradient = whiten_gradient(metric, position.gradient);
  whitened.log_density = position.log_density;
  Position candidate = position;
  const auto evaluate = [&](Position& trial) {
    candidate.point = add_scaled(origin, 1, unwhiten_offset(metric, trial.point));
    objective.evaluate(candidate);
    trial.log_density = candidate.log_density;
    trial.gradient = whiten_gradient(metric, candidate.gradient);
    if (candidate.is_finite() && candidate.log_density > position.log_density) position = candidate;
  };
  run_lbfgs(evaluate, whitened, {max_gradient_count, 3, 0.5, max_log_density});
}

}  // namespace ppc::mcmc

#include "runtime/mcmc/solver_budget.h"

#include <algorithm>
#include <cmath>
#include <experimental/scope>
#include <limits>

namespace ppc::mcmc {

double SolverBudget::log_density_gradient(std::span<const double> point, std::span<double> gradient) {
  constexpr double kMaxWorkRatio = 8;        // To the work at the previous point.
  constexpr double kCreditFraction = 0.125;  // That one point may use.
  constexpr double kGrowthPerAbort = 1.09;   // Doubles the limit after 8 aborted points.
  constexpr double kMaxLimit = 0x1p62;
  if (!is_enabled_) return density_.log_density_gradient(point, gradient);

  const double limit = std::max({min_limit_, kMaxWorkRatio * last_work_, kCreditFraction * credit_});
  density_.set_solver_limit(static_cast<std::int64_t>(std::min(limit, kMaxLimit)));
  const std::experimental::scope_exit remove_limit([&] { density_.set_solver_limit(std::nullopt); });
  const double log_density = density_.log_density_gradient(point, gradient);
  exceeded_work_limit_ = density_.exceeded_work_limit();
  if (exceeded_work_limit_) {
    min_limit_ *= kGrowthPerAbort;
    credit_ = std::max(0.0, credit_ - limit);
    return -std::numeric_limits<double>::infinity();
  }
  if (std::isfinite(log_density)) {
    last_work_ = static_cast<double>(density_.get_solver_work());
    credit_ += last_work_;
  }
  return log_density;
}

}  // namespace ppc::mcmc

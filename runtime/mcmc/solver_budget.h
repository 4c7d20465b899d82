#pragma once
#include "ppc/density.h"

namespace ppc::mcmc {

/// A density for the warm-up, which rejects a point as soon as a solver needs far more callback
/// evaluations there than at the points so far. An aborted point multiplies the limit by a constant factor,
/// so a region that needs expensive solves stays closed for a bounded number of attempts only. The limit
/// depends on the sequence of points alone, never on time or threads.
class SolverBudget final : public Density {
 public:
  /// `density` must outlive it. Its other functions run without a limit.
  explicit SolverBudget(Density& density) : density_(density) {}

  [[nodiscard]] std::size_t dimension() const override { return density_.dimension(); }
  double log_density_gradient(std::span<const double> point, std::span<double> gradient) override;
  [[nodiscard]] bool exceeded_work_limit() const override { return exceeded_work_limit_; }
  [[nodiscard]] std::unique_ptr<Transform> fit_transform(
      std::span<const std::vector<double>> points) override {
    return density_.fit_transform(points);
  }
  [[nodiscard]] double estimate_gradient_time() const override { return density_.estimate_gradient_time(); }

  /// Makes every later evaluation exact. Must be called before the first draw.
  void disable() { is_enabled_ = exceeded_work_limit_ = false; }

 private:
  Density& density_;
  bool is_enabled_ = true;
  bool exceeded_work_limit_ = false;
  // All three count callback evaluations.
  double min_limit_ = 10'000;
  double last_work_ = 0;  ///< At the last point with a finite log density.
  double credit_ = 0;     ///< The work at all such points, minus the work at aborted points.
};

}  // namespace ppc::mcmc

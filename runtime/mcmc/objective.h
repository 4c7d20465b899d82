#pragma once
#include <atomic>
#include <cstdint>
#include <utility>

#include "ppc/density.h"
#include "ppc/mcmc.h"
#include "ppc/random.h"
#include "ppc/start.h"
#include "runtime/mcmc/rejections.h"
#include "runtime/mcmc/state.h"
#include "runtime/mcmc/transformed_density.h"

namespace ppc::mcmc {

/// Wraps a density to count its evaluations and check for cancellation.
class Objective {
 public:
  Objective(Density& density, const std::atomic<bool>* cancel) : density_(density), cancel_(cancel) {}

  /// Sets the log density and gradient of `position`. Throws `Cancelled` if the `cancel` flag is set.
  void evaluate(Position& position) {
    if (cancel_ != nullptr && cancel_->load(std::memory_order_relaxed)) throw Cancelled();
    ++unreported_gradients;
    position.log_density = density_.log_density_gradient(position.point, position.gradient);
    if (!std::isfinite(position.log_density) && !density_.exceeded_work_limit()) [[unlikely]]
      rejected.add(transformed_density != nullptr ? transformed_density->map_point(position.point).point
                                                  : position.point);
  }

  /// Returns a random point with a finite log density and gradient, for the chain or path `index`. Throws
  /// `InitializationError`.
  Position find_start(Rng& rng, double radius, const StartHook& on_start, int index);

  [[nodiscard]] Density& density() const { return density_; }

  /// Returns the number of evaluations since the previous call.
  std::int64_t take_gradient_count() { return std::exchange(unreported_gradients, 0); }

  std::int64_t unreported_gradients = 0;
  RejectionLog rejected;
  TransformedDensity* transformed_density = nullptr;  ///< If set, it maps the points that `rejected` logs.

 private:
  Density& density_;
  const std::atomic<bool>* cancel_;
};

}  // namespace ppc::mcmc

#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ppc/transform.h"

#pragma GCC visibility push(default)
namespace ppc {

/// The only interface through which the inference algorithms use a model. An instance is not thread-safe.
class Density {
 public:
  virtual ~Density() = default;

  [[nodiscard]] virtual std::size_t dimension() const = 0;

  /// Returns the log density at an unconstrained point, up to a constant, and writes its gradient. For a
  /// rejected point it returns minus infinity or NaN, and leaves `gradient` unspecified. Throws `Error` for a
  /// fatal error, such as an index out of range.
  virtual double log_density_gradient(std::span<const double> point, std::span<double> gradient) = 0;

  /// Returns a change of variables under which the density may be easier to sample, fitted at typical
  /// `points`, or null. The result must depend on `points` alone. The default warm-up keeps it if it wins.
  [[nodiscard]] virtual std::unique_ptr<Transform> fit_transform(
      std::span<const std::vector<double>> /*points*/) {
    return nullptr;
  }

  /// Returns the estimated nanoseconds of a gradient, or 0 if unknown. It must not come from a clock. The
  /// default warm-up tries a transform more readily on an expensive density.
  [[nodiscard]] virtual double estimate_gradient_time() const { return 0; }

  /// Makes any solver call that needs more than `max_evaluations` evaluations of its callback reject the
  /// point. Results within the limit are unchanged. Initially there is no limit.
  virtual void set_solver_limit(std::optional<std::int64_t> /*max_evaluations*/) {}
  /// Returns the largest number of callback evaluations of any solver call in the last evaluation. They are
  /// counted only while a limit is set.
  [[nodiscard]] virtual std::int64_t get_solver_work() const { return 0; }
  /// Returns whether the last evaluation was aborted at a work limit, in which case its result of minus
  /// infinity says nothing about the density.
  [[nodiscard]] virtual bool exceeded_work_limit() const { return false; }
};

}  // namespace ppc
#pragma GCC visibility pop

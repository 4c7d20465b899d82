#pragma once
#include <span>
#include <vector>

#include "runtime/mcmc/state.h"

namespace ppc::mcmc {

/// An axis of the scaled posterior whose variance is not 1.
struct Direction {
  std::vector<double> axis;  ///< Of unit length, and orthogonal to the others.
  double variance = 1;
};

/// The inverse metric A Aᵀ, with A = diag(scale) (I + U (Λ^½ − I) Uᵀ) for axes U and variances Λ, and the
/// halves of a leapfrog step under it. An instance is not thread-safe.
class Metric {
 public:
  /// The identity.
  explicit Metric(std::size_t dimension) : Metric(std::vector(dimension, 1.0), {}) {}
  Metric(std::span<const double> scale, std::span<const Direction> directions);

  /// Half of `step` for the momentum, then `drift_step` for the point. Sets the point and momentum of `to`,
  /// which may alias `from`.
  void kick_and_drift(const State& from, State& to, double step, double drift_step);
  /// A half step of the momentum from a new gradient. Updates the force and the kinetic energy.
  void kick(State& state, double step);

  [[nodiscard]] std::span<const double> scale() const { return scale_; }
  [[nodiscard]] const std::vector<double>& diagonal() const { return diagonal_; }
  [[nodiscard]] const std::vector<Direction>& directions() const { return directions_; }
  [[nodiscard]] int rank() const { return static_cast<int>(directions_.size()); }
  /// Returns the log determinant of A.
  [[nodiscard]] double log_volume() const { return log_volume_; }

  /// A few consecutive axes, with the elements of Λ^½ − I for them.
  struct AxisGroup {
    Vector axes;
    std::vector<double> stretches;
  };

  /// U (Λ^½ − I) Uᵀ, as either a dense matrix or groups of axes, with buffers for its products.
  struct Correction {
    Vector dense;
    std::vector<AxisGroup> groups;
    Vector scaled_gradient;
    Vector partial_sum;
  };

 private:
  Correction* get_correction() { return directions_.empty() ? nullptr : &correction_; }

  Vector scale_;
  std::vector<double> diagonal_;
  std::vector<Direction> directions_;
  double log_volume_ = 0;
  Correction correction_;
};

}  // namespace ppc::mcmc

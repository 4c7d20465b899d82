#pragma once
#include <memory>
#include <span>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace ppc {

/// A bijection from the sampler's coordinates to a density's own. An instance is not thread-safe.
class Transform {
 public:
  virtual ~Transform() = default;

  [[nodiscard]] virtual std::unique_ptr<Transform> clone() const = 0;

  /// Writes the density's `point` for `coordinates`, and returns the log of the Jacobian determinant, up to
  /// a constant.
  virtual double apply(std::span<const double> coordinates, std::span<double> point) = 0;
  /// Replaces the `gradient` of a function at the last point of `apply` by the gradient, in the sampler's
  /// coordinates, of that function plus the log determinant. It may be called once for each `apply`.
  virtual void pull_back(std::span<double> gradient) = 0;
  /// Replaces a density's `point` by the coordinates that `apply` maps to it.
  virtual void invert(std::span<double> point) = 0;

  /// Returns the indices of the sampler's coordinates that should be nearly standard normal.
  [[nodiscard]] virtual std::span<const int> get_whitened_coordinates() const = 0;
  /// Returns, for each coefficient that has scales of its own, the index of its coordinate and then of
  /// theirs. All groups have one size, and are disjoint.
  [[nodiscard]] virtual std::span<const std::vector<int>> get_local_scale_groups() const { return {}; }
  /// Returns the estimated time of a leapfrog step with the transform over that of one without it.
  [[nodiscard]] virtual double get_relative_cost() const = 0;
  /// Returns a phrase that names the transformed variables.
  [[nodiscard]] virtual std::string describe() const = 0;
};

}  // namespace ppc
#pragma GCC visibility pop

#pragma once
#include <memory>
#include <vector>

#include "ppc/density.h"
#include "runtime/mcmc/vector.h"

namespace ppc::mcmc {

/// A density in the sampler's coordinates, which are its own until `transform` is set.
class TransformedDensity final : public Density {
 public:
  explicit TransformedDensity(Density& original) : original(original) {}

  [[nodiscard]] std::size_t dimension() const override { return original.dimension(); }
  [[nodiscard]] bool exceeded_work_limit() const override { return original.exceeded_work_limit(); }

  double log_density_gradient(std::span<const double> coordinates, std::span<double> gradient) override {
    if (!transform) return original.log_density_gradient(coordinates, gradient);
    const MappedPoint mapped = map_point(coordinates);
    const double log_density = original.log_density_gradient(mapped.point, gradient);
    transform->pull_back(gradient);
    return log_density + mapped.log_jacobian;
  }

  struct MappedPoint {
    std::span<const double> point;  ///< In the coordinates of `original`. Valid until the next evaluation.
    double log_jacobian = 0;
  };

  MappedPoint map_point(std::span<const double> coordinates) {
    if (!transform) return {coordinates};
    if (point_.size() != coordinates.size()) point_ = Vector(coordinates.size());
    last_coordinates_ = coordinates.data();
    log_jacobian_ = transform->apply(coordinates, point_);
    return {point_, log_jacobian_};
  }

  /// The same for `coordinates` that have not changed since they were evaluated. It costs nothing if theirs
  /// was the last evaluation.
  MappedPoint map_evaluated_point(std::span<const double> coordinates) {
    const bool is_current = transform && coordinates.data() == last_coordinates_;
    return is_current ? MappedPoint{point_, log_jacobian_} : map_point(coordinates);
  }

  /// `transform` must be set.
  [[nodiscard]] std::vector<std::size_t> list_unwhitened_coordinates() const {
    std::vector<bool> is_whitened(dimension());
    for (const int i : transform->get_whitened_coordinates()) is_whitened[i] = true;
    std::vector<std::size_t> coordinates;
    for (std::size_t i = 0; i < dimension(); ++i) {
      if (!is_whitened[i]) coordinates.push_back(i);
    }
    return coordinates;
  }

  Density& original;
  std::unique_ptr<Transform> transform;
  std::vector<std::vector<double>> reference_points;  ///< Those from which `transform` can be fitted again.
  /// Those of the last transform that was fitted, even if it was not kept.
  std::vector<std::vector<int>> local_scale_groups;

 private:
  const double* last_coordinates_ = nullptr;  ///< Identifies the buffer that `point_` was mapped from.
  Vector point_;
  double log_jacobian_ = 0;
};

}  // namespace ppc::mcmc

#include "runtime/mcmc/krylov_axes.h"

#include <cmath>

#include "runtime/mcmc/lbfgs.h"

namespace ppc::mcmc {
namespace {

/// Orthonormalizes `axis` against `axes` and appends it. Returns false if little of it remains.
bool append_orthonormal(Axes& axes, std::vector<double> axis) {
  constexpr double kMinNorm = 0.01;
  for (const std::vector<double>& other : axes) {
    const double overlap = dot(axis, other);
    for (std::size_t i = 0; i < axis.size(); ++i) axis[i] -= overlap * other[i];
  }
  const double norm = std::sqrt(dot(axis, axis));
  if (!(norm > kMinNorm && std::isfinite(norm))) return false;
  for (double& x : axis) x /= norm;
  axes.push_back(std::move(axis));
  return true;
}

}  // namespace

Axes find_krylov_axes(Objective& objective, const Position& position, const TransformedDensity& density,
                      std::span<const double> scale) {
  constexpr std::size_t kMaxKrylovSize = 40;
  constexpr std::size_t kMaxOtherCount = 56;
  constexpr double kDifferenceStep = 0.1;
  const std::size_t dimension = scale.size();
  const std::span<const int> whitened = density.transform->get_whitened_coordinates();
  Position shifted(dimension);
  const auto multiply_by_hessian = [&](std::span<const double> axis) {
    for (std::size_t i = 0; i < dimension; ++i)
      shifted.point[i] = position.point[i] + kDifferenceStep * scale[i] * axis[i];
    objective.evaluate(shifted);
    std::vector<double> product(dimension);
    if (!shifted.is_finite()) return product;
    for (const int i : whitened)
      product[i] = scale[i] * (position.gradient[i] - shifted.gradient[i]) / kDifferenceStep;
    return product;
  };

  Axes axes;
  std::vector<double> next(dimension);
  for (const int i : whitened) next[i] = scale[i] * position.gradient[i];
  while (axes.size() < kMaxKrylovSize && append_orthonormal(axes, next))
    next = multiply_by_hessian(axes.back());

  if (dimension - whitened.size() > kMaxOtherCount) return axes;
  for (const std::size_t i : density.list_unwhitened_coordinates()) {
    axes.emplace_back(dimension)[i] = 1;
    append_orthonormal(axes, multiply_by_hessian(axes.back()));
  }
  return axes;
}

}  // namespace ppc::mcmc

#include "runtime/mcmc/whitening.h"

#include <cmath>
#include <numeric>

namespace ppc::mcmc {
namespace {

/// Multiplies the component of `vector` along each direction by that direction's variance to the `exponent`.
Vector scale_directions(const Metric& metric, double exponent, Vector vector) {
  for (const Direction& direction : metric.directions()) {
    const double component = std::transform_reduce(vector.begin(), vector.end(), direction.axis.begin(), 0.0);
    const double change = (std::pow(direction.variance, exponent) - 1) * component;
    for (std::size_t i = 0; i < vector.size(); ++i) vector[i] += change * direction.axis[i];
  }
  return vector;
}

}  // namespace

Vector whiten_offset(const Metric& metric, Vector offset) {
  std::ranges::transform(offset, metric.scale(), offset.begin(), std::divides());
  return scale_directions(metric, -0.5, std::move(offset));
}

Vector unwhiten_offset(const Metric& metric, Vector offset) {
  offset = scale_directions(metric, 0.5, std::move(offset));
  std::ranges::transform(offset, metric.scale(), offset.begin(), std::multiplies());
  return offset;
}

Vector whiten_gradient(const Metric& metric, Vector gradient) {
  std::ranges::transform(gradient, metric.scale(), gradient.begin(), std::multiplies());
  return scale_directions(metric, 0.5, std::move(gradient));
}

}  // namespace ppc::mcmc

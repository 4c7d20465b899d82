#pragma once
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "ppc/density.h"

/// Densities with known distributions.
namespace ppc::targets {

class Target : public Density {
 public:
  using Function = std::function<double(const double* x, double* gradient)>;
  Target(std::size_t dimension, Function function) : dimension_(dimension), function_(std::move(function)) {}

  [[nodiscard]] std::size_t dimension() const override { return dimension_; }
  double log_density_gradient(std::span<const double> point, std::span<double> gradient) override {
    ++calls;
    return function_(point.data(), gradient.data());
  }

  std::int64_t calls = 0;

 private:
  std::size_t dimension_;
  Function function_;
};

inline double normal_cdf(double x) { return 0.5 * std::erfc(-x / std::sqrt(2.0)); }

/// A stationary autoregression with unit variances, whose coordinate i is then scaled by `growth` to the i.
inline Target gaussian(std::size_t dimension, double correlation = 0, double growth = 1) {
  return {dimension, [=](const double* x, double* g) {
            double sum = 0;
            double scale = 1;
            for (std::size_t i = 0; i < dimension; ++i, scale *= growth) {
              const double variance = i == 0 ? 1 : 1 - correlation * correlation;
              const double residual = (x[i] - (i == 0 ? 0 : correlation * growth * x[i - 1])) / scale;
              sum -= 0.5 * residual * residual / variance;
              g[i] = -residual / variance / scale;
              if (i > 0) g[i - 1] -= correlation * growth * g[i];
            }
            return sum;
          }};
}

/// Neal's funnel: x[0] ~ normal(0, spread), and the rest ~ normal(0, exp(x[0] / 2)).
inline Target funnel(std::size_t dimension, double spread) {
  return {dimension, [=](const double* x, double* g) {
            const double precision = std::exp(-x[0]);
            double sum = -0.5 * x[0] * x[0] / (spread * spread);
            g[0] = -x[0] / (spread * spread);
            for (std::size_t i = 1; i < dimension; ++i) {
              sum -= 0.5 * (x[i] * x[i] * precision + x[0]);
              g[0] += 0.5 * (x[i] * x[i] * precision - 1);
              g[i] = -x[i] * precision;
            }
            return sum;
          }};
}

/// Returns `target`, truncated to a non-negative first coordinate.
inline Target positive_half(Target target) {
  const std::size_t dimension = target.dimension();
  return {dimension, [dimension, target = std::move(target)](const double* x, double* g) mutable {
            if (x[0] >= 0) return target.log_density_gradient({x, dimension}, {g, dimension});
            g[0] = std::numeric_limits<double>::quiet_NaN();
            return -std::numeric_limits<double>::infinity();
          }};
}

}  // namespace ppc::targets

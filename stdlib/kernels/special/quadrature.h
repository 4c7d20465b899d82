// Quadrature of doubles or dual numbers on the log scale, so that far tails keep their precision. It does not
// allocate, since a primitive cannot fail.
#pragma once
#include <algorithm>
#include <array>
#include <boost/container/static_vector.hpp>
#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <functional>

#include "stdlib/kernels/special/series.h"

namespace ppc::special {

/// The log of a unimodal function on [0, 1], whose peak may be arbitrarily narrow.
template <typename T>
using LogIntegrand = std::function<T(double)>;

template <typename T>
struct Panel {
  double center = 0.5;
  double radius = 0.5;
  T log_mass;
  double log_error = 0;
};

template <typename T>
Panel<T> integrate_panel(const LogIntegrand<T>& f, double center, double radius) {
  constexpr int kGaussNodes = 10;
  using Kronrod = boost::math::quadrature::gauss_kronrod<double, 2 * kGaussNodes + 1>;
  using Gauss = boost::math::quadrature::gauss<double, kGaussNodes>;
  std::array<T, 2 * kGaussNodes + 1> log_values;
  double peak = -kInfinity;
  for (int k = -kGaussNodes; k <= kGaussNodes; ++k) {
    log_values[k + kGaussNodes] = f(center + std::copysign(radius * Kronrod::abscissa()[std::abs(k)], k));
    peak = std::max(peak, value(log_values[k + kGaussNodes]));
  }
  T kronrod_sum = 0;
  double gauss_sum = 0;
  for (int k = -kGaussNodes; k <= kGaussNodes; ++k) {
    if (value(log_values[k + kGaussNodes]) == -kInfinity) continue;
    const T scaled_value = exp(log_values[k + kGaussNodes] - peak);
    kronrod_sum = kronrod_sum + Kronrod::weights()[std::abs(k)] * scaled_value;
    if (k % 2 != 0) gauss_sum += Gauss::weights()[std::abs(k) / 2] * value(scaled_value);
  }
  if (value(kronrod_sum) == 0) return {center, radius, -kInfinity, -kInfinity};
  // A peak between the outermost node and the endpoint is detectable only from the value at the endpoint.
  const double endpoint_value = std::fmax(value(f(center - radius)), value(f(center + radius)));
  const double log_error =
      endpoint_value > peak + 1 ? endpoint_value : peak + log(std::abs(value(kronrod_sum) - gauss_sum));
  return {center, radius, peak + log(radius * kronrod_sum), log_error + log(radius)};
}

/// Returns the log of the integral over [0, 1], by adaptive Gauss-Kronrod quadrature.
template <typename T>
T log_mean(const auto& log_f) {
  constexpr double kLogTolerance = -21;  // For the Gauss rule; the Kronrod rule is then exact to rounding.
  constexpr std::size_t kMaxPanels = 100;
  const LogIntegrand<T> f = std::cref(log_f);
  boost::container::static_vector<Panel<T>, kMaxPanels> panels{integrate_panel(f, 0.5, 0.5)};
  while (true) {
    T total = -kInfinity;
    for (const Panel<T>& panel : panels) total = log_sum_exp(total, panel.log_mass);
    Panel<T>& worst = *std::ranges::max_element(panels, {}, &Panel<T>::log_error);
    if (!(worst.log_error > value(total) + kLogTolerance) || panels.size() == kMaxPanels) return total;
    const double radius = worst.radius / 2;
    const double center = worst.center;
    worst = integrate_panel(f, center - radius, radius);
    panels.push_back(integrate_panel(f, center + radius, radius));
  }
}

/// Returns the log of the integral of exp(log_f) from `start` to `start + width`.
template <typename T>
T log_integral(const auto& log_f, T start, T width) {
  if (!(value(width) > 0)) return -kInfinity;
  return log(width) + log_mean<T>([&](double x) { return log_f(start + x * width); });
}

}  // namespace ppc::special

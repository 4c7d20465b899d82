// The tail masses that are integrals: of the skew normal, exponentially modified normal and von Mises
// distributions.
#include <algorithm>
#include <array>

#include "stdlib/kernels/special/quadrature.h"

namespace ppc::special {
namespace {

using std::numbers::pi;

/// For a negative z the mass below z is the integral of exp(-z^2 (1 + x^2) / 2) / (pi (1 + x^2)) from alpha
/// up.
template <typename T>
T log_skew_normal_integral(T z, T alpha) {
  constexpr double kMaxDistance = 9;  // In standard deviations.
  const T peak = value(alpha) > 0 ? alpha : T(0);
  const double distance = kMaxDistance / -value(z);
  const T start = value(alpha - peak) > -distance ? alpha - peak : T(-distance);
  const double end = distance * distance / (std::hypot(value(peak), distance) + value(peak));
  const auto log_f = [&](T t) { return -0.5 * z * z * t * (2 * peak + t) - log1p((peak + t) * (peak + t)); };
  return log_integral(log_f, start, end - start) - 0.5 * z * z * (1 + peak * peak) - log(pi);
}

double log_skew_normal_left_tail(double z, double alpha) {
  constexpr double kMaxOwenDistance =
      3;  // Up to this distance into the tail, Owen's formula loses few digits.
  if (-z * std::hypot(1.0, std::max(alpha, 0.0)) >= kMaxOwenDistance)
    return log_skew_normal_integral(z, alpha);
  const double x = -z / std::numbers::sqrt2;
  if (alpha <= 1) return log(0.5 * erfc(x) - 2 * owens_t(z, alpha));
  // The mass is O(1 / alpha), as are both terms after the reflection of T(z, alpha) to T(alpha z, 1 / alpha).
  return log(2 * owens_t(alpha * z, 1 / alpha) - 0.5 * erfc(alpha * x) * std::erf(x));
}

double log_skew_normal_tail(double z, double alpha) {
  if (std::isnan(z) || std::isnan(alpha)) return kNaN;
  if (std::isinf(z)) return z > 0 ? 0 : z;
  if (z <= 0) return log_skew_normal_left_tail(z, alpha);
  const double above = log_skew_normal_left_tail(-z, -alpha);
  if (above < -std::numbers::ln2) return log1m_exp(above);
  return log(std::erf(z / std::numbers::sqrt2) + exp(log_skew_normal_left_tail(-z, alpha)));
}

/// Returns the derivative of log(Phi(z) / phi(z)), which is z + phi(z) / Phi(z).
template <typename T>
T log_mills_ratio_slope(T z) {
  constexpr double kFractionStart = -4;
  if (value(z) < kFractionStart)
    return 1 / continued_fraction(-z, [&](double k) { return std::pair(k + 1, -z); });
  return z + std::sqrt(2 / pi) * exp(-0.5 * z * z) / erfc(-z / std::numbers::sqrt2);
}

/// Returns log(log(R(z)) - log(R(z - width))) for Mills' ratio R = Phi / phi.
template <typename T>
T log_mills_ratio_increment(T z, T width) {
  if (value(z) > 0 || value(width) < 1 - value(z))
    return log(width) + log_mean<T>([&](double x) { return log(log_mills_ratio_slope(z - x * width)); });
  const auto reciprocal_ratio = [](T t) { return log_mills_ratio_slope(t) - t; };
  return log(log(reciprocal_ratio(z - width) / reciprocal_ratio(z)));
}

/// Returns the log of the unnormalised mass between two angles from the mode, summed over intervals on which
/// the density is monotonic.
template <typename T>
T log_von_mises_mass(T start, T end, T kappa) {
  const auto log_density = [&](T angle) {
    const T half_chord = sin(0.5 * angle);
    return -2 * kappa * half_chord * half_chord;
  };
  constexpr double kMinIntervalLength =
      1e-6;  // A shorter interval would be lost to rounding, with its derivatives.
  T total = -kInfinity;
  for (int half_period = static_cast<int>(std::ceil(value(start) / pi + kMinIntervalLength));
       (half_period + kMinIntervalLength) * pi < value(end); ++half_period) {
    total = log_sum_exp(total, log_integral(log_density, start, half_period * pi - start));
    start = half_period * pi;
  }
  return log_sum_exp(total, log_integral(log_density, start, end - start));
}

template <typename T>
T log_von_mises_tail(T y, T mu, T kappa) {
  if (std::isinf(value(mu))) return kNaN;
  if (std::abs(value(y)) >= pi) return value(y) > 0 ? 0 : -kInfinity;
  const T mode = mu - value(mu) + std::remainder(value(mu), 2 * pi);
  const T below = log_von_mises_mass(-pi - mode, y - mode, kappa);
  return -log1p_exp(log_von_mises_mass(y - mode, pi - mode, kappa) - below);
}

}  // namespace
}  // namespace ppc::special

std::span<const ppc::abi::Primitive> ppc::abi::get_integral_primitives() {
  using namespace special;
  static const std::array kTable{
      make_primitive("log_skew_normal_tail", log_skew_normal_tail),
      make_differentiable<2>("log_mills_ratio_increment",
                             [](auto... x) { return log_mills_ratio_increment(x...); }),
      make_differentiable<2>("log_skew_normal_integral",
                             [](auto... x) { return log_skew_normal_integral(x...); }),
      make_differentiable<3>("log_von_mises_tail", [](auto... x) { return log_von_mises_tail(x...); }),
  };
  return kTable;
}

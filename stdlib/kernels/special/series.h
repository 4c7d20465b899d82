// Log-scale arithmetic, series and continued fractions, on doubles or dual numbers. Each iteration runs until
// the derivatives have converged too, and returns NaN after `kMaxTerms` terms.
#pragma once
#include <numbers>

#include "stdlib/kernels/special/dual.h"

namespace ppc::special {

inline constexpr int kMaxTerms = 20'000'000;

template <typename T>
T log1p_exp(T x) {
  if (std::isinf(value(x))) return value(x) > 0 ? kInfinity : 0;
  return value(x) > 0 ? x + log1p(exp(-x)) : log1p(exp(x));
}

/// Returns the log of the complement of a probability, which may exceed 1 by rounding.
template <typename T>
T log1m_exp(T x) {
  if (value(x) >= 0) return -kInfinity;
  return value(x) > -std::numbers::ln2 ? log(-expm1(x)) : log1p(-exp(x));
}

template <typename T>
T log_sum_exp(T x, T y) {
  if (value(x) < value(y)) std::swap(x, y);
  return value(y) == -kInfinity ? x : x + log1p(exp(y - x));
}

/// Below this magnitude of `x`, `log1pmx` and `expm1mx` use their power series.
inline constexpr double kPowerSeriesRadius = 0.1;

/// Returns log(1 + x) - x, with relative accuracy near 0.
template <typename T>
T log1pmx(T x) {
  if (!(std::abs(value(x)) < kPowerSeriesRadius)) return log1p(x) - x;
  // log(1 + x) = 2 atanh(u).
  const T u = x / (2 + x);
  T sum = 0;
  for (int k = 15; k >= 3; k -= 2) sum = (sum + 1.0 / k) * u * u;
  return u * (2 * sum - x);
}

/// Returns exp(x) - 1 - x, with relative accuracy near 0.
template <typename T>
T expm1mx(T x) {
  if (!(std::abs(value(x)) < kPowerSeriesRadius)) return expm1(x) - x;
  T sum = 0;
  for (int k = 12; k >= 2; --k) sum = (1 + sum) * x / k;
  return sum * x;
}

inline constexpr double kStirlingStart = 30;

/// Returns log_gamma(x) minus Stirling's approximation, for x of at least `kStirlingStart`.
template <typename T>
T stirling_remainder(T x) {
  const T r = 1 / x / x;
  return (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * (1.0 / 1680)))) / x;
}

/// Returns log_gamma(x + n) - log_gamma(x) for n of at least 0, without cancellation.
template <typename T>
T log_rising(T x, T n) {
  if (value(x) < kStirlingStart) return log_gamma(x + n) - log_gamma(x);
  return n * (log(x + n) - 1) + (x - 0.5) * log1p(n / x) + stirling_remainder(x + n) - stirling_remainder(x);
}

template <typename T>
T log_beta(T a, T b) {
  if (value(a) > value(b)) std::swap(a, b);
  return log_gamma(a) - log_rising(b, a);
}

/// Also returns true for NaN, so that NaN ends an iteration.
template <typename T>
bool is_negligible(const T& term, const T& sum) {
  constexpr double kTolerance = 1e-17;
  return !(norm(term) > kTolerance * std::abs(value(sum)));
}

/// A sum that may be too large for a double.
template <typename T>
struct ScaledSum {
  T mantissa;
  double log_scale = 0;

  [[nodiscard]] T linear() const { return mantissa * exp(log_scale); }
  [[nodiscard]] T logarithm() const { return log(mantissa) + log_scale; }
};

/// Sums the first `count` terms of the series that starts with 1, and whose term k + 1 is term k times
/// ratio(k). It stops at a negligible term, but not among the first `min_count`.
template <typename Ratio, typename T = std::invoke_result_t<Ratio, double>>
ScaledSum<T> series(Ratio ratio, double count = kInfinity, double min_count = 0) {
  constexpr double kLarge = 1e100;
  ScaledSum<T> sum{.mantissa = 1};
  T term = 1;
  for (int k = 0; k < kMaxTerms; ++k) {
    if (k + 1 >= count) return sum;
    const T factor = ratio(k);
    term = term * factor;
    sum.mantissa = sum.mantissa + term;
    if (is_negligible(term, sum.mantissa) && !(std::abs(value(factor)) > 1) && k >= min_count) return sum;
    if (const double size = std::abs(value(sum.mantissa)); size > kLarge) {
      sum = {sum.mantissa / size, sum.log_scale + log(size)};
      term = term / size;
    }
  }
  return {.mantissa = kNaN};
}

/// Returns first + a1 / (b1 + a2 / (b2 + ...)), where level(k) is the pair (ak, bk), by Steed's method: its
/// corrections are products, which tend to zero instead of stagnating at the rounding error.
template <typename T, typename Level>
T continued_fraction(T first, Level level) {
  const auto [a1, b1] = level(1.0);
  T reciprocal = 1 / b1;
  T correction = a1 * reciprocal;
  T sum = first + correction;
  for (int k = 2; k < kMaxTerms; ++k) {
    if (is_negligible(correction, sum)) return sum;
    const auto [a, b] = level(static_cast<double>(k));
    const T carried = a * reciprocal;
    reciprocal = 1 / (b + carried);
    correction = -correction * (carried * reciprocal);
    sum = sum + correction;
  }
  return kNaN;
}

}  // namespace ppc::special

// The tail masses that are a series or a continued fraction. They are logarithms: the smaller tail is
// computed, and the larger is its complement.
//
// Optimised code may call them before it checks their arguments, so they return NaN immediately for a shape
// at which the series would not converge.
#include <algorithm>
#include <array>

#include "stdlib/kernels/special/quadrature.h"

namespace ppc::special {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

/// Below this shape the left tail is so near 1 that its complement needs a series in which nothing cancels.
constexpr double kTinyShape = 1e-3;

/// log_gamma(1 + x + shape) - log_gamma(1 + x), for a tiny shape, by two-point Gauss quadrature.
template <typename T>
T log_gamma_rise(T x, T shape) {
  constexpr double kNode = 0.5 - 0.5 * std::numbers::inv_sqrt3;
  return 0.5 * shape * (digamma(1 + x + kNode * shape) + digamma(1 + x + (1 - kNode) * shape));
}

/// The log of the integral of t^(a - 1) f(t) / gamma(a) up to x, for a tiny a. The power series of f(x)
/// starts with 1, and its term k is the one before times ratio(k).
template <typename T>
T log_tiny_shape_integral(T a, T log_x, const auto& ratio) {
  const T rest = series([&](double k) { return ratio(k + 2) * (a + (k + 1)) / (a + (k + 2)); }).linear();
  return a * log_x - log_gamma_rise(T(0), a) + log1p(a / (a + 1) * ratio(1.0) * rest);
}

/// log(x^a exp(-x) / gamma(a)).
template <typename T>
T log_gamma_kernel(T a, T x) {
  if (value(a) < kStirlingStart) return a * log(x) - x - log_gamma(a);
  const bool is_far = std::abs(value(x) - value(a)) > value(a) / 2;
  const T deviance = is_far ? a * (log(x) - log(a)) - (x - a) : a * log1pmx((x - a) / a);
  return deviance + 0.5 * log(a / (2 * pi)) - stirling_remainder(a);
}

/// Returns log(x^a y^b / beta(a, b)) for x + y = 1.
template <typename T>
T log_beta_kernel(T a, T b, T log_x, T log_y) {
  constexpr double kMinLog = -400;  // Further out nothing cancels, and exp may underflow.
  if (std::min(value(a), value(b)) < kStirlingStart || std::min(value(log_x), value(log_y)) < kMinLog)
    return a * log_x + b * log_y - log_beta(a, b);
  const T sum = a + b;
  return log_gamma_kernel(a, sum * exp(log_x)) + log_gamma_kernel(b, sum * exp(log_y)) -
         log_gamma_kernel(sum, sum);
}

/// Near the mean, series and continued fractions take O(sqrt(shape)) terms. Above this shape quadrature is
/// used.
constexpr double kHugeShape = 1e6;

/// Returns the log of the integral of exp(-slope s - remainder(s)) over s > 0, where `remainder` is about
/// curvature s^2 / 2 for as long as the integrand is not negligible.
template <typename T>
T log_tail_integral(T slope, double curvature, const auto& remainder) {
  constexpr double kLogRange = 50;
  const double width =
      std::min(kLogRange / std::max(value(slope), 1.0), std::sqrt(2 * kLogRange / curvature));
  return log_integral<T>([&](T s) { return -slope * s - remainder(s); }, 0, width);
}

template <typename T>
T log_gamma_tail(T above, T a, T x) {
  if (value(a) < 0) return kNaN;
  T tail = -kInfinity;
  const bool tail_is_above = value(x) > value(a) + 1;
  if (value(x) > 0 && std::isfinite(value(x)) && std::isfinite(value(a))) {
    const auto level = [&](double k) { return std::pair(k * (a - k), x - a + (2 * k + 1)); };
    const auto ratio = [&](double k) { return x / (a + (k + 1)); };
    if (value(a) > kHugeShape && std::abs(value(x) / value(a) - 1) < 0.01) {
      // The variable of integration is the distance from log(x).
      const double sign = tail_is_above ? 1 : -1;
      tail = log_gamma_kernel(a, x) +
             log_tail_integral(sign * (x - a), value(x), [&](T s) { return x * expm1mx(sign * s); });
    } else if (tail_is_above) {
      tail = log_gamma_kernel(a, x) - log(continued_fraction(x - a + 1, level));
    } else if (value(a) < kTinyShape) {
      tail = log_tiny_shape_integral(a, log(x), [&](double k) { return -x / k; });
    } else {
      tail = log_gamma_kernel(a, x) + (series(ratio).logarithm() - log(a));
    }
  }
  return tail_is_above == (value(above) != 0) ? tail : log1m_exp(tail);
}

/// DiDonato and Morris's continued fraction, for x up to about the mean.
template <typename T>
T log_beta_left_tail(T a, T b, T log_odds) {
  if (value(log_odds) == -kInfinity || value(b) == 0) return -kInfinity;
  if (value(a) == 0) return 0;
  const T log_x = -log1p_exp(-log_odds);
  const T x = exp(log_x);
  if (value(a) < kTinyShape) {
    return log_gamma_rise(b, a) - log1p(a / b) +
           log_tiny_shape_integral(a, log_x, [&](double k) { return (k - b) / k * x; });
  }
  const T log_y = -log1p_exp(log_odds);
  const T y = exp(log_y);
  const T log_kernel = log_beta_kernel(a, b, log_x, log_y);
  if (std::min(value(a), value(b)) > kHugeShape) {
    // The variable of integration is the distance below `log_odds`. The remainder is symmetric under
    // (x, -s) -> (y, s), and the form with the smaller probability does not cancel.
    const T p = value(x) < value(y) ? x : y;
    const double sign = value(x) < value(y) ? -1 : 1;
    const auto remainder = [&](T s) {
      return (a + b) * (log1pmx(p * expm1(sign * s)) + p * expm1mx(sign * s));
    };
    return log_kernel + log_tail_integral(a * y - b * x, value((a + b) * x * y), remainder);
  }
  const T distance = a * y - b * x + 1;
  const auto level = [&](double m) {
    const T below = a + (2 * m - 1);
    const T shared = m * (b - m) * x / below;
    return std::pair(shared * (a + (m - 1)) * ((a + b + (m - 1)) * x / below),
                     m + shared + (a + m) / (below + 2) * (distance + m * (2 - x)));
  };
  return log_kernel - log(continued_fraction(a / (a + 1) * distance, level));
}

template <typename T>
T log_beta_tail(T a, T b, T log_odds) {
  if (value(a) < 0 || value(b) < 0) return kNaN;
  if (value(log_odds) < log((value(a) + 1) / (value(b) + 1))) return log_beta_left_tail(a, b, log_odds);
  return log1m_exp(log_beta_left_tail(b, a, -log_odds));
}

/// The log of the distribution function is concave in the log odds, so Newton's method always converges.
double beta_quantile_log_odds(double a, double b, double p) {
  if (p > 0.5) return -beta_quantile_log_odds(b, a, 1 - p);
  if (!(p > 0)) return log(p);
  constexpr int kMaxSteps = 1000;
  constexpr double kStepTolerance = 1e-11;
  double log_odds = log(a / b);
  for (int k = 0; k < kMaxSteps; ++k) {
    const auto tail = log_beta_tail<Dual<double>>(a, b, {log_odds, 1});
    const double step = (log(p) - tail.x) / tail.dx;
    log_odds += step;
    if (!(std::abs(step) > kStepTolerance * (1 + std::abs(log_odds)))) return log_odds;
  }
  return kNaN;
}

template <typename T>
T log_student_tail(T t, T nu) {
  if (std::isinf(value(t))) return value(t) > 0 ? 0 : -kInfinity;
  // Nearer to 0 the tangent is exact, and the logarithm below is not smooth.
  constexpr double kLinear = 1e-8;
  if (std::abs(value(t)) < kLinear * std::min(1.0, std::sqrt(value(nu)))) {
    return log(0.5 + t * exp(-log_beta<T>(0.5 * nu, 0.5) - 0.5 * log(nu)));
  }
  const T tail = log_beta_tail<T>(0.5 * nu, 0.5, log(nu) - 2 * log(value(t) < 0 ? -t : t)) - ln2;
  return value(t) < 0 ? tail : log1m_exp(tail);
}

/// Above this log probability, a sum of masses is too close to 1 for an accurate complement.
constexpr double kMaxLogMass = -0.01;

/// Returns log(E[p^power]) for p ~ beta(a, b).
template <typename T>
T log_beta_moment(T a, T b, T power) {
  // The moment is symmetric in `b` and `power`, and the smaller step cancels less.
  if (value(b) < value(power)) std::swap(b, power);
  return log_rising(a, power) - log_rising(a + b, power);
}

template <typename T>
T log_beta_binomial_sum(double n, T trials, T alpha, T beta) {
  const auto ratio = [&](double k) {
    return (trials - k) / (k + 1) * (alpha + k) / (beta + (trials - k - 1));
  };
  return log_beta_moment(beta, alpha, trials) + series(ratio, n + 1).logarithm();
}

template <typename T>
T log_beta_binomial_tail(T n, T trials, T alpha, T beta) {
  if (value(alpha) <= 0 || value(beta) <= 0) return kNaN;
  if (value(n) < 0) return -kInfinity;
  if (value(n) >= value(trials)) return 0;
  const T below = log_beta_binomial_sum(value(n), trials, alpha, beta);
  if (value(below) < kMaxLogMass) return below;
  return log1m_exp(log_beta_binomial_sum(value(trials - n) - 1, trials, beta, alpha));
}

template <typename T>
struct BetaNegBinomial {
  T r, alpha, beta;

  /// Returns the log of the mass of the `count` outcomes that start at `first`.
  [[nodiscard]] T log_range_mass(double first, double count) const {
    if (count == 0) return -kInfinity;
    const auto ratio = [&](double k) {
      const double n = first + k;
      return (r + n) / (n + 1) * (beta + n) / (alpha + beta + r + n);
    };
    const T log_coefficient = first == 0 ? T(0) : -log(first) - log_beta<T>(r, first);
    return log_coefficient + log_beta_moment<T>(beta, alpha, first) +
           log_beta_moment(alpha, beta + first, r) + series(ratio, count).logarithm();
  }

  /// Returns whether the masses above `n`, which fall as the power alpha + 1, soon become negligible.
  [[nodiscard]] bool has_short_tail(double n) const {
    constexpr double kLogRange = 50;
    constexpr double kMaxLength = 1e5;
    return value(r * beta / alpha) + (n + 1 + value(r + beta)) * expm1(kLogRange / value(alpha)) < kMaxLength;
  }

  /// Returns the outcome from which `log_far_tail` has no cancellation.
  [[nodiscard]] double get_far_tail_start() const {
    return std::ceil(kStirlingStart + value(r * (alpha + beta)));
  }

  /// The masses above n fall only as a power. Thomae's transformation makes their sum a fast series.
  [[nodiscard]] T log_far_tail(double n) const {
    const auto ratio = [&](double k) {
      return (k + 1 - r) / (k + 1) * (alpha + k) / (alpha + (k + 1)) * (alpha + beta + k) /
             (alpha + beta + (n + 1 + k));
    };
    return log_rising(r, alpha) - log_rising(beta + (n + 1), alpha) - log_beta(alpha, beta) - log(alpha) +
           series(ratio).logarithm();
  }
};

template <typename T>
T log_beta_neg_binomial_tail(T above, T outcome, T r, T alpha, T beta) {
  if (value(r) <= 0 || value(alpha) <= 0 || value(beta) <= 0) return kNaN;
  if (value(r) > value(beta)) std::swap(r, beta);  // The distribution is symmetric in these two.
  const BetaNegBinomial<T> counts{r, alpha, beta};
  const double n = std::max(value(outcome), -1.0);
  const double far_tail_start = std::max(n, counts.get_far_tail_start());
  const auto from_lower_tail = [&](T below) { return value(above) != 0 ? log1m_exp(below) : below; };
  const T below = n < far_tail_start ? counts.log_range_mass(0, n + 1) : T(kNaN);
  if (value(below) < kMaxLogMass) return from_lower_tail(below);
  const T rest = counts.has_short_tail(n) ? counts.log_range_mass(n + 1, kInfinity)
                                          : log_sum_exp(counts.log_range_mass(n + 1, far_tail_start - n),
                                                        counts.log_far_tail(far_tail_start));
  // With a huge beta and a tiny alpha neither series for the upper tail converges.
  if (std::isnan(value(rest))) return from_lower_tail(below);
  return value(above) != 0 ? rest : log1m_exp(rest);
}

}  // namespace
}  // namespace ppc::special

std::span<const ppc::abi::Primitive> ppc::abi::get_tail_primitives() {
  using namespace special;
  static const std::array kTable{
      make_differentiable<3>("log_gamma_tail", [](auto... x) { return log_gamma_tail(x...); }),
      make_differentiable<3>("log_beta_tail", [](auto... x) { return log_beta_tail(x...); }),
      make_differentiable<2>("log_student_tail", [](auto... x) { return log_student_tail(x...); }),
      make_differentiable<4>("log_beta_binomial_tail",
                             [](auto... x) { return log_beta_binomial_tail(x...); }),
      make_differentiable<5>("log_beta_neg_binomial_tail",
                             [](auto... x) { return log_beta_neg_binomial_tail(x...); }),
      make_primitive("beta_quantile_log_odds", beta_quantile_log_odds),
  };
  return kTable;
}

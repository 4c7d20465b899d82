// The hypergeometric functions: the choice of a transformation and of a method of summation.
#include <algorithm>
#include <array>
#include <ranges>

#include "stdlib/kernels/special/hypergeometric_series.h"

namespace ppc::special {
namespace {

double get_gamma_sign(double x) { return x < 0 && std::fmod(std::floor(x), 2) != 0 ? -1 : 1; }

/// Returns exp(log_factor) * gamma(numerator) / gamma(denominator).
template <typename T>
T gamma_ratio(T numerator, T denominator, T log_factor = 0) {
  return get_gamma_sign(value(numerator)) * get_gamma_sign(value(denominator)) *
         exp(log_gamma(numerator) - log_gamma(denominator) + log_factor);
}

/// Returns the sum of the first `term_count` terms of pFq(a; b; z), for ranges of `T`.
template <typename T>
T sum_series(const auto& a, const auto& b, T z, double term_count = kInfinity) {
  const bool converges_slowly =
      term_count == kInfinity && std::size(a) == std::size(b) + 1 && (value(z) == 1 || value(z) < -0.999);
  return convert_scalar<double>(evaluate_adaptively<T>([&]<typename Scalar>(std::type_identity<Scalar>) {
    const auto widen = std::views::transform([](const T& x) { return convert_scalar<Scalar>(x); });
    const HypergeometricSeries series{a | widen, b | widen, convert_scalar<Scalar>(z)};
    return converges_slowly ? series.sum_by_extrapolation() : series.sum(term_count);
  }));
}

/// Returns 2F1 for z < 1 and a `c` that is not a pole.
template <typename T>
T sum_gauss_series(T a, T b, T c, T z) {
  constexpr double kMinSeriesDistance = 1e-3;  // Nearer to 1 the series needs too many terms.
  const bool uses_pfaff = value(z) < 0;
  // Of Pfaff's two transformations, the one whose terms alternate less.
  if (uses_pfaff && std::min(value(b), value(c - a)) > std::min(value(a), value(c - b))) std::swap(a, b);
  auto result = evaluate_adaptively<T>([&]<typename Scalar>(std::type_identity<Scalar>) {
    using Wide = WithScalar<T, Scalar>;
    const auto widen = [](const T& x) -> Wide { return convert_scalar<Scalar>(x); };
    const std::array<Wide, 2> numerators{widen(a), uses_pfaff ? widen(c) - widen(b) : widen(b)};
    const Wide distance = uses_pfaff ? 1 / (1 - widen(z)) : 1 - widen(z);
    if (get_primal(distance) < kMinSeriesDistance)
      return continue_gauss_series(numerators[0], numerators[1], widen(c), distance);
    return HypergeometricSeries{numerators, std::array{widen(c)},
                                uses_pfaff ? -widen(z) * distance : widen(z)}
        .sum();
  });
  if (uses_pfaff)
    result = result * exp(-convert_scalar<long double>(a) * log1p(-convert_scalar<long double>(z)));
  return convert_scalar<double>(result);
}

/// Returns 2F1, or NaN where it has no real value.
template <typename T>
T gauss_series(T a, T b, T c, T z) {
  if (!std::isfinite(value(a) + value(b) + value(c) + value(z))) return kNaN;
  if (is_pole(value(b)) && (!is_pole(value(a)) || value(b) > value(a))) std::swap(a, b);
  const bool is_polynomial = is_pole(value(a)) && (!is_pole(value(c)) || value(c) <= value(a));
  // The derivative in `a` has terms beyond the degree of the polynomial.
  const bool needs_all_terms = !is_polynomial || norm(a - value(a)) != 0;
  if (needs_all_terms && !is_pole(value(c))) {
    if (value(z) < 1) return sum_gauss_series(a, b, c, z);
    const T excess = c - a - b;
    if (value(z) == 1 && value(excess) > 0) {  // Gauss, with the slope in z where that is finite
      const T tangent = value(excess) > 1 ? 1 + (z - 1) * a * b / (excess - 1) : T(1);
      return gamma_ratio(c, c - a) * gamma_ratio(excess, c - b) * tangent;
    }
  }
  const std::array numerators{a, b};
  return is_polynomial
             ? sum_series(std::span<const T>(numerators), std::span<const T>(&c, 1), z, 1 - value(a))
             : T(kNaN);
}

/// Returns 1F1(a; b; -x) for a positive `x` and a `b` that is not a pole.
template <typename T>
T sum_confluent_series(T a, T b, T x) {
  constexpr double kAsymptoticStart = 2000;
  // The terms of the asymptotic series must neither grow much at first nor diverge before they are
  // negligible.
  const double parameter_size = 1 + std::abs(value(a)) + std::abs(value(b));
  const double min_x = kAsymptoticStart + parameter_size * std::max(4.0, 0.5 * std::abs(value(a)));
  if (value(x) > min_x && !is_pole(value(b - a))) {
    const auto ratio = [&](double k) { return (a + k) * (a - b + (k + 1)) / ((k + 1) * x); };
    return gamma_ratio(b, b - a, -a * log(x)) * series(ratio).linear();
  }
  // Kummer's transformation.
  const auto sum = evaluate_adaptively<T>([&]<typename Scalar>(std::type_identity<Scalar>) {
    const auto wide_b = convert_scalar<Scalar>(b);
    return HypergeometricSeries{std::array{wide_b - convert_scalar<Scalar>(a)}, std::array{wide_b},
                                convert_scalar<Scalar>(x)}
        .sum();
  });
  return convert_scalar<double>(sum * exp(-convert_scalar<long double>(x)));
}

/// Returns pFq(a; b; z) from its first `term_count` terms, for random-access ranges of `T`.
template <typename T>
T generalized_series(const auto& a, const auto& b, T z, double term_count) {
  if (term_count == kInfinity) {
    if (a.empty() && b.empty()) return exp(z);
    if (a.size() == 1 && b.empty()) return exp(-a[0] * log1p(-z));
    if (a.size() == 1 && b.size() == 1 && value(z) < 0) return sum_confluent_series<T>(a[0], b[0], -z);
    if (a.size() == 2 && b.size() == 1) return gauss_series<T>(a[0], a[1], b[0], z);
  }
  return sum_series(a, b, z, term_count);
}

/// (vector a, vector b, real z, real term_count, int position): returns pFq for position 0, and otherwise its
/// derivative in element `position` of the concatenation of a and b.
abi::Status evaluate_generalized_series(abi::Context& /*context*/, abi::Slot* slots) {
  const std::span<const double> a(slots[0].span->reals(), static_cast<std::size_t>(slots[1].integer));
  const std::span<const double> b(slots[2].span->reals(), static_cast<std::size_t>(slots[3].integer));
  const double z = slots[4].real;
  const double term_count = slots[5].real;
  const auto position = static_cast<std::size_t>(slots[6].integer);
  const auto seed = [position](std::span<const double> x, std::size_t first_position) {
    return std::views::iota(0UZ, x.size()) | std::views::transform([=](std::size_t k) {
             return Dual<double>(x[k], first_position + k == position ? 1 : 0);
           });
  };
  slots[0].real = position == 0
                      ? generalized_series(a, b, z, term_count)
                      : generalized_series(seed(a, 1), seed(b, 1 + a.size()), Dual<double>(z), term_count).dx;
  return abi::Status::Ok;
}

}  // namespace
}  // namespace ppc::special

std::span<const ppc::abi::Primitive> ppc::abi::get_hypergeometric_primitives() {
  static const std::array kTable{
      special::make_differentiable<4>("gauss_series", [](auto... x) { return special::gauss_series(x...); }),
  };
  return kTable;
}

std::span<const ppc::abi::Kernel> ppc::abi::get_hypergeometric_kernels() {
  static constexpr std::array kTable{
      Kernel{.name = "generalized_series", .entry = special::evaluate_generalized_series},
  };
  return kTable;
}

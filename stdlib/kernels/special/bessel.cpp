// The logarithm of the modified Bessel function I.
#include <array>

#include "stdlib/kernels/special/series.h"

namespace ppc::special {
namespace {

using std::numbers::pi;

/// Debye's uniform expansion.
template <typename T>
T log_bessel_i_of_high_order(T v, T x) {
  const T radius = sqrt(v * v + x * x);
  const T p = v * v / (radius * radius);
  const T third = (30375 - p * (369603 - p * (765765 - p * 425425))) / 414720;
  const T second = (81 - p * (462 - p * 385)) / 1152 + third / radius;
  const T first = (3 - 5 * p) / 24 + second / radius;
  return radius + v * (log(x) - log(v + radius)) - 0.5 * log(2 * pi * radius) + log1p(first / radius);
}

template <typename T>
T log_bessel_i(T v, T x) {
  if (std::isinf(value(x))) return kInfinity;
  const T q = 0.25 * x * x;
  if (value(x) == 0) {
    if (value(v) == 0) return q;
    return value(v) > 0 || value(v) == -1 ? -kInfinity : kInfinity;
  }
  if (value(x) > kStirlingStart + value(v * v)) {
    const auto hankel = [&](double k) { return (k + 0.5 - v) * (k + 0.5 + v) / (2 * (k + 1) * x); };
    return x - 0.5 * log(2 * pi * x) + series(hankel).logarithm();
  }
  constexpr double kDebyeStart = 2000;
  if (std::hypot(value(v), value(x)) > kDebyeStart) return log_bessel_i_of_high_order(v, x);
  // The first term of the power series is handled separately, since it vanishes at order -1.
  const T rest = series([&](double k) { return q / ((k + 2) * (v + (k + 2))); }).logarithm();
  return v * log(0.5 * x) - log_gamma(v + 2) + rest + log(q + (v + 1) * exp(-rest));
}

}  // namespace
}  // namespace ppc::special

std::span<const ppc::abi::Primitive> ppc::abi::get_bessel_primitives() {
  static const std::array kTable{
      special::make_differentiable<2>("log_bessel_i", [](auto... x) { return special::log_bessel_i(x...); }),
  };
  return kTable;
}
